package verify

import (
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
)

// Mix returns a file of the code's side, with the part that belongs to the tests taken from another version of it.
func Mix(name, code, tests string) string {
	if mix := splitterOf(name, code+tests); mix != nil {
		return mix(code, tests)
	}
	return code
}

func splitterOf(name, text string) func(code, tests string) string {
	switch base := path.Base(name); {
	case base == "package.json", base == "composer.json":
		return mixKeys
	case base == "pyproject.toml", base == "setup.cfg", base == "Cargo.toml", base == "bunfig.toml":
		return mixParts(testSections)
	case path.Ext(name) == ".rs":
		return mixParts(rustTests)
	case isViteConfig(name):
		return mixParts(func(text string) []span { return itemsAt(viteTests, text) })
	case strings.Contains(text, "import.meta.vitest"):
		return mixParts(vitestBlocks)
	}
	return nil
}

// testKeys are the parts of a package's manifest that say how it is tested.
var testKeys = strings.Fields("scripts jest mocha c8 nyc")

func mixKeys(code, tests string) string {
	var into, from map[string]json.RawMessage
	if json.Unmarshal([]byte(code), &into) != nil || json.Unmarshal([]byte(tests), &from) != nil || into == nil {
		return code
	}
	if sameKeys(code, tests, json.Unmarshal, testKeys...) {
		return code
	}
	for _, key := range testKeys {
		if into[key] = from[key]; from[key] == nil {
			delete(into, key)
		}
	}
	mixed, _ := json.MarshalIndent(into, "", "  ") // it has just been parsed
	if sameKeys(string(mixed), tests, json.Unmarshal, "") {
		return tests
	}
	return string(mixed)
}

// sameKeys reports whether two documents agree under some dotted keys. The empty key is the whole.
func sameKeys(a, b string, parse func([]byte, any) error, keys ...string) bool {
	var documents [2]any
	_, _ = parse([]byte(a), &documents[0]), parse([]byte(b), &documents[1]) // what does not parse has no keys
	return !slices.ContainsFunc(keys, func(key string) bool {
		values := documents
		for part := range strings.FieldsFuncSeq(key, func(r rune) bool { return r == '.' }) {
			for i, value := range values {
				table, _ := value.(map[string]any)
				values[i] = table[part]
			}
		}
		return !reflect.DeepEqual(values[0], values[1])
	})
}

// span is a part of a text, in bytes.
type span struct{ start, end int }

// mixParts swaps the parts one for one or, if their numbers differ, puts those of the top level at the end.
func mixParts(find func(text string) []span) func(code, tests string) string {
	return func(code, tests string) string {
		into, from := find(code), find(tests)
		paired := len(into) == len(from)
		nested := func(text string, part span) bool {
			return text[part.start] == ' ' || text[part.start] == '\t' || part.start > 0 && text[part.start-1] != '\n'
		}
		var out strings.Builder
		at := 0
		for i, part := range into {
			if !paired && nested(code, part) {
				continue
			}
			out.WriteString(code[at:part.start])
			if paired {
				out.WriteString(tests[from[i].start:from[i].end])
			}
			at = part.end
		}
		out.WriteString(code[at:])
		for _, part := range from {
			if !paired && !nested(tests, part) {
				out.WriteString("\n" + tests[part.start:part.end] + "\n")
			}
		}
		if !paired && squeeze(out.String()) == squeeze(tests) {
			return tests
		}
		return out.String()
	}
}

var (
	sectionHeading = lazy.Compile(`(?m)^\[.*\]`)
	testSection    = lazy.Compile(`^\[+(?:tool[.:](?:pytest|coverage|tox)|coverage:|tox:|testenv|test\b|dev-dependencies)`)
)

func testSections(text string) (sections []span) {
	headings := append(sectionHeading().FindAllStringIndex(text, -1), []int{len(text)})
	for i, heading := range headings[:len(headings)-1] {
		if testSection().MatchString(text[heading[0]:heading[1]]) {
			sections = append(sections, span{heading[0], headings[i+1][0]})
		}
	}
	return sections
}

var (
	rustTestAttribute = lazy.Compile(
		`(?m)^(?:[ \t]*#\[.*\]\s*?\n)*?[ \t]*#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?(?:rs)?test\b)`,
	)
	viteTests   = lazy.Compile(`\btest: *\{`)
	vitestGuard = lazy.Compile(`(?m)^if \(import\.meta\.vitest\b`)
	// token matches brackets, semicolons, and the strings, characters and comments that may hold them.
	token = lazy.Compile(
		`(?s)//[^\n]*|/\*.*?\*/|\br##".*?"##|\br#".*?"#|\br"[^"]*"|"(?:\\.|[^"\\])*"|'(?:\\.[^']*|[^\\'])'|[][(){};]`,
	)
)

func rustTests(text string) []span    { return itemsAt(rustTestAttribute, text) }
func vitestBlocks(text string) []span { return itemsAt(vitestGuard, text) }

// itemsAt returns what stands from each match of a pattern to its closing brace or semicolon.
func itemsAt(opening lazy.Regexp, text string) (items []span) {
	at := 0
	for _, found := range opening().FindAllStringIndex(text, -1) {
		if found[0] < at {
			continue
		}
		at = found[0]
		for depth := 0; ; {
			next := token().FindStringIndex(text[at:])
			if next == nil {
				return items
			}
			mark := text[at+next[0] : at+next[1]]
			at += next[1]
			switch mark {
			case "{", "(", "[":
				depth++
			case "}", ")", "]":
				depth--
			}
			if depth < 0 {
				break // it was on a field or an arm, and so is a part of the code
			} else if depth == 0 && (mark == "}" || mark == ";") {
				items = append(items, span{found[0], at})
				break
			}
		}
	}
	return items
}
