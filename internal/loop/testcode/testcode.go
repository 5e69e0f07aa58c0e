// Package testcode reads a test's own source, so that the history can tell an
// edited test from a reformatted one: by syntax where there is a grammar, and
// else by indentation or by file.
package testcode

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/redact"
	"fixloop/internal/event"
	"fixloop/internal/loop/history"
	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

const largestFile = 4 << 20

// testPath matches the files that hold tests alone. Any other may hold the code under test too.
// It is not project.Classify, because the digests and counts in stored histories depend on it.
var testPath = lazy.Compile(`(?i)test|spec|cest|\.feature$`)

var (
	exampleOutput = lazy.Compile(`(?si)//\s*(?:unordered )?output:.*`)
	testHeading   = lazy.Compile(`(?m)^[ \t]*(?:func (?:Test|Example|Fuzz)\w*|(?:async )?def test\w*` +
		`|(?:public )?function test\w*|(?:it|test|Scenario)(?:\.\w+)*[( ]\s*(?:"[^"]*"|'[^']*'))`)
)

// Reader implements history.Sources. It reads and parses each file once.
type Reader struct {
	project  fs.FS
	relative func(string) string
	redactor *redact.Redactor
	files    map[string]*file
}

type file struct {
	path, text string
	// lines are those of text, without secrets.
	lines    []string
	redacted string
	syntax   *source.File
	tests    *source.Tests
	layout   *layout
	tables   map[string]source.Span
	codes    map[source.Span]history.Code
}

// New returns a Reader of the project at root. relative makes a path relative to it.
func New(root string, relative func(string) string, redactor *redact.Redactor) *Reader {
	return &Reader{project: os.DirFS(root), relative: relative, redactor: redactor, files: map[string]*file{}}
}

// Path implements history.Sources.
func (r *Reader) Path(name string) string { return r.relative(name) }

// File implements history.Sources.
func (r *Reader) File(name string) (string, bool) {
	if f := r.open(name); f != nil {
		return f.redacted, true
	}
	return "", false
}

// CountTests implements history.Sources.
func (r *Reader) CountTests(name string) int {
	f := r.open(name)
	if f == nil || !testPath().MatchString(name) {
		return 0
	}
	// Removing the second of two tests of one name is a way to make a file compile.
	return len(slices.Compact(slices.Sorted(slices.Values(testHeading().FindAllString(f.text, -1)))))
}

func (r *Reader) open(name string) *file {
	f, known := r.files[name]
	if known {
		return f
	}
	if info, err := fs.Stat(r.project, name); err == nil && info.Mode().IsRegular() && info.Size() <= largestFile {
		content, _ := fs.ReadFile(r.project, name)
		f = &file{path: name, text: string(content), codes: map[source.Span]history.Code{}}
		for line := range strings.SplitSeq(f.text, "\n") {
			f.lines = append(f.lines, r.redactor.Source(strings.TrimSuffix(line, "\r")))
		}
		f.redacted = strings.ToValidUTF8(strings.Join(f.lines, "\n"), "\uFFFD")
	}
	r.files[name] = f
	return f
}

// Test implements history.Sources.
func (r *Reader) Test(test event.Test) history.Code {
	code := r.open(test.File).find(test)
	if code.Named || path.Ext(test.File) != ".go" {
		return code
	}
	// A Go test keeps its identity in any file of its package.
	siblings, _ := fs.ReadDir(r.project, path.Dir(test.File))
	for _, sibling := range siblings {
		if strings.HasSuffix(sibling.Name(), "_test.go") {
			if there := r.open(path.Join(path.Dir(test.File), sibling.Name())).find(test); there.Named {
				return there
			}
		}
	}
	return code
}

func (f *file) find(test event.Test) history.Code {
	if f == nil {
		return history.Code{}
	}
	if !f.parse() {
		return f.findByLayout(test)
	}
	declared, err := f.tests.Find(test.Suite, test.Name, test.Line)
	if err == nil {
		return f.bySyntax(declared.Span)
	}
	code := f.whole()
	_, code.Named = errors.AsType[*source.AmbiguousError](err)
	return code
}

// parse reports whether there is a grammar for the file.
func (f *file) parse() bool {
	if f.tables == nil {
		f.tables = map[string]source.Span{}
		if parsed, err := source.Parse(f.path, []byte(f.text)); err == nil {
			f.syntax = parsed
			f.tests = parsed.Tests()
			f.tables = tablesOf(parsed)
		}
	}
	return f.syntax != nil
}

// bySyntax takes a test together with the tables of cases that it names.
func (f *file) bySyntax(span source.Span) history.Code {
	code, known := f.codes[span]
	if known {
		return code
	}
	tokens := f.syntax.Tokens(span)
	text := f.excerpt(span.Line, span.EndLine)
	if f.syntax.Language == syntax.Go {
		// An Example's expected output is a comment, which is no token.
		tokens = append(tokens, strings.Fields(exampleOutput().FindString(f.text[span.Start:span.End]))...)
	}
	used := map[string]bool{}
	for _, token := range tokens {
		if table, isTable := f.tables[token]; isTable && !used[token] {
			used[token] = true
			tokens = append(tokens, f.syntax.Tokens(table)...)
			text += "\n\n\n" + f.excerpt(table.Line, table.EndLine)
		}
	}
	f.codes[span] = history.Code{Found: true, Named: true, File: f.path, Line: span.Line, Text: text, Digest: digest(tokens...)}
	return f.codes[span]
}

func (f *file) whole() history.Code {
	code, known := f.codes[source.Span{}]
	if known {
		return code
	}
	code = history.Code{Found: true, File: f.path, Text: f.redacted}
	if f.syntax != nil && testPath().MatchString(f.path) {
		code.Digest = digest(f.syntax.Tokens(f.syntax.Whole())...)
	} else if testPath().MatchString(f.path) {
		code.Digest = digest(looseTokens(f.text)...)
	}
	f.codes[source.Span{}] = code
	return code
}

func (f *file) excerpt(first, last int) string {
	return strings.ToValidUTF8(strings.Join(f.lines[max(first, 1)-1:min(last, len(f.lines))], "\n"), "\uFFFD")
}

func digest(tokens ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(tokens, "\x00")))
	return hex.EncodeToString(sum[:12])
}
