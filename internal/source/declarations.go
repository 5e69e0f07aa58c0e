package source

import (
	"cmp"
	"go/ast"

	"fixloop/internal/source/syntax"
)

// Kind is the class of a Declaration.
type Kind string

// The kinds of declaration.
const (
	Function Kind = "function"
	Method   Kind = "method"
	// Class also stands for an interface, a trait, an enum and a Go type.
	Class Kind = "class"
	Test  Kind = "test"
)

// Declaration is a named piece of code. Its span holds its decorators and attributes, but no comment above it.
type Declaration struct {
	Kind Kind
	Name string
	// Owner is a method's class, receiver or object, where that has a name.
	Owner string
	Span
	// HeadingLine is the line that has the name, below any decorators and attributes.
	HeadingLine int
	// Node declares it: the function itself, where that is assigned to a name. It is nil for Go.
	Node *syntax.Node
	// Go is an *ast.FuncDecl or an *ast.TypeSpec. It is nil for other languages.
	Go ast.Node
}

// FullName is the name, after the owner and a dot if there is one.
func (d Declaration) FullName() string {
	if d.Owner == "" {
		return d.Name
	}
	return d.Owner + "." + d.Name
}

// Declarations lists the named functions, methods and classes in source order, nested ones included.
func (f *File) Declarations() []Declaration {
	if f.Language == syntax.Go {
		return f.goDeclarations()
	}
	var all []Declaration
	for n := range f.Root.All() {
		if d, ok := f.declaration(n); ok {
			all = append(all, d)
		}
	}
	return all
}

func (f *File) declaration(n *syntax.Node) (Declaration, bool) {
	var kind Kind
	switch {
	case !n.Named:
		return Declaration{}, false
	case isClass(n):
		kind = Class
	case IsFunction(n):
		kind = Function
	default:
		return Declaration{}, false
	}
	name, whole := f.nameOf(n)
	d := Declaration{Kind: kind, Name: name, Span: SpanOf(whole), HeadingLine: cmp.Or(n.Child("name"), whole).Line, Node: n}
	if kind == Function {
		if holder := holderOf(whole); holder != nil {
			d.Kind = Method
			d.Owner, _ = f.nameOf(holder)
		}
	}
	return d, name != ""
}

// IsFunction reports whether a node is a function of any form, named or not.
func IsFunction(n *syntax.Node) bool {
	return n.Is("function_declaration", "generator_function_declaration", "function_expression", "generator_function",
		"arrow_function", "method_definition", "function_definition", "method_declaration", "anonymous_function", "lambda") && n.Named
}

func isClass(n *syntax.Node) bool {
	return n.Is("class_declaration", "abstract_class_declaration", "class", "class_definition",
		"interface_declaration", "trait_declaration", "enum_declaration", "anonymous_class")
}

// nameOf returns the name that a function, class or object declares or is bound to, and the node
// that holds both it and the name.
func (f *File) nameOf(n *syntax.Node) (string, *syntax.Node) {
	binding := n.Parent
	switch {
	case binding.Is("decorated_definition"):
		return f.Code(n.Child("name")), binding
	case n.Field == "value" && binding.Is("variable_declarator", "public_field_definition"):
		return f.Key(binding.Child("name")), binding
	case n.Field == "value" && binding.Is("pair"):
		return f.Key(binding.Child("key")), binding
	case n.Field == "value" && binding.Is("field_definition"):
		return f.Key(binding.Child("property")), binding
	case n.Child("name") != nil:
		return f.Key(n.Child("name")), n
	case n.Field == "right" && binding.Is("assignment_expression", "assignment"):
		left := binding.Child("left")
		if property := left.Child("property"); property != nil && f.Code(left) != "module.exports" {
			left = property
		}
		return f.Code(left), binding
	case n.Field == "value" && binding.Is("export_statement"):
		return "default", n
	}
	return "", n
}

// holderOf returns the class or object literal of which a declaration is a member, or nil.
func holderOf(member *syntax.Node) *syntax.Node {
	body := member.Parent
	switch {
	case body.Is("object"):
		return body
	case body != nil && body.Field == "body" && isClass(body.Parent):
		return body.Parent
	}
	return nil
}

func (f *File) goDeclarations() []Declaration {
	var all []Declaration
	for _, declaration := range f.goFile.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			found := Declaration{Kind: Function, Name: d.Name.Name, Span: f.goSpan(d), Go: d}
			if d.Recv != nil && len(d.Recv.List) > 0 {
				found.Kind = Method
				found.Owner = firstIdentifier(d.Recv.List[0].Type)
			}
			all = append(all, found)
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if t, ok := spec.(*ast.TypeSpec); ok {
					span := f.goSpan(t)
					if !d.Lparen.IsValid() {
						span = f.goSpan(d)
					}
					all = append(all, Declaration{Kind: Class, Name: t.Name.Name, Span: span, Go: t})
				}
			}
		}
	}
	for i := range all {
		all[i].HeadingLine = all[i].Line
	}
	return all
}

func firstIdentifier(expression ast.Expr) string {
	for n := range ast.Preorder(expression) {
		if identifier, ok := n.(*ast.Ident); ok {
			return identifier.Name
		}
	}
	return ""
}
