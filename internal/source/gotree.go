package source

import "go/ast"

// GoTree returns the syntax tree of a Go file, and nil for any other.
func (f *File) GoTree() *ast.File { return f.goFile }

// GoSpan returns the part of the file that a node of GoTree covers.
func (f *File) GoSpan(n ast.Node) Span { return f.goSpan(n) }
