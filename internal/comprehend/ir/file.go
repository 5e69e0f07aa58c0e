package ir

import (
	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

// File is the outline of a source file.
type File struct {
	*source.File
	// Package is a Go file's package name.
	Package string
	// Units holds what is declared outside any named function, in source order.
	Units []*Unit
	// Imports holds each imported thing by the name that it has here.
	Imports map[string]Import
	// Exports holds the names that a script exports as they are.
	Exports map[string]bool
	// Module says that a script uses import or export.
	Module bool
}

// Import is a Go package, or something that a script takes from a module.
type Import struct {
	From string
	// Name is what the module calls it. It is empty for the module as a whole.
	Name string
}

// The kinds of Unit beyond those of package source.
const (
	Variable source.Kind = "variable"
	// TypeAlias is a TypeScript interface, type or enum.
	TypeAlias source.Kind = "type"
)

// Unit is a function, method, class, type or variable.
type Unit struct {
	Kind        source.Kind
	Name, Owner string
	File        *File
	source.Span
	// Shown is Span with the comment above it, and a keyword such as export or const.
	Shown source.Span
	// Node is its code. That of a class holds its fields and constructor, and no method.
	Node *Node

	// Params are a function's, or those of a class's constructor.
	Params []Field
	// Results are a Go function's, and ResultList is their text.
	Results    []Type
	ResultList string
	// Body has braces, unless it is the expression of an arrow function.
	Body source.Span
	// Type is what a Go or TypeScript type stands for.
	Type Type

	// Global says that code at the end of the file can call it, or its owner, by name.
	Global bool
	// Static says that a method is called on its owner, and not on an instance.
	Static bool
	// Plain says that a function is not generic, an accessor, a generator or #private.
	Plain bool
}

// FullName is the name, after the owner and a dot if there is one.
func (u *Unit) FullName() string { return source.Declaration{Name: u.Name, Owner: u.Owner}.FullName() }

// Shape is the class of a Type.
type Shape uint8

// The shapes of a type.
const (
	Unknown Shape = iota
	Integer
	Float
	Text
	Truth
	Choice  // one of Choices, each a literal
	List    // of Elem
	Table   // from strings to Elem
	Pointer // to Elem
	Record  // of Fields
	Named   // whatever Spelling is declared as
)

// Type is a declared type. That of an untyped parameter is the zero value.
type Type struct {
	Shape    Shape
	Spelling string
	Elem     *Type
	Fields   []Field
	Choices  []string
}

// Field is a parameter, or a field of a Record.
type Field struct {
	Name     string
	Type     Type
	Optional bool
	// Spread marks a last parameter that takes any number of arguments.
	Spread bool
}

// Parse outlines a Go, JavaScript or TypeScript file.
func Parse(path string, text []byte) (*File, error) {
	parsed, err := source.Parse(path, text)
	if err != nil {
		return nil, err
	}
	f := &File{File: parsed, Imports: map[string]Import{}, Exports: map[string]bool{}}
	switch {
	case f.IsGo():
		f.readGo()
	case f.Language.IsScript():
		f.readScript()
	default:
		return nil, syntax.ErrUnsupported
	}
	return f, nil
}

// IsGo tells a Go file from a script.
func (f *File) IsGo() bool { return f.Language == syntax.Go }

// Slice returns the text of a span.
func (f *File) Slice(span source.Span) string { return string(f.Text[span.Start:span.End]) }
