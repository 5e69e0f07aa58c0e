// Package flow follows a step's locator back through a test suite's JavaScript to the literal that
// defines it, and finds what else that literal feeds. It does no I/O.
//
// It knows no types. Where it cannot tell which object a property belongs to, it takes every
// property of that name. Finding too much is the safe side: an edit must also match the value that
// the step ran with, and a further use only makes heal refuse.
package flow

import (
	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

// Program is the files of a test suite, indexed by the names that they declare and use.
type Program struct {
	files   []*source.File
	byPath  map[string]*source.File
	byRoot  map[*syntax.Node]*source.File
	modules Modules

	bindings    map[scopedName]*syntax.Node
	assignments map[string][]*syntax.Node // to a plain variable
	properties  map[string][]property
	calls       map[string][]*syntax.Node // `new` included
	subclasses  map[string][]*syntax.Node
	names       map[*syntax.Node]string // of functions and classes

	// guarded holds, once asked for, all that feeds a check or a step's data, and where.
	guarded map[*syntax.Node]use
}

type scopedName struct {
	scope *syntax.Node
	name  string
}

// property is a member of an object, a class or an enum, or an export of a module.
type property struct{ holder, value *syntax.Node }

var classKinds = []string{"class", "class_declaration", "abstract_class_declaration"}

// New indexes files of JavaScript, TypeScript and JSON.
func New(files []*source.File) *Program {
	p := &Program{
		files: files, byPath: map[string]*source.File{}, byRoot: map[*syntax.Node]*source.File{},
		bindings: map[scopedName]*syntax.Node{}, assignments: map[string][]*syntax.Node{}, properties: map[string][]property{},
		calls: map[string][]*syntax.Node{}, subclasses: map[string][]*syntax.Node{}, names: map[*syntax.Node]string{},
	}
	var paths []string
	for _, f := range files {
		p.byPath[f.Path] = f
		p.byRoot[f.Root] = f
		paths = append(paths, f.Path)
		for _, d := range f.Declarations() {
			p.names[d.Node] = d.Name
		}
		if IsJSON(f.Path) {
			p.define("default", f.Root, f.Root.Item(0).Item(0))
		}
		for n := range f.Root.All() {
			if n.Named {
				p.index(f, n)
			}
		}
	}
	p.modules = NewModules(paths)
	return p
}

func (p *Program) fileOf(n *syntax.Node) *source.File {
	for n.Parent != nil {
		n = n.Parent
	}
	return p.byRoot[n]
}

func (p *Program) code(n *syntax.Node) string {
	if n == nil {
		return ""
	}
	return p.fileOf(n).Code(n)
}

func (p *Program) define(name string, holder, value *syntax.Node) {
	if value != nil {
		p.properties[name] = append(p.properties[name], property{holder, value})
	}
}

func (p *Program) index(f *source.File, n *syntax.Node) {
	switch n.Kind {
	case "identifier", "type_identifier", "shorthand_property_identifier_pattern":
		p.indexBinding(f, n)
	case "call_expression":
		name := f.Code(source.CalledName(n))
		p.calls[name] = append(p.calls[name], n)
	case "new_expression":
		name := f.Code(n.Child("constructor"))
		p.calls[name] = append(p.calls[name], n)
	case "class_heritage":
		name := f.Code(superclass(n.Parent))
		p.subclasses[name] = append(p.subclasses[name], n.Parent)
	case "assignment_expression", "augmented_assignment_expression":
		p.indexAssignment(f, n)
	case "pair":
		if !isLocatorOptions(f, n.Parent) {
			p.define(f.Key(n.Child("key")), n.Parent, n.Child("value"))
		}
	case "shorthand_property_identifier":
		if !isLocatorOptions(f, n.Parent) {
			p.define(f.Code(n), n.Parent, n)
		}
	case "method_definition":
		p.define(f.Key(n.Child("name")), holderAround(n), n)
	case "field_definition":
		p.define(f.Key(n.Child("property")), holderAround(n), n.Child("value"))
	case "public_field_definition", "enum_assignment":
		p.define(f.Key(n.Child("name")), holderAround(n), n.Child("value"))
	case "accessibility_modifier": // as in constructor(private selector: string)
		p.define(f.Code(n.Parent.Child("pattern")), holderAround(n), n.Parent.Child("pattern"))
	case "export_specifier":
		p.define(f.Code(n.Item(-1)), f.Root, n.Child("name"))
	case "export_statement":
		if len(n.Children) > 2 && n.Children[1].Is("default", "=") {
			p.define("default", f.Root, n.Item(0))
		}
	}
}

func (p *Program) indexAssignment(f *source.File, n *syntax.Node) {
	left, value := n.Child("left"), n.Child("right")
	name := f.Code(left.Child("property"))
	switch object := f.Code(left.Child("object")); {
	case left.Is("identifier"):
		p.assignments[f.Code(left)] = append(p.assignments[f.Code(left)], n)
	case !left.Is("member_expression"):
	case object == "module" && name == "exports":
		p.define("default", f.Root, value)
	case object == "exports" || object == "module.exports":
		p.define(name, f.Root, value)
	case object == "this":
		p.define(name, thisOf(n), value)
	default:
		p.define(name, nil, value)
	}
}

// indexBinding notes a name if this is where it is declared.
func (p *Program) indexBinding(f *source.File, name *syntax.Node) {
	n := name
	for n.Parent.Is("object_pattern", "array_pattern", "rest_pattern") || n.Field == "pattern" ||
		n.Parent.Is("pair_pattern") && n.Field == "value" ||
		n.Parent.Is("assignment_pattern", "object_assignment_pattern") && n.Field == "left" {
		n = n.Parent
	}
	var scope *syntax.Node
	switch declaration := n.Parent; {
	case declaration.Is("formal_parameters"):
		scope = declaration.Parent
	case n.Field == "parameter", declaration.Is("for_in_statement") && n.Field == "left":
		scope = declaration
	case declaration.Is("import_clause", "namespace_import"), declaration.Is("import_specifier") && n == declaration.Item(-1):
		scope = f.Root
	case n.Field == "name" && declaration.Is("variable_declarator", "function_declaration",
		"class_declaration", "abstract_class_declaration", "enum_declaration"):
		scope = declaration.Ancestor("statement_block", "for_statement", "program")
		if scope == f.Root && declaration.Ancestor("export_statement") != nil {
			p.define(f.Code(name), f.Root, name)
		}
	default:
		return
	}
	p.bindings[scopedName{scope, f.Code(name)}] = name
}

// binding returns the name in the declaration that a variable refers to, or nil.
func (p *Program) binding(variable *syntax.Node) *syntax.Node {
	name := p.code(variable)
	for scope := variable.Parent; scope != nil; scope = scope.Parent {
		if declared := p.bindings[scopedName{scope, name}]; declared != nil {
			return declared
		}
	}
	return nil
}

func holderAround(n *syntax.Node) *syntax.Node {
	return n.Ancestor(append([]string{"object", "enum_declaration"}, classKinds...)...)
}

// thisOf returns the class or object that `this` means at a node, or nil.
func thisOf(n *syntax.Node) *syntax.Node {
	member := n.Ancestor("method_definition", "function_expression", "function_declaration", "field_definition", "public_field_definition")
	if member == nil {
		return nil
	}
	return holderAround(member)
}

// superclass returns the expression after a class's `extends`, or nil.
func superclass(class *syntax.Node) *syntax.Node {
	for _, part := range class.Children {
		if part.Is("class_heritage") {
			if clause := part.Item(0); clause.Is("extends_clause") {
				return clause.Item(0)
			}
			return part.Item(0)
		}
	}
	return nil
}
