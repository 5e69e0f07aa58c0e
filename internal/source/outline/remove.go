package outline

import (
	"bytes"
	"fmt"
	"go/ast"

	"fixloop/internal/source/edit"
	"fixloop/internal/source/syntax"
)

// Remove returns the file's text without an item, the comments that belong to it, and the lines that it had to itself.
func (o *Outline) Remove(item *Item) ([]byte, error) {
	var start, end int
	if item.node != nil {
		entry := entryOf(item.node)
		switch {
		case entry == nil:
			return nil, fmt.Errorf("the %s on line %d is part of a larger statement: replace that instead", item.Kind, item.Line)
		case entry.Parent.Is("block") && len(entry.Parent.Items()) == 1:
			return nil, fmt.Errorf("the %s on line %d is all that its block holds: remove what is around it instead", item.Kind, item.Line)
		}
		start = o.withComments(decorated(entry))
		var separated bool
		end, separated = endOf(entry)
		// The last of several entries on a line takes the comma before it along.
		siblings := entry.Parent.Children
		if at := position(entry); !separated && at > 0 && siblings[at-1].Is(",") && siblings[at-1].Line == entry.Line {
			start = siblings[at-1].Start
		}
	} else {
		start, end = o.withGoComment(item), item.end
	}
	after, _, err := o.apply(o.withLayout(start, end))
	if err != nil {
		return nil, err
	}
	return after.File.Text, nil
}

// entryOf returns the statement or member that consists of a node, or nil. Taking anything else
// away, such as the body of a loop, would give its place to the next statement.
func entryOf(n *syntax.Node) *syntax.Node {
	for ; n.Parent != nil; n = n.Parent {
		switch {
		case n.Parent.Is("program", "module", "statement_block", "compound_statement",
			"block", "class_body", "declaration_list", "object", "object_pattern"):
			return n
		case !n.Parent.Is("expression_statement", "await_expression", "export_statement", "lexical_declaration", "variable_declaration"),
			len(n.Parent.Items()) > 1:
			return nil
		}
	}
	return nil
}

// withComments returns where an entry starts, counting the comments on the lines right above it.
func (o *Outline) withComments(entry *syntax.Node) int {
	siblings := entry.Parent.Children
	for at := position(entry); at > 0 && siblings[at-1].IsComment() && siblings[at-1].EndLine >= entry.Line-1; at-- {
		comment := siblings[at-1]
		// What opens the file is about the file.
		if at == 1 && entry.Parent == o.File.Root || len(bytes.TrimSpace(lastLine(o.File.Text[:comment.Start]))) > 0 {
			break
		}
		entry = comment
	}
	return entry.Start
}

func (o *Outline) withGoComment(item *Item) int {
	for _, d := range o.File.Declarations() {
		if function, ok := d.Go.(*ast.FuncDecl); ok && d.Start == item.start && function.Doc != nil {
			return item.start - int(function.Pos()-function.Doc.Pos())
		}
	}
	return item.start
}

func lastLine(text []byte) []byte { return text[bytes.LastIndexByte(text, '\n')+1:] }

// withLayout widens a removal over the white space that would be left over.
func (o *Outline) withLayout(start, end int) edit.Edit {
	text := o.File.Text
	before := lastLine(text[:start])
	rest, _, _ := bytes.Cut(text[end:], []byte("\n"))
	startsLine := len(bytes.TrimSpace(before)) == 0
	endsLine := len(bytes.TrimSpace(rest)) == 0
	switch {
	case startsLine && endsLine:
	case endsLine:
		return edit.Edit{Start: len(bytes.TrimRight(text[:start], " \t")), End: end}
	case text[start] == ',':
		return edit.Edit{Start: start, End: end}
	default:
		return edit.Edit{Start: start, End: len(text) - len(bytes.TrimLeft(text[end:], " \t"))}
	}
	start, end = start-len(before), min(end+len(rest)+1, len(text))
	above := bytes.TrimRight(text[:start], " \t\r\n")
	below := bytes.TrimLeft(text[end:], " \t\r\n")
	blankAbove := start - (len(above) + bytes.IndexByte(text[len(above):start], '\n') + 1)
	blankBelow := bytes.LastIndexByte(text[end:len(text)-len(below)], '\n') + 1
	switch {
	case len(above) == 0 || bytes.ContainsAny(above[len(above)-1:], "{:"):
		end += blankBelow
	case blankBelow > 0 || len(below) == 0 || below[0] == '}':
		start -= blankAbove
	}
	return edit.Edit{Start: start, End: end}
}
