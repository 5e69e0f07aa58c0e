// Package source finds things in source files by their syntax: functions, tests, and the tokens that
// a formatter leaves alone. It reads no file and writes none; package edit does the writing.
package source

import (
	"go/ast"
	"go/parser"
	"go/token"

	"fixloop/internal/source/syntax"
)

// File is a parsed file.
type File struct {
	Path     string
	Text     []byte
	Language syntax.Language
	// Root is the syntax tree. It is nil for Go.
	Root *syntax.Node

	lines    syntax.Lines
	goFile   *ast.File
	goErrors error
}

// Span is a part of a file: the bytes from Start up to End, on the lines from Line to EndLine.
type Span struct {
	Start, End    int
	Line, EndLine int
}

// SpanOf returns the part of its file that a node covers.
func SpanOf(n *syntax.Node) Span { return Span{n.Start, n.End, n.Line, n.EndLine} }

// Parse parses a text in the language that its path tells. Syntax errors do not fail it: see Errors.
// It fails with syntax.ErrUnsupported, syntax.ErrUnavailable or syntax.ErrTooLarge.
func Parse(path string, text []byte) (*File, error) {
	return ParseAs(syntax.LanguageOf(path), path, text)
}

// ParseAs is Parse for a given language.
func ParseAs(language syntax.Language, path string, text []byte) (*File, error) {
	f := &File{Path: path, Text: text, Language: language}
	var err error
	switch {
	case f.Language == "":
		err = syntax.ErrUnsupported
	case len(text) > syntax.MaxBytes:
		err = syntax.ErrTooLarge
	case f.Language == syntax.Go:
		f.goFile, f.goErrors = parser.ParseFile(token.NewFileSet(), path, text, parser.SkipObjectResolution|parser.ParseComments)
	default:
		f.Root, err = syntax.Parse(f.Language, text)
	}
	if err != nil {
		return nil, err
	}
	f.lines = syntax.NewLines(text)
	return f, nil
}

// Whole returns the span of the entire file.
func (f *File) Whole() Span { return f.Span(0, len(f.Text)) }

// Span returns the span between two byte offsets.
func (f *File) Span(start, end int) Span {
	return Span{start, end, f.lines.Of(start), f.lines.Of(max(start, end-1))}
}

// Code returns the text of a node.
func (f *File) Code(n *syntax.Node) string { return n.Text(f.Text) }

// goOffset turns a position into a byte offset. The parser may put the end of broken code past the file's.
func (f *File) goOffset(position token.Pos) int {
	return min(max(int(position-f.goFile.FileStart), 0), len(f.Text))
}

func (f *File) goSpan(n ast.Node) Span {
	start := f.goOffset(n.Pos())
	return f.Span(start, max(start, f.goOffset(n.End())))
}
