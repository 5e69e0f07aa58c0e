package source

import (
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
	"fixloop/internal/source/syntax"
)

const (
	// modifiersPattern matches what may stand before the keyword of a declaration.
	modifiersPattern = `(?:^|[{;\]]|<\?php)\s*(?:[\w()"]+\s+|@[\w.]+(?:\(.*\))? +)*?`
	namePattern      = "([\\pL_$][\\pL\\pN_$]*[?!]?|`[^`]+`)"
)

var (
	// keywords spare most lines the two slow patterns below.
	keywords = strings.Fields("class object def fn fun void Task public protected private static")

	classHeading    = lazy.Compile(modifiersPattern + `(?:class|object) +` + namePattern)
	functionHeading = lazy.Compile(modifiersPattern +
		`(?:(?:defp?|defmacrop?|fn|func?|function) +&?(?:self\.)?` + namePattern + `(?:[\s(<,:\[]|$)` +
		`|(?:public|protected|private|static)(?: [^=({]*?)?? +` + namePattern + ` *\()` +
		`|\b(?:function|void|Task) +` + namePattern + ` *\(`)
	testHeading = lazy.Compile(`^(?:Scenario|Example)(?: Outline| Template)?: *(.+)` +
		`|^(?:test|it|specify|property|Scenario)\b.*?(?:"((?:[^"\\]|\\.)+)"|'([^']+)'|` + "`([^`]+)`)")

	attributeLine = lazy.Compile(`^\s*(?:#\[|@|\[\w)`)
	// continuation matches the lines of a declaration that stand as far out as its heading.
	continuation = lazy.Compile(`^(?:[{)]|(?:where|rescue|catch|after|else|ensure|Examples)\b)`)
	closing      = lazy.Compile(`^(?:}|end\b)`)

	stringLiteral = lazy.Compile(`^(?s:"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''` +
		`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`[^`\\n]*`)")
)

// byIndentation finds declarations without a grammar. Each lasts as long as the lines under it are indented further.
func byIndentation(path, text string) []Declaration {
	type open struct{ index, indent int }
	var all []Declaration
	var inside []open
	firstAttribute := 0
	for _, s := range statements(path, text) {
		inside = slices.DeleteFunc(inside, func(o open) bool {
			level := s.indent == o.indent
			goesOn := s.indent > o.indent || level && continuation().MatchString(s.code)
			if goesOn || level && closing().MatchString(s.code) {
				all[o.index].EndLine = s.last
			}
			return !goesOn
		})
		if firstAttribute == 0 {
			firstAttribute = s.first
		}
		declared := s.declarations()
		for _, d := range declared {
			d.Span = Span{Line: firstAttribute, EndLine: s.last}
			d.HeadingLine = s.first
			inside = append(inside, open{len(all), s.indent})
			all = append(all, d)
		}
		if len(declared) > 0 || !attributeLine().MatchString(s.code) {
			firstAttribute = 0
		}
	}
	return all
}

// statement is a line, with those that a string, an attribute or Python's brackets join to it.
type statement struct {
	// text has no white space around it. code is the same with empty strings and no comments.
	text, code  string
	indent      int
	first, last int
}

// declarations returns what the statement declares, without a place.
func (s statement) declarations() []Declaration {
	if match := testHeading().FindStringSubmatch(s.text); match != nil {
		return []Declaration{{Kind: Test, Name: strings.Join(match[1:], "")}}
	}
	if !slices.ContainsFunc(keywords, func(word string) bool { return strings.Contains(s.code, word) }) {
		return nil
	}
	var found []Declaration
	if match := classHeading().FindStringSubmatch(s.code); match != nil {
		found = append(found, Declaration{Kind: Class, Name: match[1]})
	}
	if match := functionHeading().FindStringSubmatch(s.code); match != nil {
		name := strings.Trim(strings.Join(match[1:], ""), "`")
		found = append(found, Declaration{Kind: Function, Name: name})
	}
	return found
}

// statements splits a file, and leaves out blank lines and comments.
func statements(path, text string) []statement {
	comment := "//"
	if slices.Contains([]string{".py", ".ex", ".exs", ".rb", ".feature"}, filepath.Ext(path)) {
		comment = "#"
	}
	isPython := syntax.LanguageOf(path) == syntax.Python
	text += "\n"

	var all []statement
	var code strings.Builder
	var start, at, depth, lines int
	for at < len(text) {
		size, found := nextToken(text[at:], comment)
		at += size
		switch {
		case found == "(", found == "[", found == "{" && isPython:
			depth++
		case found == ")", found == "]", found == "}" && isPython:
			depth--
		}
		code.WriteString(found)
		whole := text[start:at]
		if found != "\n" || depth > 0 && (isPython || attributeLine().MatchString(whole)) {
			continue
		}
		s := statement{
			text: strings.TrimSpace(whole), code: strings.TrimSpace(code.String()), indent: clip.Indent(whole),
			first: lines + 1, last: lines + strings.Count(whole, "\n"),
		}
		if s.code != "" && !commentLine().MatchString(s.code) {
			all = append(all, s)
		}
		code.Reset()
		start = at
		lines = s.last
		depth = 0
	}
	return all
}

// nextToken returns the size of the first token in a text that ends with a newline, and what it adds to a statement's code.
func nextToken(text, comment string) (size int, code string) {
	switch {
	case strings.HasPrefix(text, comment):
		return strings.IndexByte(text, '\n'), " "
	case strings.HasPrefix(text, "\\\n"):
		return 2, " "
	case text[0] == '"', text[0] == '\'', text[0] == '`':
		if literal := stringLiteral().FindString(text); literal != "" && text[0] == '`' {
			return len(literal), literal // Kotlin quotes a function's name in this way
		} else if literal != "" {
			return len(literal), `""`
		}
	}
	return 1, text[:1]
}
