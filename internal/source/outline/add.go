package outline

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/source"
	"fixloop/internal/source/edit"
	"fixloop/internal/source/syntax"
)

// Holder returns the suite, page object or class that a query names. An empty query means the only
// suite or page object at the top of the file, or nil, the file itself, if there is none.
func (o *Outline) Holder(q Query) (*Item, error) {
	if q == (Query{}) {
		tops := slices.DeleteFunc(slices.Clone(o.Items), func(i *Item) bool {
			return i.parent != nil || i.Kind != source.Suite && i.Kind != PageObject
		})
		if len(tops) == 0 {
			return nil, nil
		}
		return o.only("the place to add to", tops)
	}
	item, err := o.Select(q)
	for q.Name == "" && item != nil && !item.isHolder() {
		item = item.parent
	}
	if item != nil && !item.isHolder() {
		return nil, fmt.Errorf("nothing can be added to the %s %q: name a suite or a page object", item.Kind, item.Name)
	}
	return item, err
}

func (i *Item) isHolder() bool {
	return (i.Kind == source.Suite || i.Kind == PageObject || i.Kind == source.Class) &&
		i.body.Is("program", "statement_block", "class_body", "object", "declaration_list", "compound_statement", "block")
}

// Add returns the file's text with a test, a hook or a member added to a holder, or to the file if
// that is nil. A hook goes before the first test, and all else at the end.
func (o *Outline) Add(holder *Item, code string) ([]byte, error) {
	if strings.TrimSpace(code) == "" {
		return nil, errNoCode
	}
	list, entries := o.entries(holder)
	after, written, err := o.apply(o.insert(list, entries, code)...)
	if err != nil {
		return nil, err
	}
	depth := 0
	if holder != nil {
		depth = len(holder.In) + 1
	}
	written = slices.DeleteFunc(written, func(i *Item) bool { return len(i.In) != depth || i.Kind == Step })
	if len(written) == 0 {
		return nil, errors.New("the new code is no test, hook, function or member")
	}
	for _, sibling := range o.Items {
		if sibling.parent != holder {
			continue
		}
		// Hooks that calls declare may repeat; a second function of one name replaces the first.
		isRepeatable := sibling.Kind == source.Hook && sibling.node.Is("call_expression", "function_call_expression")
		if !isRepeatable && slices.ContainsFunc(written, func(i *Item) bool { return i.Kind == sibling.Kind && i.Name == sibling.Name }) {
			return nil, fmt.Errorf("the %s %q is already on line %d of %s", sibling.Kind, sibling.Name, sibling.Line, o.File.Path)
		}
	}
	if before := o.beforeTests(holder, entries); written[0].Kind == source.Hook && len(before) < len(entries) {
		after, _, err = o.apply(o.insert(list, before, code)...)
	}
	if err != nil {
		return nil, err
	}
	return after.File.Text, nil
}

// entries returns the list that a holder's items are in, and its statements or members up to the holder's last.
func (o *Outline) entries(holder *Item) (*syntax.Node, []*syntax.Node) {
	list := o.File.Root
	if holder != nil {
		list = holder.body
	}
	end := len(o.File.Text)
	if holder.isFeature() {
		if next := slices.IndexFunc(o.Items, func(i *Item) bool { return i.isFeature() && i.start > holder.start }); next >= 0 {
			end = o.Items[next].start
		}
	}
	return list, slices.DeleteFunc(list.Items(), func(n *syntax.Node) bool { return n.End > end || n.Is("text_interpolation", "php_end_tag") })
}

func (o *Outline) beforeTests(holder *Item, entries []*syntax.Node) []*syntax.Node {
	for _, item := range o.Items {
		if item.parent == holder && (item.Kind == source.Test || item.Kind == source.Suite) {
			return slices.DeleteFunc(slices.Clone(entries), func(n *syntax.Node) bool { return n.End > item.start })
		}
	}
	return entries
}

