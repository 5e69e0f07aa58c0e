package suspects

import (
	"io/fs"
	"path"
	"strings"

	"fixloop/internal/base/git"
	"fixloop/internal/base/lazy"
	"fixloop/internal/report"
	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

// function is a named function or a table. Its zero value stands for all that is outside them.
type function struct {
	// One of name and table is set. A function's name holds its owner, and a table's does not.
	name, table string
	owner       string
	first, last int
}

// code is the code under test, read as it is needed.
type code struct {
	project   fs.FS
	testFiles map[string]bool
	files     map[string]*codeFile
}

type codeFile struct {
	lines []string
	// innermost has the function of each line.
	innermost []function
	tables    []function
}

func newCode(project fs.FS, testFiles map[string]bool) *code {
	return &code{project: project, testFiles: testFiles, files: map[string]*codeFile{}}
}

func (c *code) functionAt(place report.Place) (found function, isCode bool) {
	file := c.file(place.File)
	if place.Line < 1 || place.Line > len(file.lines) {
		return found, false
	}
	return file.innermost[place.Line-1], true
}

// text returns the lines of a function or a table.
func (c *code) text(file string, f function) []string {
	return c.file(file).lines[max(f.first-1, 0):min(f.last, len(c.file(file).lines))]
}

// comment matches a docstring or a comment, with the white space before it.
var comment = lazy.Compile(`(?s)""".*?"""|/\*.*?\*/|(?:^|\s)(?://|#)[^\n]*`)

// ownCode returns the text of a function or a table, less its comments and the functions within it.
func (c *code) ownCode(file string, f function) string {
	var own []string
	for i, line := range c.text(file, f) {
		if c.file(file).innermost[f.first-1+i] == f {
			own = append(own, line)
		}
	}
	return comment().ReplaceAllString(strings.Join(own, "\n"), "")
}

// inert matches a line that does nothing by itself: a blank, a comment or an import.
var inert = lazy.Compile(`^\s*(?:$|//|/\*|\*(?:\s|/|$)|#(?:[^\[]|$)` +
	`|(?:import|package|use|alias|namespace)\s|from \S+ import |<\?php\s*$|"[\w./-]+"\s*$)`)

// linesWithCode lists the lines in some ranges of a file, less the inert ones.
func (c *code) linesWithCode(name string, ranges []git.Lines) (found []int) {
	lines := c.file(name).lines
	for _, r := range ranges {
		for line := max(r.First, 1); line <= min(r.Last, len(lines)); line++ {
			if !inert().MatchString(lines[line-1]) {
				found = append(found, line)
			}
		}
	}
	return found
}

// file has no lines if it is not code under test.
func (c *code) file(name string) *codeFile {
	if c.files[name] == nil {
		c.files[name] = c.read(name)
	}
	return c.files[name]
}

// source is empty for a file that is not code under test.
func (c *code) source(name string) string {
	if !MayBeCode(name) || c.testFiles[name] && !isRust(name) {
		return ""
	}
	if text := c.textOf(name); !isGenerated(text) {
		return text
	}
	return ""
}

// textOf is empty for a file that cannot be read, or is too large to parse.
func (c *code) textOf(name string) string {
	if info, err := fs.Stat(c.project, name); err != nil || !info.Mode().IsRegular() || info.Size() > syntax.MaxBytes {
		return ""
	}
	text, _ := fs.ReadFile(c.project, name) // the other files are evidence enough
	return string(text)
}

// testAround returns the lines of the test that holds a place.
func (c *code) testAround(place report.Place) []string {
	outline := source.OutlineByIndentation(place.File, c.textOf(place.File))
	around := outline.Around(place.Line)
	if len(around) == 0 {
		return nil
	}
	test := around[len(around)-1]
	return outline.Lines[test.Line-1 : min(test.EndLine, len(outline.Lines))]
}

// isRust tells the files that may hold their own tests.
func isRust(name string) bool { return path.Ext(name) == ".rs" }

func (c *code) read(name string) *codeFile {
	text := c.source(name)
	if text == "" {
		return &codeFile{}
	}
	outline := source.OutlineOf(name, text)
	file := &codeFile{lines: outline.Lines, innermost: make([]function, len(outline.Lines))}
	for _, d := range outline.Declarations {
		if d.Kind != source.Function && d.Kind != source.Method {
			continue
		}
		for line := d.Line; line <= min(d.EndLine, len(file.lines)); line++ {
			file.innermost[line-1] = function{name: d.FullName(), owner: d.Owner, first: d.Line, last: d.EndLine}
		}
	}
	if isRust(name) {
		file.lines = beforeTestModule(file.lines)
	}
	file.findTables(outline)
	return file
}

func beforeTestModule(lines []string) []string {
	for i := 1; i < len(lines); i++ {
		if strings.TrimSpace(lines[i-1]) == "#[cfg(test)]" && strings.HasPrefix(lines[i], "mod ") && strings.Contains(lines[i], "{") {
			return lines[:i-1]
		}
	}
	return lines
}
