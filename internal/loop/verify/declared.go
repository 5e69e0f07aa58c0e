package verify

import (
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
	"fixloop/internal/source"
)

// TestFile is one version of a file that declares tests.
type TestFile struct {
	lines   []string
	parsed  *source.File
	tests   *source.Tests
	outline source.Outline
}

// Declared is a test's own code.
type Declared struct {
	Line, EndLine int
	// HeadingLine has its name. A table of parameters may stand far above that.
	HeadingLine int
	Text        string
	// tokens are the same for code that differs only in layout.
	tokens []string
}

// Same reports whether two declarations, of which either may be nil, differ at most in layout.
func (d *Declared) Same(other *Declared) bool {
	if d == nil || other == nil {
		return d == other
	}
	return slices.Equal(d.tokens, other.tokens)
}

// ReadTestFile reads a file by its syntax where there is a grammar, and otherwise by its indentation.
func ReadTestFile(name, text string) *TestFile {
	f := &TestFile{lines: strings.Split(text, "\n")}
	if parsed, err := source.Parse(name, []byte(text)); err == nil {
		f.parsed, f.tests = parsed, parsed.Tests()
	} else {
		f.outline = source.OutlineByIndentation(name, text)
	}
	return f
}

var parameters = lazy.Compile(`(?:\(.*\))?(?:\[.*\])?$`)

// Find returns nil for a test that the file does not declare. The test's line is used only if it is of this version.
func (f *TestFile) Find(test event.Test, useLine bool) *Declared {
	if !useLine {
		test.Line = 0
	}
	if f.parsed != nil {
		found, err := f.tests.Find(test.Suite, test.Name, test.Line)
		if err != nil {
			return nil
		}
		return f.declared(found, f.parsed.Tokens(found.Span))
	}
	var best source.Declaration
	for _, d := range f.outline.Declarations {
		for _, name := range []string{test.Name, parameters().ReplaceAllString(test.Name, "")} {
			before, fits := strings.CutSuffix(name, d.Name)
			if fits && d.Kind != source.Class && len(d.Name) > len(best.Name) &&
				(before == "" || strings.ContainsAny(before[len(before)-1:], " :.#_")) {
				best = d
			}
		}
	}
	if best.Name == "" {
		return nil
	}
	return f.declared(best, nil)
}

func (f *TestFile) declared(d source.Declaration, tokens []string) *Declared {
	text := strings.Join(f.lines[max(d.Line, 1)-1:min(d.EndLine, len(f.lines))], "\n")
	// The expected output of a Go example is a comment, and so no token.
	if tokens == nil || strings.HasPrefix(text, "func Example") {
		tokens = strings.Fields(text)
	}
	return &Declared{Line: d.Line, EndLine: d.EndLine, HeadingLine: max(d.HeadingLine, d.Line), Text: text, tokens: tokens}
}

// Graft returns the file with some of its declarations replaced by other code.
func (f *TestFile) Graft(code map[*Declared]string) string {
	lines := slices.Clone(f.lines)
	for d := range code {
		clear(lines[d.Line-1 : min(d.EndLine, len(lines))])
	}
	for d, text := range code {
		lines[d.Line-1] = text
	}
	return strings.Join(lines, "\n")
}

// Without returns the words of the file outside some of its declarations.
func (f *TestFile) Without(declared []*Declared) string {
	nothing := map[*Declared]string{}
	for _, d := range declared {
		nothing[d] = ""
	}
	return squeeze(f.Graft(nothing))
}

// IsRenamed reports whether an edit of a declaration's file has kept all of it but its first line.
func (d *Declared) IsRenamed(before, after string) bool {
	const shortestBody = 12 // a shorter one is in any file
	_, body, _ := strings.Cut(d.Text, "\n")
	return len(strings.TrimSpace(body)) >= shortestBody && !strings.Contains(after, d.Text) &&
		strings.Count(after, body) >= strings.Count(before, body)
}

var testHeading = lazy.Compile(
	`(?m)^[ \t]*(?:func (?:Test|Example|Fuzz)\w*|(?:async )?def test\w*|(?:public )?function test\w*` +
		`|(?:it|test|Scenario)(?:\.\w+)*[( ]\s*(?:"[^"]*"|'[^']*')|(?:#\[test\]|@Test)\s+.*)`,
)

// TestHeadings lists the tests in a file that may not parse. Two of one name are one, since removing
// the second is a way to make a file compile.
func TestHeadings(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(testHeading().FindAllString(text, -1))))
}

// DiffersByAWord reports whether one word or value is all that was changed, as when a typo is mended.
func (d *Declared) DiffersByAWord(other *Declared) bool {
	if d == nil || other == nil || len(d.tokens) != len(other.tokens) {
		return false
	}
	changed := 0
	for i, token := range d.tokens {
		if token != other.tokens[i] {
			changed++
		}
	}
	return changed == 1
}
