// Package ir reduces Go, JavaScript and TypeScript to one small tree, so
// that facts, mutants and inputs are each found by one piece of code.
package ir

import (
	"iter"
	"slices"

	"fixloop/internal/source"
)

// Kind is the class of a Node.
type Kind uint8

// The kinds of node, with what their Text and Children hold.
const (
	Other  Kind = iota // anything else; Text is "[]" for an index
	Number             // Text is the literal
	String             // Text is the value
	Bool               // Text is "true" or "false"
	Null               // nil, null or undefined
	Name               // Text is the identifier
	Member             // Text is the property; the object
	Call               // the callee, then the arguments
	Binary             // Text is the operator, or "case"; the two operands
	Unary              // Text is the operator; the operand
	Assign             // Text is the operator or one of the roles below; the name and the value
	If                 // Text is "if", "?", "case", "default" or "catch"; the condition, then the branches
	Loop               // the parts of its head, and last its body
	Return             // the values
	Throw              // a throw, a panic, a rejection or a returned error; the error
	Func               // a function inside another
)

// The roles of an Assign that has no operator.
const (
	Declare  = "declare"  // a variable's first value
	Constant = "constant" // the value of a name that cannot change
	Default  = "default"  // the value of a parameter or field that is given none
	Pair     = "pair"     // a key and its value in a literal
)

// Node is one construct. Parentheses and type assertions have no node.
type Node struct {
	Kind Kind
	Text string
	source.Span
	Parent   *Node
	Children []*Node
}

// newNode adopts those children that are not nil.
func newNode(kind Kind, text string, span source.Span, children ...*Node) *Node {
	n := &Node{Kind: kind, Text: text, Span: span, Children: slices.DeleteFunc(children, func(c *Node) bool { return c == nil })}
	for _, child := range n.Children {
		child.Parent = n
	}
	return n
}

// Is reports whether the node is of the kind and, if any are given, has one of the texts. Nil is of no kind.
func (n *Node) Is(kind Kind, texts ...string) bool {
	return n != nil && n.Kind == kind && (len(texts) == 0 || slices.Contains(texts, n.Text))
}

// Child returns one child, or nil. A negative index counts from the end.
func (n *Node) Child(index int) *Node {
	if n == nil || index >= len(n.Children) || index < -len(n.Children) {
		return nil
	}
	return n.Children[(index+len(n.Children))%len(n.Children)]
}

// Walk visits the node and all below it, but for the children of nodes where visit returns false.
func (n *Node) Walk(visit func(*Node) bool) {
	if n != nil && visit(n) {
		for _, child := range n.Children {
			child.Walk(visit)
		}
	}
}

// All yields the node and all below it, parents first.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		more := true
		n.Walk(func(below *Node) bool {
			more = more && yield(below)
			return more
		})
	}
}

// Last is the last identifier of a name, member or call: "min" for Math.min(a, b).
func (n *Node) Last() string {
	switch {
	case n.Is(Name), n.Is(Member):
		return n.Text
	case n.Is(Call):
		return n.Child(0).Last()
	}
	return ""
}

// Path spells a chain of members, such as "Math.min", and is empty for anything else.
func (n *Node) Path() string {
	if n.Is(Name) {
		return n.Text
	}
	if n.Is(Member) {
		if object := n.Child(0).Path(); object != "" {
			return object + "." + n.Text
		}
	}
	return ""
}

// Orders reports whether the node compares two values by size.
func (n *Node) Orders() bool { return n.Is(Binary, "<", "<=", ">", ">=") }

// StepAcross is the step, 1 or -1, from the bound of a comparison to the number at which its outcome differs.
func (n *Node) StepAcross(bound *Node) float64 {
	if n.Orders() && n.Is(Binary, "<", ">=") == (bound == n.Child(1)) {
		return -1
	}
	return 1
}

// Equates reports whether the node tests two values for equality or for its lack.
func (n *Node) Equates() bool { return n.Is(Binary, "==", "===", "!=", "!==", "case") }

// Clamps reports whether the node takes the least or the greatest of some values.
func (n *Node) Clamps() bool {
	return n.Is(Call) && len(n.Children) > 2 &&
		slices.Contains([]string{"min", "max", "Math.min", "Math.max", "math.Min", "math.Max"}, n.Child(0).Path())
}

// Complexity counts the ways through the code, and weighs each branch by how deep it lies.
func (n *Node) Complexity() int { return 1 + n.branches(0) }

func (n *Node) branches(depth int) int {
	sum := 0
	switch {
	case n.Is(If), n.Is(Loop):
		sum = 1 + depth
		depth++
	case n.Is(Binary, "&&", "||", "??"), n.Clamps():
		sum = 1
	}
	for i, child := range n.Children {
		if n.Is(If) && i == 2 && child.Is(If) { // an else-if reads as a sibling
			sum += child.branches(depth - 1)
		} else {
			sum += child.branches(depth)
		}
	}
	return sum
}
