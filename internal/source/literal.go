package source

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"fixloop/internal/source/syntax"
)

// String returns the value of a JavaScript or PHP string literal that has no code inside it.
func (f *File) String(n *syntax.Node) (string, bool) {
	if !n.Is("string", "template_string", "encapsed_string") || !n.Named || f.Language == syntax.Python {
		return "", false
	}
	var units []uint16 // as two escapes may make one character
	for _, part := range n.Items() {
		text := f.Code(part)
		switch part.Kind {
		case "string_fragment", "string_content", "html_character_reference":
			text = strings.ReplaceAll(text, "\r\n", "\n")
		case "escape_sequence":
			if unit, err := strconv.ParseUint(strings.TrimPrefix(text, `\u`), 16, 16); err == nil {
				units = append(units, uint16(unit))
				continue
			}
			text = unescape(text)
		default:
			return "", false
		}
		units = append(units, utf16.Encode([]rune(text))...)
	}
	return string(utf16.Decode(units)), true
}

func unescape(sequence string) string {
	if digits, ok := strings.CutPrefix(sequence, `\u{`); ok {
		code, _ := strconv.ParseInt(strings.TrimSuffix(digits, "}"), 16, 32)
		return string(rune(code))
	}
	if char, _, _, err := strconv.UnquoteChar(sequence, 0); err == nil && sequence != `\a` {
		return string(char)
	}
	if sequence == `\0` {
		return "\x00"
	}
	// Any other character stands for itself, and a line break for nothing.
	return strings.Trim(strings.TrimPrefix(sequence, `\`), "\r\n")
}

// Key returns the name of a property, whether it is written in quotes or not.
func (f *File) Key(n *syntax.Node) string {
	if value, ok := f.String(n); ok {
		return value
	}
	return f.Code(n)
}

// Quote writes a value as a JavaScript string. It uses the given quotation mark, unless the other
// plain one saves escaping.
func Quote(value string, mark byte) string {
	if other := map[byte]byte{'\'': '"', '"': '\''}[mark]; other != 0 &&
		strings.Count(value, string(mark)) > strings.Count(value, string(other)) {
		mark = other
	}
	var out strings.Builder
	out.WriteByte(mark)
	for at, char := range value {
		switch {
		case char == rune(mark), char == '\\', mark == '`' && strings.HasPrefix(value[at:], "${"):
			out.WriteString(`\` + string(char))
		case char == '\n':
			out.WriteString(`\n`)
		case !unicode.IsPrint(char):
			for _, unit := range utf16.Encode([]rune{char}) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		default:
			out.WriteRune(char)
		}
	}
	out.WriteByte(mark)
	return out.String()
}

// Callee returns the names that lead up to a JavaScript call, through the calls among them:
// test, each for `test.each(rows)(title)`. The first is "" where the chain starts with no name.
func (f *File) Callee(call *syntax.Node) []string {
	var names []string
	for n := call; ; {
		switch {
		case n.Is("call_expression"):
			n = n.Child("function")
		case n.Is("member_expression"):
			names = append(names, f.Code(n.Child("property")))
			n = n.Child("object")
		case n.Is("non_null_expression", "parenthesized_expression", "await_expression"):
			n = n.Item(0)
		default:
			first := ""
			if n.Is("identifier", "this") {
				first = f.Code(n)
			}
			names = append(names, first)
			slices.Reverse(names)
			return names
		}
	}
}
