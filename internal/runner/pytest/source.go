package pytest

import (
	"strings"

	"fixloop/internal/base/lazy"
)

var (
	definition = lazy.Compile(`^(class|def|async\s+def)\s+([\pL\pN_]+)`)
	// token matches all that decides where a logical line ends.
	token = lazy.Compile(`(?s)"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'` +
		`|#[^\n]*|\\\n|[][(){}\n]`)
)

// statement is one logical line.
type statement struct {
	text         string
	indent, last int
}

// definitionsAround names the classes and the outermost function that hold a line,
// decorators included. It needs no grammar, so it works in a build without cgo.
func definitionsAround(source string, line int) []string {
	type scope struct {
		name    string
		indent  int
		isClass bool
	}
	var open []scope
	for _, s := range statements(source) {
		for len(open) > 0 && open[len(open)-1].indent >= s.indent {
			open = open[:len(open)-1]
		}
		if found := definition().FindStringSubmatch(s.text); found != nil {
			open = append(open, scope{found[2], s.indent, found[1] == "class"})
		}
		if s.last < line || strings.HasPrefix(s.text, "@") {
			continue
		}
		var names []string
		for _, around := range open {
			if names = append(names, around.name); !around.isClass {
				break
			}
		}
		return names
	}
	return nil
}

func statements(source string) []statement {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(source, "\ufeff")) + "\n"
	var all []statement
	start, depth, lines := 0, 0, 0
	for _, span := range token().FindAllStringIndex(source, -1) {
		switch char := source[span[0]]; {
		case strings.IndexByte("([{", char) >= 0:
			depth++
		case strings.IndexByte(")]}", char) >= 0:
			depth--
		case char == '\n' && depth <= 0:
			whole := source[start:span[1]]
			text := strings.TrimLeft(whole, " \t\f")
			start, depth, lines = span[1], 0, lines+strings.Count(whole, "\n")
			if text[0] != '\n' && text[0] != '#' {
				all = append(all, statement{text, len(whole) - len(text), lines})
			}
		}
	}
	return all
}
