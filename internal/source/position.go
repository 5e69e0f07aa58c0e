package source

import (
	"bytes"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"fixloop/internal/source/syntax"
)

var byteOrderMark = []byte("\ufeff")

// lineStart is the offset of a line's first character, which a byte order mark is not.
func (f *File) lineStart(line int) int {
	if line == 1 && bytes.HasPrefix(f.Text, byteOrderMark) {
		return len(byteOrderMark)
	}
	return f.lines[line-1]
}

// Offset returns the byte at a line and a column, or -1 if there is none. As in a JavaScript stack,
// both count from 1, and the column counts UTF-16 units.
func (f *File) Offset(line, column int) int {
	if line < 1 || line > len(f.lines) || column < 1 {
		return -1
	}
	for offset := f.lineStart(line); offset < len(f.Text) && f.Text[offset] != '\n'; {
		char, size := utf8.DecodeRune(f.Text[offset:])
		column -= utf16.RuneLen(char)
		if column < 1 {
			return offset
		}
		offset += size
	}
	return -1
}

// Column returns the column of a byte, in the units of Offset.
func (f *File) Column(offset int) int {
	start := min(f.lineStart(f.lines.Of(offset)), offset)
	return Width(f.Text[start:offset]) + 1
}

// Width returns the number of columns in a text.
func Width(text []byte) int { return len(utf16.Encode(bytes.Runes(text))) }

// Indentation returns the white space that starts the line of a byte.
func (f *File) Indentation(offset int) string {
	line := f.Text[f.lineStart(f.lines.Of(offset)):]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// CalledName returns the node that names what a JavaScript call calls: click in `I.click()`.
func CalledName(call *syntax.Node) *syntax.Node {
	function := call.Child("function")
	if function.Is("member_expression") {
		return function.Child("property")
	}
	return function
}

// Calls lists the JavaScript calls of a method, in the order of their names.
func (f *File) Calls(method string) []*syntax.Node {
	var calls []*syntax.Node
	for n := range f.Root.All() {
		if !n.Is("identifier", "property_identifier") || string(f.Text[n.Start:n.End]) != method {
			continue
		}
		if call := n.Ancestor("call_expression"); CalledName(call) == n {
			calls = append(calls, call)
		}
	}
	return calls
}

// CallAt returns the call of a method that a stack frame points at. The line must be that of the
// method's name, and the column decides between several calls there. The error is ErrNotFound or an
// *AmbiguousError.
func (f *File) CallAt(method string, line, column int) (*syntax.Node, error) {
	offset := f.Offset(line, column)
	var found *syntax.Node
	ambiguous := &AmbiguousError{What: fmt.Sprintf("the call of %s on %s:%d", method, f.Path, line)}
	for _, call := range f.Calls(method) {
		name := CalledName(call)
		if name.Line != line {
			continue
		}
		if name.Start <= offset && offset < name.End {
			return call, nil
		}
		found = call
		ambiguous.Matches = append(ambiguous.Matches, fmt.Sprintf("column %d", f.Column(name.Start)))
	}
	switch len(ambiguous.Matches) {
	case 0:
		return nil, fmt.Errorf("%s: %w", ambiguous.What, ErrNotFound)
	case 1:
		return found, nil
	}
	return nil, ambiguous
}
