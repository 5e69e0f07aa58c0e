package facts

import (
	"slices"
	"strings"

	"fixloop/internal/comprehend/ir"
	"fixloop/internal/comprehend/words"
)

// errors also takes an early return as an optional fact, since readers often count those as errors.
func (x *extractor) errors(n *ir.Node) {
	if !n.Is(ir.Throw) && !n.Is(ir.Return) {
		return
	}
	guard, arm := guardOf(n)
	if guard == nil && n.Is(ir.Return) {
		return
	}
	cause := n.Child(-1)
	fact := Fact{Kind: Error, Message: x.message(cause), Also: x.numbers(n)}
	if guard == nil {
		fact.Condition = "it gets to " + x.code(n)
		fact.Names = x.names(x.unit.Node)
		fact.Optional = fact.Message == "" && !cause.Is(ir.Name) || isPassedOn(cause)
	} else {
		x.describeGuard(&fact, guard, arm)
	}
	fact.Also = append(fact.Also, words.Numbers(fact.Message)...)
	fact.Names = append(fact.Names, x.names(cause)...)
	fact.Optional = fact.Optional || n.Is(ir.Return)
	x.add(n, fact)
}

func (x *extractor) describeGuard(fact *Fact, guard, arm *ir.Node) {
	condition := guard.Child(0)
	fact.Condition = x.code(condition)
	switch {
	case guard.Text == "default":
		fact.Condition = "no case matches " + strings.Join(x.names(condition), " ")
	case arm != guard.Child(1):
		fact.Condition = "not (" + fact.Condition + ")"
	}
	for n := range condition.All() {
		if value := x.values.Value(n); n.Parent.Orders() && value.IsNumber() && !isTrivial(value.Number) && !fact.Value.Known() {
			fact.Value = value
			fact.Bound = n.Last()
		}
	}
	for outer := guard; outer != nil; outer, _ = guardOf(outer) {
		fact.Names = append(fact.Names, x.names(outer.Child(0))...)
		fact.Also = append(fact.Also, x.numbers(outer.Child(0))...)
	}
	// The condition often tests what the statement before it found, as in `if err != nil` and `if !ok`.
	if at := slices.Index(guard.Parent.Children, guard); at > 0 && !guard.Parent.Child(at-1).Is(ir.If) {
		fact.Names = append(fact.Names, x.names(guard.Parent.Child(at-1))...)
	}
	fact.Optional = guard.Text == "catch" || condition.Is(ir.Binary, "!=") && isPassedOn(condition.Child(0))
}

// guardOf returns the nearest If of which a node is in a branch, and that branch.
func guardOf(n *ir.Node) (guard, arm *ir.Node) {
	for ; n.Parent != nil; n = n.Parent {
		if n.Parent.Is(ir.If) && n.Parent.Child(0) != n {
			return n.Parent, n
		}
	}
	return nil, nil
}

// isPassedOn reports whether an error comes from other code, whose conditions these are not.
func isPassedOn(cause *ir.Node) bool {
	return cause.Is(ir.Name, "e", "error") || cause.Is(ir.Name) && strings.HasSuffix(strings.ToLower(cause.Text), "err")
}

func (x *extractor) message(cause *ir.Node) string {
	var parts []string
	for n := range cause.All() {
		if value := x.values.Value(n); value.Kind == ir.String {
			parts = append(parts, value.Text)
		}
	}
	return strings.Join(parts, " ")
}
