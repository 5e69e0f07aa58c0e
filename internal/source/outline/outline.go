// Package outline lists what a file declares for testing (suites, tests, hooks, steps, page objects
// and their members), chooses one of those, and works out the edits that replace, add or remove one.
// It does no I/O.
package outline

import (
	"cmp"
	"slices"
	"strings"

	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

// The kinds of Item, beside source.Suite, Test, Hook, Function and Class.
const (
	Step       source.Kind = "step"
	PageObject source.Kind = "page-object"
	// Member is a method or a property of a page object, a class or a suite.
	Member source.Kind = "member"
	// Injection is a name taken from CodeceptJS's inject().
	Injection source.Kind = "injection"
	// Data is the table of a data-driven test, and has that test's name.
	Data source.Kind = "data"
)

// Kinds lists every kind of Item.
var Kinds = []source.Kind{source.Suite, source.Test, source.Hook, Step, Data, PageObject, Member, Injection, source.Function, source.Class}

// Item is one thing in a file.
type Item struct {
	Kind source.Kind `json:"kind"`
	Name string      `json:"name"`
	// In holds the names of the items around it, outermost first.
	In      []string `json:"in,omitempty"`
	Line    int      `json:"line"`
	Column  int      `json:"column"`
	EndLine int      `json:"end_line"`
	// Marks are its modifiers, such as skip, only and each.
	Marks []string `json:"marks,omitempty"`
	Tags  []string `json:"tags,omitempty"`
	// Injects holds the fixtures or support objects that its function takes.
	Injects []string `json:"injects,omitempty"`
	// Options is the code of the object that configures a test or a suite.
	Options string `json:"options,omitempty"`

	start, end int
	parent     *Item
	// node is all of the item, and body the list of its statements or members. Go has neither.
	node, body *syntax.Node
}

// FullName is the name after those of the items around it.
func (i *Item) FullName() string {
	return strings.Join(append(slices.Clip(i.In), i.Name), " > ")
}

// IsTestCode reports whether the item is more than an ordinary function or class, or a part of one.
func (i *Item) IsTestCode() bool {
	if i.Kind == Member {
		return i.parent != nil && i.parent.Kind == PageObject
	}
	return i.Kind != source.Function && i.Kind != source.Class
}

// isFeature reports whether the item is CodeceptJS's Feature, which holds what follows it.
func (i *Item) isFeature() bool { return i != nil && i.Kind == source.Suite && i.body.Is("program") }

// Outline is a file and its items, in source order.
type Outline struct {
	File  *source.File
	Items []*Item
}

// Of lists the items of a file.
func Of(file *source.File) *Outline {
	o := &Outline{File: file}
	o.addBlocks()
	o.addDeclarations()
	if file.Language.IsScript() {
		o.addInjections()
	}
	o.nest()
	o.addSteps()
	o.nest()
	return o
}

// Code returns an item's text.
func (o *Outline) Code(item *Item) string { return string(o.File.Text[item.start:item.end]) }

func (o *Outline) add(kind source.Kind, name string, span source.Span, node *syntax.Node) *Item {
	item := &Item{Kind: kind, Name: name, Line: span.Line, EndLine: span.EndLine, start: span.Start, end: span.End, node: node}
	o.Items = append(o.Items, item)
	return item
}

func (o *Outline) addNode(kind source.Kind, name string, node *syntax.Node) *Item {
	return o.add(kind, name, source.SpanOf(node), node)
}

// nest sorts the items, and tells each what lies around it.
func (o *Outline) nest() {
	slices.SortStableFunc(o.Items, func(a, b *Item) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var open []*Item
	var feature, previous *Item
	for _, item := range o.Items {
		for len(open) > 0 && open[len(open)-1].end < item.end {
			open = open[:len(open)-1]
		}
		switch {
		case item.isFeature():
			feature = item
		case len(open) > 0:
			item.parent = open[len(open)-1]
		case item.Kind == source.Test || item.Kind == source.Hook:
			item.parent = feature
		}
		if item.parent != nil {
			item.In = append(slices.Clip(item.parent.In), item.parent.Name)
		}
		if previous != nil && previous.Line == item.Line { // counting on keeps one long line from taking quadratic time
			item.Column = previous.Column + source.Width(o.File.Text[previous.start:item.start])
		} else {
			item.Column = o.File.Column(item.start)
		}
		open = append(open, item)
		previous = item
	}
}
