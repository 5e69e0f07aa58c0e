package explain

import (
	"io/fs"
	"path"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/project"
	"fixloop/internal/report"
)

const (
	largestSource = 8 << 20
	longestLine   = 240
	// A search for a missing file gives up after this many entries.
	mostEntries = 50_000
)

// files reads each of the project's files at most once.
type files struct {
	project fs.FS
	lines   map[string][]string
	byName  map[string][]string // by lower-case base name; filled on first use
}

func (f *files) linesOf(file string) []string {
	lines, known := f.lines[file]
	if known {
		return lines
	}
	if info, err := fs.Stat(f.project, file); err == nil && info.Mode().IsRegular() && info.Size() <= largestSource {
		content, _ := fs.ReadFile(f.project, file) // a failure without source is still reported
		for line := range strings.Lines(strings.TrimPrefix(string(content), "\uFEFF")) {
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
	}
	f.lines[file] = lines
	return lines
}

// ForgetFiles frees the source that has been read.
func (x *Explainer) ForgetFiles() { clear(x.files.lines) }

// named returns the project's files that have a given base name, in any case.
func (f *files) named(name string) []string {
	if f.byName == nil {
		f.byName = map[string][]string{}
		entries := 0
		_ = fs.WalkDir(f.project, ".", func(file string, entry fs.DirEntry, err error) error {
			entries++
			switch {
			case entries > mostEntries:
				return fs.SkipAll
			case err != nil || file == ".":
			case entry.IsDir() && project.IsForeignFolder(entry.Name()):
				return fs.SkipDir
			case !entry.IsDir():
				key := strings.ToLower(entry.Name())
				f.byName[key] = append(f.byName[key], file)
			}
			return nil
		})
	}
	return f.byName[strings.ToLower(path.Base(name))]
}

func (x *Explainer) excerpt(place report.Place) *report.Source {
	if place.Line == 0 {
		return nil
	}
	lines := x.files.linesOf(place.File)
	if place.Line > len(lines) {
		return nil
	}
	source := &report.Source{Start: max(1, place.Line-x.contextLines)}
	for _, line := range lines[source.Start-1 : min(len(lines), place.Line+x.contextLines)] {
		source.Lines = append(source.Lines, clip.Ends(x.Source(line), longestLine))
	}
	return source
}
