package outline

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/source"
	"fixloop/internal/source/edit"
	"fixloop/internal/source/syntax"
)

var errNoCode = errors.New("the new code is empty")

// Replace returns the file's text with other code, of the same kind, in an item's place.
func (o *Outline) Replace(item *Item, code string) ([]byte, error) {
	if strings.TrimSpace(code) == o.Code(item) {
		return o.File.Text, nil
	}
	code = o.fit(code, o.File.Indentation(item.start))
	if code == "" {
		return nil, errNoCode
	}
	if rest := o.File.Text[item.end:]; len(rest) > 0 && (rest[0] == ';' || rest[0] == ',') {
		code = strings.TrimSuffix(code, string(rest[0]))
	}
	after, written, err := o.apply(edit.Edit{Start: item.start, End: item.end, Text: code})
	if err != nil {
		return nil, err
	}
	// Any code can stand for a step or a table, and a class may stop looking like a page object.
	isFree := slices.Contains([]source.Kind{Step, Data, PageObject, source.Class}, item.Kind)
	if !isFree && !slices.ContainsFunc(written, func(i *Item) bool { return i.Kind == item.Kind && len(i.In) == len(item.In) }) {
		return nil, fmt.Errorf("the new code is no %s: give all of it, as `read` prints it", item.Kind)
	}
	return after.File.Text, nil
}

// apply makes edits, and returns the items that lie in the new code. It refuses code that parses
// but swallows or moves its neighbours, as an open comment or a wrong indentation does.
func (o *Outline) apply(edits ...edit.Edit) (after *Outline, written []*Item, err error) {
	file, err := edit.Apply(o.File, edits)
	if err != nil {
		return nil, nil, err
	}
	after = Of(file)
	type place struct{ start, depth int }
	kept := map[place]bool{}
	undo := edit.Undo(o.File.Text, edits)
	for _, item := range after.Items {
		if startsIn(item, undo) {
			written = append(written, item)
		} else {
			kept[place{item.start, len(item.In)}] = true
		}
	}
	for _, item := range o.Items {
		start := edit.Shift(item.start, edits)
		stays := kept[place{start, len(item.In)}]
		if item.Kind == Step && !stays { // a call is a step or not by what is around it, so it need only be code still
			stays = file.Root.At(start).Start == start && !file.Root.At(start).IsComment()
		}
		if !stays && !startsIn(item, edits) {
			return nil, nil, fmt.Errorf("the edit would also change the %s %q on line %d", item.Kind, item.Name, item.Line)
		}
	}
	return after, written, nil
}

func startsIn(item *Item, edits []edit.Edit) bool {
	return slices.ContainsFunc(edits, func(e edit.Edit) bool { return e.Start <= item.start && item.start < e.End })
}

// newline is the line ending of most of the file.
func (o *Outline) newline() string {
	if 2*bytes.Count(o.File.Text, []byte("\r\n")) > bytes.Count(o.File.Text, []byte("\n")) {
		return "\r\n"
	}
	return "\n"
}

// fit gives code the file's line endings, and the indentation of a place that its first line starts at.
// The code may be written from the margin, indented as a whole, or as Code returns it.
func (o *Outline) fit(code, indentation string) string {
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(code, "\r\n", "\n"), " \t\n"), "\n")
	for len(lines) > 1 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	margin := indentationOf(lines[0])
	lines[0] = lines[0][len(margin):]
	movable := o.movableLines(lines)
	// Python's body lies deeper than its def, where other languages close a block level with it.
	least := len(indentation)
	if o.File.Language == syntax.Python && !strings.HasPrefix(lines[0], "@") {
		least++
	}
	if margin == "" && !slices.ContainsFunc(movable, func(i int) bool { return len(indentationOf(lines[i])) < least }) {
		margin = indentation
	}
	for _, i := range movable {
		lines[i] = indentation + strings.TrimPrefix(lines[i], margin)
	}
	return strings.Join(lines, o.newline())
}

func indentationOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// movableLines returns the indexes of the lines, after the first, that are neither blank nor inside a string.
func (o *Outline) movableLines(lines []string) []int {
	text := strings.Join(lines, "\n")
	if o.File.Language == syntax.PHP {
		text = "<?php " + text
	}
	fixed := map[int]bool{}
	tree, _ := syntax.Parse(o.File.Language, []byte(text)) // Go has no tree, and no item of its is indented
	for n := range tree.All() {
		if n.Is("string", "template_string", "encapsed_string", "heredoc", "nowdoc") {
			for i := n.Line; i < n.EndLine; i++ {
				fixed[i] = true
			}
		}
	}
	var movable []int
	for i := 1; i < len(lines); i++ {
		if !fixed[i] && strings.TrimSpace(lines[i]) != "" {
			movable = append(movable, i)
		}
	}
	return movable
}
