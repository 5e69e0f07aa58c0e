// Package syntax parses JavaScript, TypeScript, TSX, PHP and Python into trees of plain Go values.
// It is the only package that needs cgo. Kinds and field names are those of the tree-sitter grammars.
package syntax

import (
	"iter"
	"slices"
)

// Node is one construct or token of a file.
type Node struct {
	// Kind is the grammar's name, such as "call_expression", or the text of a keyword or a sign.
	Kind string
	// Field is the node's role in its parent, such as "arguments". Many nodes have none.
	Field string
	// Start and End are byte offsets; End is just past the last byte.
	Start, End int
	// Line and EndLine hold the first and the last byte, counted from 1.
	Line, EndLine int
	// Named is false for keywords and signs.
	Named bool
	// Broken marks text that did not parse, and a token that the parser had to make up.
	Broken bool

	Parent   *Node
	Children []*Node
}

// Is reports whether the node is of one of the kinds. A nil node is of none.
func (n *Node) Is(kinds ...string) bool {
	return n != nil && slices.Contains(kinds, n.Kind)
}

// Child returns the first child in the field, or nil. It may be called on nil, so calls chain.
func (n *Node) Child(field string) *Node {
	if n == nil {
		return nil
	}
	for _, child := range n.Children {
		if child.Field == field {
			return child
		}
	}
	return nil
}

// Items returns the children that are neither keywords, signs nor comments: the arguments of an
// argument list, or the statements of a block.
func (n *Node) Items() []*Node {
	if n == nil {
		return nil
	}
	var items []*Node
	for _, child := range n.Children {
		if child.Named && !child.IsComment() {
			items = append(items, child)
		}
	}
	return items
}

// Item returns one of Items, or nil. A negative index counts from the end.
func (n *Node) Item(index int) *Node {
	items := n.Items()
	if index < 0 {
		index += len(items)
	}
	if index < 0 || index >= len(items) {
		return nil
	}
	return items[index]
}

// IsComment reports whether the node is a comment.
func (n *Node) IsComment() bool { return n.Is("comment", "html_comment") }

// Text returns the node's part of the file that it was parsed from, and "" for nil.
func (n *Node) Text(file []byte) string {
	if n == nil {
		return ""
	}
	return string(file[n.Start:n.End])
}

// Ancestor returns the nearest node above this one that is of one of the kinds, or nil.
func (n *Node) Ancestor(kinds ...string) *Node {
	for above := n.Parent; above != nil; above = above.Parent {
		if above.Is(kinds...) {
			return above
		}
	}
	return nil
}

// Contains reports whether the other node lies within this one's bytes.
func (n *Node) Contains(other *Node) bool {
	return n != nil && other != nil && n.Start <= other.Start && other.End <= n.End
}

// At returns the innermost node that holds the byte.
func (n *Node) At(offset int) *Node {
	for _, child := range n.Children {
		if child.Start <= offset && offset < child.End {
			return child.At(offset)
		}
	}
	return n
}

// All yields the node and all below it, in source order, parents first.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n != nil {
			n.all(yield)
		}
	}
}

func (n *Node) all(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.all(yield) {
			return false
		}
	}
	return true
}

// Walk visits the node and all below it, but for the children of nodes where visit returns false.
func (n *Node) Walk(visit func(*Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	for _, child := range n.Children {
		child.Walk(visit)
	}
}
