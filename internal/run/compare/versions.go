package compare

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/envfile"
	"fixloop/internal/base/project"
	"fixloop/internal/loop/verify"
	"fixloop/internal/result/explain"
	"fixloop/internal/run/trial"
)

const diffSize = 700

// layout relates the files of a project to its tests.
type layout struct {
	top, root string
	// declaring holds the files in which a runner has found tests, by their paths from the top.
	declaring map[string]bool
	// helpers holds the other files that are known to belong to the tests.
	helpers map[string]bool
	// checkedBy holds, for a case, the edited file that may be its helper or its code.
	checkedBy map[key]string
	packages  *packages
	fixtures  map[string]fixtureUse
}

func (b *Bench) layout(top string) layout {
	return layout{
		top: top, root: b.Plan.Root, packages: &b.packages, fixtures: map[string]fixtureUse{},
		declaring: map[string]bool{}, helpers: map[string]bool{}, checkedBy: map[key]string{},
	}
}

func (l layout) name(file string) string {
	if file == "" {
		return ""
	}
	return filepath.ToSlash(strings.TrimPrefix(project.PathArg(l.top, project.Abs(l.root, file)), "./"))
}

// fromRoot leaves out the folders above the root, whose names say nothing of a file's side.
func (l layout) fromRoot(name string) string {
	if rest, within := strings.CutPrefix(name, l.name(".")+"/"); within {
		return rest
	}
	return name
}

// mix returns the code of one version of a project with the tests of another.
func (l layout) mix(code, tests trial.Variant) trial.Variant {
	mixed := trial.Variant{}
	for name, file := range code {
		other := tests[name]
		switch {
		case file.Equal(other):
		case l.helpers[name], verify.OnTestsSide(l.fromRoot(name), file.Text(), other.Text(), l.declaring[name]):
			file = other
		case file != nil && file.Mode.IsRegular():
			file = &trial.File{Data: []byte(verify.Mix(name, file.Text(), other.Text())), Mode: file.Mode}
		}
		mixed[name] = file
	}
	return mixed
}

// differing returns the files in which two variants of the same paths differ, sorted.
func differing(a, b trial.Variant) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(name string) bool { return a[name].Equal(b[name]) })
}

// edits is how the tests' side differs between two versions of a project.
type edits struct {
	layout
	before, after trial.Variant
	// names are the files that differ.
	names  []string
	parsed map[*trial.File]*verify.TestFile
}

func (l layout) edits(before, after trial.Variant) *edits {
	names := differing(after, l.mix(after, before))
	return &edits{layout: l, before: before, after: after, names: names, parsed: map[*trial.File]*verify.TestFile{}}
}

// place is a test's declaration in one version.
type place struct {
	name string
	*verify.Declared
}

// find looks for a test in the files that differ. Its line is used only if it is of that version.
func (e *edits) find(version trial.Variant, c Case, useLine bool) place {
	for _, name := range e.names {
		if file := version[name]; file != nil && e.mayDeclare(name, c) {
			if declared := e.read(name, file).Find(c.Test, useLine && name == e.name(c.File)); declared != nil {
				return place{name, declared}
			}
		}
	}
	return place{}
}

func (e *edits) read(name string, file *trial.File) *verify.TestFile {
	if e.parsed[file] == nil {
		e.parsed[file] = verify.ReadTestFile(name, file.Text())
	}
	return e.parsed[file]
}

func (e *edits) mayDeclare(name string, c Case) bool {
	switch folder, inPackage := e.folderOf(c); {
	case inPackage:
		return path.Dir(name) == folder
	case path.Ext(name) == ".rs":
		return c.File == "" || path.Ext(c.File) == ".rs" // a passing test has no file, and a failing one perhaps a helper's
	case c.File != "":
		return name == e.name(c.File)
	}
	return strings.Contains(c.Suite, stem(name))
}

// folderOf returns the folder of a test that keeps its identity in any file there.
func (l layout) folderOf(c Case) (folder string, inPackage bool) {
	if own := l.packages.of(l.root, c); own != nil {
		return l.name(own.folder), true
	}
	return "", false
}

