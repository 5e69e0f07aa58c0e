package predict

import (
	"slices"

	"fixloop/internal/comprehend/outline"
	"fixloop/internal/comprehend/words"
)

var (
	textMethods = words.Set("trim trimStart trimEnd toLowerCase toUpperCase split startsWith endsWith replace replaceAll match " +
		"charAt charCodeAt padStart padEnd substring repeat normalize localeCompare")
	listMethods = words.Set("map filter reduce forEach some every find findIndex flatMap sort reverse join push pop shift")
	// Strings and lists both have these.
	sequenceMembers = words.Set("length slice includes indexOf concat at")
	numberMethods   = words.Set("toFixed toPrecision toString")
)

// uses lists the places where the target and its context name a variable or a field.
func (g *generator) uses(name string) []*outline.Node {
	var all []*outline.Node
	for _, u := range slices.Concat(g.Parts, g.Context) {
		for n := range u.Node.All() {
			if n.Is(outline.Name, name) || n.Is(outline.Member, name) {
				all = append(all, n)
			}
		}
	}
	return all
}

// infer tells the type of an untyped parameter by what is done with it. With no sign, it is a number.
func (g *generator) infer(field outline.Field, depth int) outline.Type {
	list := outline.Type{Shape: outline.List, Elem: &outline.Type{}}
	if field.Spread {
		return list
	}
	t := outline.Type{Shape: outline.Float}
	tested, computed := false, false
	for _, use := range g.uses(field.Name) {
		parent := use.Parent
		switch other := g.evaluator.Value(partner(use)); {
		case parent.Is(outline.Call) && parent.Child(0) == use: // a callback
			return outline.Type{}
		case parent.Is(outline.Member) && listMethods[parent.Text], isIterated(use):
			return list
		case parent.Is(outline.Member) && textMethods[parent.Text], other.Kind == outline.String && !parent.Is(outline.Binary, "+"):
			return outline.Type{Shape: outline.Text}
		case other.Kind == outline.Bool:
			return outline.Type{Shape: outline.Truth}
		case other.IsNumber():
			computed = true
		case parent.Is(outline.Member) && sequenceMembers[parent.Text]:
			t.Shape = outline.Text
		case parent.Is(outline.Member) && !numberMethods[parent.Text] && depth < deepest:
			if t.Shape = outline.Record; !slices.ContainsFunc(t.Fields, func(f outline.Field) bool { return f.Name == parent.Text }) {
				t.Fields = append(t.Fields, outline.Field{Name: parent.Text})
			}
		case parent.Is(outline.Other, "[]") && parent.Child(0) == use:
			return list
		case parent.Is(outline.If) && parent.Child(0) == use, parent.Is(outline.Unary, "!"), parent.Is(outline.Binary, "&&", "||"):
			tested = true
		case parent.Is(outline.Binary), parent.Is(outline.Call), parent.Is(outline.Return):
			computed = true
		}
	}
	if t.Shape == outline.Float && tested && !computed {
		t.Shape = outline.Truth
	}
	return t
}

// partner is what a variable is compared with, or falls back to.
func partner(use *outline.Node) *outline.Node {
	parent := use.Parent
	switch {
	case parent.Is(outline.Binary) && parent.Child(1) == use:
		return parent.Child(0)
	case parent.Is(outline.Binary), parent.Is(outline.Assign, outline.Default) && parent.Child(0) == use:
		return parent.Child(1)
	}
	return nil
}

// isIterated recognises the list in `for (const item of list)` and in Go's `for _, item := range list`.
func isIterated(use *outline.Node) bool {
	return use.Parent.Is(outline.Loop) && use.Parent.Child(-2) == use && use.Parent.Child(-3).Is(outline.Name)
}

// itemName is what the code calls one item of a list, in a loop or in a callback.
func (g *generator) itemName(list string) string {
	for _, use := range g.uses(list) {
		if isIterated(use) {
			return use.Parent.Child(-3).Text
		}
		if method := use.Parent; method.Is(outline.Member) && method.Parent.Child(1).Is(outline.Func) {
			item := method.Parent.Child(1).Child(0)
			if method.Text == "reduce" {
				item = item.Child(1)
			}
			for n := range item.All() {
				if n.Is(outline.Name) {
					return n.Text
				}
			}
		}
	}
	return ""
}