// insert returns the edits that put code into a list, after the given entries of it.
func (o *Outline) insert(list *syntax.Node, entries []*syntax.Node, code string) []edit.Edit {
	f := o.File
	newline := o.newline()
	indentation := o.indentationIn(list)
	code = indentation + o.fit(code, indentation)
	if list.Is("object") {
		code = strings.TrimSuffix(code, ",")
	}
	at := func(offset int, text string) edit.Edit { return edit.Edit{Start: offset, End: offset, Text: text} }
	switch {
	case len(entries) > 0:
		last := entries[len(entries)-1]
		end, separated := endOf(last)
		if list.Is("object") && separated {
			code += ","
		} else if list.Is("object") && end > last.End {
			return []edit.Edit{at(last.End, ","), at(end, newline+newline+code)}
		} else if list.Is("object") {
			return []edit.Edit{at(end, ","+newline+newline+code)}
		}
		return []edit.Edit{at(end, newline+newline+code)}
	case list.Is("block"):
		return []edit.Edit{at(list.Start, code[len(indentation):]+newline+newline+indentation)}
	case list != nil && list != f.Root:
		opening, _ := endOf(list.Children[0])
		if list.Item(0) != nil || list.Line == list.EndLine {
			code += newline
		}
		if list.Line == list.EndLine {
			code += f.Indentation(list.Start)
		}
		return []edit.Edit{at(opening, newline+code)}
	case list.Item(0) != nil:
		return []edit.Edit{at(list.Item(0).Start, code+newline+newline)}
	case len(bytes.TrimSpace(f.Text)) == 0:
		return []edit.Edit{at(len(f.Text), code+newline)}
	case bytes.HasSuffix(f.Text, []byte("\n")):
		return []edit.Edit{at(len(f.Text), newline+code+newline)}
	}
	return []edit.Edit{at(len(f.Text), newline+newline+code)}
}

// endOf returns where an entry ends, with its comma or semicolon and a comment on its last line.
func endOf(entry *syntax.Node) (end int, separated bool) {
	end = entry.End
	siblings := entry.Parent.Children[position(entry)+1:]
	for i, next := range siblings {
		switch {
		case next.Is(",", ";") && !separated:
			separated = true
		case next.IsComment() && (next.Line == entry.EndLine || i+1 < len(siblings) && siblings[i+1].Is(",")):
		default:
			return end, separated
		}
		end = next.End
	}
	return end, separated
}

var firstIndentation = lazy.Compile(`(?m)^(\t|  +)[^\s*]`)

func (o *Outline) indentationIn(list *syntax.Node) string {
	if list == o.File.Root {
		return ""
	}
	if first := list.Item(0); first != nil && (first.Line > list.Line || list.Is("block")) {
		return o.File.Indentation(first.Start)
	}
	unit := "  "
	if match := firstIndentation().FindSubmatch(o.File.Text); match != nil {
		unit = string(match[1])
	}
	return o.File.Indentation(list.Start) + unit
}

var identifier = lazy.Compile(`^[\pL_$][\pL\pN_$]*$`)

// Inject returns the file's text with a name added to those that it takes from inject().
func (o *Outline) Inject(name string) ([]byte, error) {
	name = strings.TrimSpace(name)
	if !identifier().MatchString(name) || !o.File.Language.IsScript() {
		return nil, fmt.Errorf("%q cannot be injected: give one name, for a JavaScript or TypeScript file", name)
	}
	if _, err := o.Select(Query{Kind: Injection, Name: name}); !errors.Is(err, source.ErrNotFound) {
		return nil, fmt.Errorf("%s is already injected in %s", name, o.File.Path)
	}
	var edits []edit.Edit
	if patterns := o.injectPatterns(); len(patterns) == 0 {
		statements := o.File.Root.Items()
		count := slices.IndexFunc(statements, func(n *syntax.Node) bool {
			return !n.Is("import_statement", "hash_bang_line") && !n.Item(0).Is("string") // such as 'use strict'
		})
		if count >= 0 {
			statements = statements[:count]
		}
		edits = o.insert(o.File.Root, statements, "const { "+name+" } = inject();")
	} else if last := patterns[0].Item(-1); last != nil {
		edits = []edit.Edit{{Start: last.End, End: last.End, Text: ", " + name}}
	} else {
		edits = []edit.Edit{{Start: patterns[0].Start, End: patterns[0].End, Text: "{ " + name + " }"}}
	}
	after, _, err := o.apply(edits...)
	if err != nil {
		return nil, err
	}
	return after.File.Text, nil
}