// stem is a file's name up to its first dot.
func stem(name string) string {
	first, _, _ := strings.Cut(path.Base(name), ".")
	return first
}

// concerned returns the units whose tests may be affected by the files that differ.
func (e *edits) concerned(cases []Case) map[string]bool {
	units := map[string]bool{}
	for _, name := range e.names {
		own := e.ownUnits(name, cases)
		if len(own) == 0 {
			for _, c := range cases {
				own = append(own, c.unitName())
			}
		}
		for _, unit := range own {
			units[unit] = true
		}
	}
	return units
}

// ownUnits returns the units that a file belongs to, and none if any may use it.
func (e *edits) ownUnits(name string, cases []Case) (units []string) {
	owner, _, isData := strings.Cut("./"+name, "/testdata/")
	isSnapshot := strings.Contains(name, "__snapshots__/")
	looked := map[[2]string]bool{}
	var importers []string
	for _, c := range cases {
		folder, inPackage := e.folderOf(c)
		file := e.name(c.File)
		switch {
		case looked[[2]string{c.unitName(), file}] || c.Outside:
			continue
		case inPackage && strings.HasSuffix(stem(name), "_test") && folder == path.Dir(name),
			inPackage && isData && folder == path.Clean(owner):
			units = append(units, c.unitName())
		case inPackage:
		case file == name, isSnapshot && file != "" && stem(file) == stem(name):
			units = append(units, c.unitName())
		case file == "" || path.Ext(name) == ".rs":
			if !e.mayDeclare(name, c) {
				break
			} else if e.find(e.after, c, false).name != name && e.find(e.before, c, false).name != name {
				continue // another test of its unit may be there
			}
			units = append(units, c.unitName())
		case e.imports(file, name):
			importers = append(importers, c.unitName())
		}
		looked[[2]string{c.unitName(), file}] = true
	}
	if units == nil {
		return nil
	}
	return append(units, importers...)
}

// imports reports whether one test file names another.
func (e *edits) imports(file, other string) bool {
	return strings.Contains(trial.Present(e.top, file).Text(), strings.TrimSuffix(path.Base(other), path.Ext(other)))
}

// edit returns the lines that changed for a subject: its own, or else those of the nearest file that differs.
func (e *edits) edit(s *subject, redact func(line string) string) (name, diff string) {
	if s.was.Declared != nil && !s.was.Same(s.is.Declared) {
		after := ""
		if s.is.Declared != nil {
			after = s.is.Text
		}
		return s.was.name, changedLines(s.was.Text, after, redact)
	}
	own := e.name(s.old.File)
	nearness := func(name string) int {
		switch {
		case own != "" && stem(name) == stem(own) && name != own:
			return 3 // its snapshots
		case name == own || name == s.was.name:
			return 2
		case e.ownUnits(name, []Case{s.old}) != nil || !e.declaring[name]:
			return 1
		}
		return 0
	}
	if len(e.names) == 0 {
		return "", ""
	}
	name = slices.MaxFunc(e.names, func(a, b string) int { return nearness(a) - nearness(b) })
	if envfile.IsNamed(name) {
		return name, "" // it may hold secrets that no run has had
	}
	after := e.mix(trial.Variant{name: e.before[name]}, e.after)[name]
	return name, changedLines(e.before[name].Text(), after.Text(), redact)
}

func changedLines(before, after string, redact func(line string) string) string {
	if strings.Contains(before+after, "\x00") || strings.Contains(before+after, "PRIVATE KEY") {
		return ""
	}
	var lines []string
	for line := range strings.Lines(explain.Diff(before, after)) {
		if (line[0] == '-' || line[0] == '+') && strings.TrimSpace(line[1:]) != "" {
			lines = append(lines, line[:1]+redact(strings.TrimRight(line[1:], "\r\n")))
		}
	}
	return strings.ToValidUTF8(clip.Ends(clip.EachLine(strings.Join(lines, "\n"), diffSize/3), diffSize), "\uFFFD")
}
