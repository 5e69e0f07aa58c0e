package suspects

import (
	"io/fs"
	"path"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/git"
	"fixloop/internal/base/lazy"
	"fixloop/internal/report"
	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

// function is a named function. Its zero value stands for all that is outside them.
type function struct {
	name        string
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

// inert matches a line that does nothing by itself: a blank, a comment or an import.
var inert = lazy.Compile(`^\s*(?:$|//|/\*|\*(?:\s|/|$)|#(?:[^\[]|$)|(?:import|package|use|alias|namespace)\s|from \S+ import |<\?php\s*$|"[\w./-]+"\s*$)`)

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

func (c *code) read(name string) *codeFile {
	// Rust keeps tests in the files that they test.
	isRust := path.Ext(name) == ".rs"
	if !MayBeCode(name) || c.testFiles[name] && !isRust {
		return &codeFile{}
	}
	if info, err := fs.Stat(c.project, name); err != nil || !info.Mode().IsRegular() || info.Size() > syntax.MaxBytes {
		return &codeFile{}
	}
	text, err := fs.ReadFile(c.project, name)
	if err != nil || isGenerated(text) {
		return &codeFile{}
	}
	file := &codeFile{lines: strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n")}
	file.innermost = make([]function, len(file.lines))
	for _, f := range functionsOf(name, text, file.lines) {
		for line := f.first; line <= min(f.last, len(file.lines)); line++ {
			file.innermost[line-1] = f
		}
	}
	if isRust {
		file.lines = beforeTestModule(file.lines)
	}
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

// functionsOf lists a file's functions, each before those inside it.
func functionsOf(name string, text []byte, lines []string) (functions []function) {
	parsed, err := source.Parse(name, text)
	if err != nil {
		return functionsByIndent(lines)
	}
	for _, d := range parsed.Declarations() {
		if d.Kind != source.Class {
			functions = append(functions, function{d.FullName(), d.Line, d.EndLine})
		}
	}
	return functions
}

var (
	// heading matches a function that starts with a keyword, or as in Java with a modifier.
	heading = lazy.Compile(`^\s*(?:(?:[\w()]+ )*?(?:def|defp|defmacrop?|fn|fun|func|function) +(?:self\.)?([\pL_][\pL\d_]*[?!]?)[\s(<,]` +
		`|(?:public|protected|private|static) [^=(]*?([\pL_][\pL\d_]*) *\()`)
	// continuation matches the lines of a function that stand as far out as its heading.
	continuation = lazy.Compile(`^\s*(?:$|[{)]|(?:where|rescue|catch|after|else|ensure)\b)`)
	closing      = lazy.Compile(`^\s*(?:}|end\b)`)
)

// functionsByIndent finds the functions of a language for which there is no grammar.
func functionsByIndent(lines []string) (functions []function) {
	type open struct{ index, indent int }
	var inside []open
	for i, line := range lines {
		indent := clip.Indent(line)
		for len(inside) > 0 && indent <= inside[len(inside)-1].indent && !continuation().MatchString(line) {
			ended := &functions[inside[len(inside)-1].index]
			if ended.last = i; closing().MatchString(line) {
				ended.last++
			}
			inside = inside[:len(inside)-1]
		}
		if found := heading().FindStringSubmatch(line + " "); found != nil {
			inside = append(inside, open{len(functions), indent})
			functions = append(functions, function{found[1] + found[2], i + 1, len(lines)})
		}
	}
	return functions
}
