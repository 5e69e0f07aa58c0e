// Package facts takes from a target's syntax what a true description of it must
// state: its defaults, limits, unit conversions, constants and error conditions.
package facts

import (
	"fmt"
	"slices"

	"fixloop/internal/comprehend/ir"
	"fixloop/internal/comprehend/target"
	"fixloop/internal/comprehend/words"
)

// Kind is the class of a Fact.
type Kind string

// The kinds of fact.
const (
	Default    Kind = "default"
	Limit      Kind = "limit"
	Conversion Kind = "conversion"
	Constant   Kind = "constant"
	Error      Kind = "error"
)

// Side says which end of a range a limit is.
type Side string

// The sides of a limit. A threshold between two behaviours can be seen from Either.
const (
	Min    Side = "min"
	Max    Side = "max"
	Either Side = "threshold"
)

// Fact is one thing that the code says.
type Fact struct {
	Kind Kind
	// Names holds the identifiers by which a reader may call it, the likeliest first.
	Names []string
	// Value is a conversion's factor. That of an error is the number in its condition, if any.
	Value target.Value
	Side  Side
	// Also holds numbers that can stand for Value, or that may be said along with it.
	Also []float64
	// Unit is one of the two units of a conversion, where a name tells it.
	Unit string
	// Message is the text of an error, and Condition the code that leads to it.
	Message, Condition string
	// Bound is how an error's condition spells Value, where that is by a name.
	Bound string
	// Optional marks what is true but hardly worth saying. It neither earns nor costs.
	Optional bool
	File     string
	Line     int
}

func (f Fact) String() string {
	name := ""
	if len(f.Names) > 0 {
		name = f.Names[0]
	}
	switch f.Kind {
	case Limit:
		return fmt.Sprintf("limit %s (%s %s)", name, f.Side, f.Value)
	case Conversion:
		return fmt.Sprintf("conversion of %s (times %s)", name, f.Value)
	case Error:
		return "error when " + f.Condition
	default:
		return fmt.Sprintf("%s %s = %s", f.Kind, name, f.Value)
	}
}

// Of lists a target's facts. Those of its context are optional, but for the constants that it uses.
func Of(t *target.Target) []Fact {
	x := extractor{values: t.Evaluator(), seen: map[string]bool{}, homes: map[*ir.Node]*ir.Unit{}}
	units := slices.Concat(t.Parts, t.Context)
	for _, u := range units {
		x.homes[u.Node] = u
	}
	for i, u := range units {
		x.unit = u
		x.inContext = i >= len(t.Parts)
		for n := range u.Node.All() {
			x.defaults(n)
			x.limits(n)
			x.conversion(n)
			x.constants(n)
			x.errors(n)
		}
	}
	return x.facts
}

type extractor struct {
	values *target.Evaluator
	facts  []Fact
	seen   map[string]bool
	// homes holds each unit by the root of its tree.
	homes     map[*ir.Node]*ir.Unit
	unit      *ir.Unit
	inContext bool
}

// add keeps a fact that the code repeats once, so that it weighs no more than another.
func (x *extractor) add(at *ir.Node, f Fact) {
	root := at
	for root.Parent != nil {
		root = root.Parent
	}
	f.File, f.Line = x.homes[root].File.Path, at.Line
	f.Names = slices.DeleteFunc(f.Names, func(name string) bool { return name == "" })
	f.Optional = f.Optional || x.inContext || len(f.Names) == 0
	if !f.Optional {
		f.Optional, x.seen[f.String()] = x.seen[f.String()], true
	}
	x.facts = append(x.facts, f)
}

func (x *extractor) constants(n *ir.Node) {
	definition := x.values.Definition(n)
	if n.Is(ir.Assign, ir.Constant) {
		definition = n
	}
	if value := x.values.Value(definition.Child(1)); value.Known() {
		x.add(definition, Fact{Kind: Constant, Names: []string{definition.Child(0).Text}, Value: value, Also: x.numbers(definition.Child(1))})
	} else if value := x.values.Value(n); value.Known() {
		x.add(n, Fact{Kind: Constant, Names: x.names(phrase(n)), Value: value, Optional: true})
	}
}

// phrase climbs from a node to the statement, or the condition, that holds it.
func phrase(n *ir.Node) *ir.Node {
	for n.Parent.Is(ir.Binary) || n.Parent.Is(ir.Unary) || n.Parent.Is(ir.Call) || n.Parent.Is(ir.Member) ||
		n.Parent.Is(ir.Assign) || n.Parent.Is(ir.If, "?") || n.Parent.Is(ir.Other, "[]") {
		n = n.Parent
	}
	return n
}

// plumbing names nothing that is particular to the code.
var plumbing = words.Set("this Math math min max Min Max round Round floor Floor ceil Ceil abs Abs time Duration " +
	"int int32 int64 uint uint32 uint64 float32 float64 Number String Error errors New fmt Errorf Sprintf cmp Or")

// names lists the identifiers in an expression: those of variables, then those of constants.
func (x *extractor) names(of *ir.Node) []string {
	const most = 12
	var variables, constants []string
	of.Walk(func(n *ir.Node) bool {
		switch {
		case !n.Is(ir.Name) && !n.Is(ir.Member), plumbing[n.Text]:
		case x.values.Value(n).Known():
			constants = append(constants, n.Text)
		case n.Text == "length" || n.Text == "len": // what it is the length of comes first
			constants = append(constants, "length")
		default:
			variables = append(variables, n.Text)
		}
		return len(variables) < most && !n.Is(ir.Func)
	})
	return append(variables, constants...)
}

// numbers lists the constant numbers in an expression, at every level.
func (x *extractor) numbers(of *ir.Node) []float64 {
	var all []float64
	for n := range of.All() {
		if value := x.values.Value(n); value.IsNumber() {
			all = append(all, value.Number)
		}
	}
	return all
}

// destination is the name that an expression's result goes by: a variable's, or the function's.
func (x *extractor) destination(n *ir.Node) []string {
	whole := phrase(n)
	for ; n != whole; n = n.Parent {
		if n.Parent.Is(ir.Assign) {
			return []string{n.Parent.Child(0).Last()}
		}
	}
	if whole.Parent.Is(ir.Return) {
		return []string{x.unit.Name, "result", "return", "output"}
	}
	return nil
}

// code is a node's text on one line, cut to fit in a report.
func (x *extractor) code(n *ir.Node) string {
	return words.Brief(x.unit.File.Slice(n.Span), 100)
}

// only unwraps a block that holds one statement.
func only(n *ir.Node) *ir.Node {
	for n.Is(ir.Other, "") && len(n.Children) == 1 {
		n = n.Children[0]
	}
	return n
}

// same reports whether two nodes name one variable.
func same(a, b *ir.Node) bool { return a.Path() != "" && a.Path() == b.Path() }

// isTrivial reports whether a number more likely means "none" or "first" than a chosen amount.
func isTrivial(number float64) bool { return number == 0 || number == 1 || number == -1 }
