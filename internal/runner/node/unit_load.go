package node

import (
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner/js"
)

var (
	// placed holds the ways in which compilers give a place: TypeScript (two),
	// esbuild, Babel, and swc or oxc. The groups are the file and the line.
	placed = []lazy.Regexp{
		lazy.Compile(`(?m)^(.+):(\d+):\d+ - error TS`),
		lazy.Compile(`(?m)^(.+)\((\d+),\d+\): error TS`),
		lazy.Compile(`(?m)^(.+):(\d+):\d+: ERROR: `),
		lazy.Compile(`(?m)^(?:SyntaxError: )?((?:/|[A-Z]:\\).+?): .*\((\d+):\d+\):?$`),
		lazy.Compile(`(?:,-|╭─)\[ ?(.+?):(\d+):\d+ ?\]`),
	}
	// arrow is the place, the line of code and the pointer that Node prints before an error.
	arrow = lazy.Compile(`(?m)^(\S.*):(\d+)\r?\n.*\n[ \t]*\^*\r?\n(?:.*\n)??(?:\r?\n)?(\w*(?:Error|Exception)\b)`)
	// excerpt matches the lines of code that Babel and TypeScript print; the report has its own.
	excerpt      = lazy.Compile(`(?m)^(?:>? *\d* *\|.*|\d+ .*\n +~+ *)$\n?`)
	importedFrom = lazy.Compile(`['"](.+?)['"] (?:imported )?from ['"]?([^'"\n]+)`)
	blankLines   = lazy.Compile(`\n\s*\n`)
)

// loadProblem interprets an error that kept a test file from loading.
func (l *unitListener) loadProblem(err thrown, p event.Problem) event.Problem {
	p.Kind = event.Build
	p.Comparison = nil
	// Jest explains at length what an unexpected token may mean, before it says where.
	for _, text := range []string{clip.Colour(err.Stack), p.Message} {
		_, details, found := strings.Cut(text, "Details:\n")
		if found && strings.Contains(text, "Jest encountered an unexpected token") {
			err.Stack = strings.TrimSpace(details)
			p.Message, _ = splitStack(err.Stack)
			break
		}
	}
	if at := arrow().FindStringSubmatchIndex(p.Message); at != nil {
		p.Message = p.Message[at[6]:]
	}
	if found := arrow().FindStringSubmatch(err.Stack); found != nil && !strings.HasPrefix(found[1], "node:") {
		p.File, p.Line = js.FromURL(found[1]), number(found[2])
	}
	for _, pattern := range placed {
		if found := pattern().FindStringSubmatch(p.Message); found != nil {
			p.File, p.Line = project.Abs(l.run.invocation.Dir, strings.TrimSpace(found[1])), number(found[2])
			p.Message = excerpt().ReplaceAllString(p.Message, "")
			p.Trace = nil
			p.Causes = nil
			break
		}
	}
	p.Message, _, _ = strings.Cut(p.Message, "\nRequire stack:")
	if class, rest := cutClass(p.Message); class != "" {
		p.Type = strings.TrimPrefix(class, "Error")
		p.Message = rest
	}
	p.Message = strings.TrimSpace(blankLines().ReplaceAllString(p.Message, "\n"))
	if found := importedFrom().FindStringSubmatch(p.Message); found != nil && p.File == "" && l.where(p.Trace) == "" {
		p.File = project.Abs(l.run.invocation.Dir, js.FromURL(found[2]))
		var written string
		written, p.Line = findImport(l.read(p.File), found[1])
		if p.Line > 0 {
			p.Message = strings.Replace(p.Message, found[1], written, 1)
		}
	}
	return p
}

// findImport returns how and where a source imports a module, which Node may have named by its absolute path.
func findImport(source, module string) (written string, line int) {
	name := regexp.QuoteMeta(path.Base(filepath.ToSlash(module)))
	pattern, err := regexp.Compile(`['"](?:[^'"\n]*/)?` + name + `(?:/[^'"\n]*)?['"]`)
	if err != nil {
		return "", 0
	}
	if at := pattern.FindStringIndex(source); at != nil {
		return source[at[0]+1 : at[1]-1], lineAt(source, at[0])
	}
	return "", 0
}

// fatalError reads the error with which Node has ended a process from its stderr,
// and returns what was printed before it.
func fatalError(stderr string) (err thrown, before string, found bool) {
	all := arrow().FindAllStringSubmatchIndex(stderr, -1)
	if len(all) == 0 {
		return thrown{}, stderr, false
	}
	last := all[len(all)-1]
	err.Stack = stderr[last[0]:]
	err.Message, _ = splitStack(stderr[last[6]:])
	err.Message, _, _ = strings.Cut(err.Message, "\n\nNode.js v")
	err.Name, err.Message = cutClass(err.Message)
	return err, stderr[:last[0]], true
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
