//go:build cgo

package syntax

import (
	"bytes"
	"errors"
	"sync"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
	javascript "github.com/tree-sitter/tree-sitter-javascript/bindings/go"
	php "github.com/tree-sitter/tree-sitter-php/bindings/go"
	python "github.com/tree-sitter/tree-sitter-python/bindings/go"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"
)

// Available reports whether this binary holds the grammars.
const Available = true

// grammar keeps a language's names on the Go side, so that nodes share their strings.
type grammar struct {
	language *sitter.Language
	kinds    []string
	named    []bool
	fields   []string
}

var grammars = map[Language]func() *grammar{
	JavaScript: load(javascript.Language),
	TypeScript: load(typescript.LanguageTypescript),
	TSX:        load(typescript.LanguageTSX),
	PHP:        load(php.LanguagePHP),
	Python:     load(python.Language),
}

func load(tables func() unsafe.Pointer) func() *grammar {
	return sync.OnceValue(func() *grammar {
		g := &grammar{language: sitter.NewLanguage(tables()), fields: []string{""}}
		for id := range uint16(g.language.NodeKindCount()) {
			g.kinds = append(g.kinds, g.language.NodeKindForId(id))
			g.named = append(g.named, g.language.NodeKindIsNamed(id))
		}
		for id := range uint16(g.language.FieldCount()) {
			g.fields = append(g.fields, g.language.FieldNameForId(id+1))
		}
		return g
	})
}

// Parse returns the tree of a file. Text with syntax errors still has a tree, with Broken nodes in
// it, and so has some valid code that is newer than the grammars. It is safe for concurrent use.
func Parse(language Language, text []byte) (*Node, error) {
	loaded, known := grammars[language]
	if !known {
		return nil, ErrUnsupported
	}
	if len(text) > MaxBytes {
		return nil, ErrTooLarge
	}
	g := loaded()
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(g.language); err != nil {
		return nil, err
	}
	parsed := text
	if language == Python {
		parsed = joinComments(text)
	}
	// The binding copies and keeps each piece that it is handed, and asks again when it backtracks.
	const piece = 4096
	tree := parser.ParseWithOptions(func(offset int, _ sitter.Point) []byte {
		return parsed[min(offset, len(text)):min(offset+piece, len(text))]
	}, nil, nil)
	if tree == nil {
		return nil, errors.New("the parser gave up")
	}
	defer tree.Close()

	root := tree.RootNode()
	cursor := root.Walk()
	defer cursor.Close()
	count := root.DescendantCount()
	c := copier{grammar: g, cursor: cursor, lines: NewLines(text), nodes: make([]Node, 0, count), links: make([]*Node, 0, count)}
	return c.copy(nil, 0, true)
}

// joinComments makes one line of each run of comments that are indented alike, and moves no byte.
// At each comment Python's grammar looks past all that follow, which takes a second for 2,000.
func joinComments(text []byte) []byte {
	joined := make([]byte, 0, len(text))
	var previous []byte
	for line := range bytes.Lines(text) {
		indent := len(line) - len(bytes.TrimLeft(line, " \t"))
		opening := line[:min(indent+1, len(line))]
		if bytes.HasSuffix(opening, []byte("#")) && bytes.Equal(opening, previous) {
			joined[len(joined)-1] = ' '
		}
		joined = append(joined, line...)
		previous = opening
	}
	return joined
}

// copier turns the parser's tree into Nodes, which it takes from two blocks of memory.
type copier struct {
	*grammar
	cursor  *sitter.TreeCursor
	lines   Lines
	nodes   []Node
	links   []*Node
	pending []*Node // the children so far of each node that is being copied
}

// copy takes the node at the cursor. Only a suspect, whose parent holds an error, can hold one.
func (c *copier) copy(parent *Node, depth int, suspect bool) (*Node, error) {
	if depth > MaxDepth {
		return nil, ErrTooLarge
	}
	from := c.cursor.Node()
	c.nodes = append(c.nodes, Node{Parent: parent, Field: c.fields[c.cursor.FieldId()], Start: int(from.StartByte()), End: int(from.EndByte())})
	node := &c.nodes[len(c.nodes)-1]
	node.Line, node.EndLine = c.lines.Of(node.Start), c.lines.Of(max(node.Start, node.End-1))
	if id := int(from.KindId()); id < len(c.kinds) {
		node.Kind, node.Named = c.kinds[id], c.named[id]
	} else {
		node.Kind, node.Named = "ERROR", true
	}
	faulty := suspect && from.HasError()
	node.Broken = faulty || node.Kind == "ERROR"
	if !c.cursor.GotoFirstChild() {
		return node, nil
	}
	first := len(c.pending)
	for more := true; more; more = c.cursor.GotoNextSibling() {
		// The fault is the child's, if one has it. A made-up token may be hidden, and then none does.
		if faulty && node.Kind != "ERROR" && c.cursor.Node().HasError() {
			node.Broken = false
		}
		child, err := c.copy(node, depth+1, faulty)
		if err != nil {
			return nil, err
		}
		c.pending = append(c.pending, child)
	}
	c.cursor.GotoParent()
	start := len(c.links)
	c.links = append(c.links, c.pending[first:]...)
	c.pending = c.pending[:first]
	node.Children = c.links[start:len(c.links):len(c.links)]
	return node, nil
}
