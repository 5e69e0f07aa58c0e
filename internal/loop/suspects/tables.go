package suspects

import (
	"cmp"
	"io/fs"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/report"
	"fixloop/internal/source"
)

// A table counts at most this many of its lines, and has this part of a fit if no line that ran names it.
const mostTableLines, unreadShare = 3, 2.0 / 3

var (
	// assignment matches the start of a table or a constant, where it is outside any function.
	assignment = lazy.Compile(`^\s*(?:(?:export|const|let|var|static|readonly|private|public)\s+)*` +
		`(?:\w+\.)*([A-Za-z_$][\w$]*)\s*(?::[^=]+|\s[\w.\[\]*]+\s*)?=[^=]`)
	// alias matches an assignment that only gives a name to a type or a module, or lists exports.
	alias      = lazy.Compile(`^\s*(?:export )?(?:type|import) \w|= require\(|^__all__`)
	identifier = lazy.Compile(`[A-Za-z_$][\w$]*`)
)

// assigned returns the name that a line sets, if any.
func assigned(line string) string {
	if found := assignment().FindStringSubmatch(line + "\n"); found != nil && !alias().MatchString(line) {
		return found[1]
	}
	return ""
}

// findTables sets apart each assignment outside the functions, with the lines that are indented below it.
func (f *codeFile) findTables(outline source.Outline) {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	for start, line := range f.lines {
		if f.innermost[start] != (function{}) || assigned(line) == "" {
			continue
		}
		table := function{table: assigned(line), first: start + 1, last: start + 1}
		for _, class := range outline.Around(table.first) {
			table.owner = class.Name
		}
		for i := start + 1; i < len(f.lines); i++ {
			if strings.TrimSpace(f.lines[i]) == "" {
				continue
			}
			if indent(f.lines[i]) <= indent(line) {
				break
			}
			table.last = i + 1
		}
		for i := start; i < table.last; i++ {
			if f.innermost[i].name == "" {
				f.innermost[i] = table
			}
		}
		f.tables = append(f.tables, table)
	}
}

// addTables gives tables the fit that coverage cannot see: that of the best line which names them.
// One that no such line names may have served an import or another table, and has a part of its file's best fit.
func (r *ranking) addTables(ran []report.Place) {
	naming := map[string][]report.Place{}
	best := map[string]float64{}
	for _, place := range ran {
		best[place.File] = max(best[place.File], r.fits[place])
		for _, name := range identifier().FindAllString(r.code.file(place.File).lines[place.Line-1], -1) {
			// A constant often reaches its readers as a field of the same name in lower case.
			for _, spelling := range []string{name, strings.ToUpper(name)} {
				naming[spelling] = append(naming[spelling], place)
			}
		}
	}
	// What runs only at import has no coverage, but its tests may be named for it.
	if file, found := r.namesake(); found && best[file] == 0 && len(best) > 0 {
		best[file] = slices.Max(slices.Collect(maps.Values(best)))
		r.onlyNamed = file
	}
	files := r.filesThatSet(naming, best)
	namesakes := map[string]int{}
	for _, file := range files {
		for _, table := range r.code.file(file).tables {
			namesakes[table.table]++
		}
	}
	for _, file := range files {
		readers := map[function]report.Place{}
		for _, table := range r.code.file(file).tables {
			for _, place := range naming[table.table] {
				reader, _ := r.code.functionAt(place)
				isNear := place.File == file && (table.owner == "" || table.owner == reader.owner)
				if (isNear || namesakes[table.table] == 1) && r.fits[place] > r.fits[readers[table]] {
					readers[table] = place
					best[file] = max(best[file], r.fits[place])
				}
			}
		}
		for _, table := range r.code.file(file).tables {
			if fit := cmp.Or(r.fits[readers[table]], unreadShare*best[file]); fit > 0 {
				c := r.at(report.Place{File: file, Line: table.first})
				lines := min(table.last-table.first+1, mostTableLines)
				c.fit += float64(lines) * math.Pow(fit, r.sharpness())
				c.likeliest.raise(table.first, fit)
				c.reader = readers[table]
			}
		}
	}
}

// filesThatSet returns the files that ran, and those beside them that alone set one of some names.
// It looks at the text only, since it would be slow to parse a whole folder.
func (r *ranking) filesThatSet(names map[string][]report.Place, ran map[string]float64) []string {
	setters := map[string][]string{}
	for folder := range r.folders {
		entries, _ := fs.ReadDir(r.code.project, folder) // what was listed is evidence enough
		for _, entry := range entries {
			file := path.Join(folder, entry.Name())
			for line := range strings.Lines(r.code.source(file)) {
				// Go's groups of constants are indented by a tab.
				if name := assigned(line); names[name] != nil && line[0] != ' ' {
					setters[name] = append(setters[name], file)
				}
			}
		}
	}
	files := slices.Collect(maps.Keys(ran))
	for _, some := range setters {
		if len(slices.Compact(some)) == 1 {
			files = append(files, some[0])
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
