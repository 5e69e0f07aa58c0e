package ir

import "fixloop/internal/source/syntax"

func (f *File) scriptParams(function *syntax.Node) []Field {
	if single := function.Child("parameter"); single != nil {
		return []Field{{Name: f.Code(single)}}
	}
	var params []Field
	for _, n := range function.Child("parameters").Items() {
		if param := f.scriptParam(n); param.Name != "this" {
			params = append(params, param)
		}
	}
	return params
}

func (f *File) scriptParam(n *syntax.Node) Field {
	var param Field
	switch n.Kind {
	case "required_parameter", "optional_parameter":
		param = f.scriptParam(n.Child("pattern"))
		param.Optional = n.Is("optional_parameter") || n.Child("value") != nil
		if annotation := n.Child("type"); annotation != nil {
			param.Type = f.scriptType(annotation)
		}
	case "assignment_pattern", "object_assignment_pattern":
		param = f.scriptParam(n.Child("left"))
		param.Optional = true
	case "rest_pattern":
		param.Name = f.Code(n.Item(0))
		param.Spread = true
	case "pair_pattern":
		param.Name = f.Key(n.Child("key"))
	case "object_pattern":
		param.Type.Shape = Record
		for _, property := range n.Items() {
			param.Type.Fields = append(param.Type.Fields, f.scriptParam(property))
		}
	default:
		param.Name = f.Code(n)
	}
	return param
}

func (f *File) declaredType(declaration *syntax.Node) Type {
	if declaration.Is("type_alias_declaration") {
		return f.scriptType(declaration.Child("value"))
	}
	if declaration.Is("interface_declaration") && !declaration.Item(-2).Is("extends_type_clause") {
		return f.scriptType(declaration.Child("body"))
	}
	return Type{Spelling: f.Code(declaration.Child("name"))}
}

var scriptShapes = map[string]Shape{"number": Float, "string": Text, "boolean": Truth}

func (f *File) scriptType(n *syntax.Node) Type {
	t := Type{Spelling: f.Code(n)}
	switch {
	case n.Is("type_annotation", "parenthesized_type", "readonly_type"):
		return f.scriptType(n.Item(0))
	case n.Is("predefined_type"):
		t.Shape = scriptShapes[t.Spelling]
	case n.Is("type_identifier"):
		t.Shape = Named
	case n.Is("literal_type"):
		t.Shape = Choice
		t.Choices = []string{t.Spelling}
	case n.Is("array_type"):
		t.Shape = List
		t.Elem = new(f.scriptType(n.Item(0)))
	case n.Is("generic_type"):
		return f.genericType(t, f.Code(n.Child("name")), n.Child("type_arguments"))
	case n.Is("union_type"):
		return union(f.scriptType(n.Item(0)), f.scriptType(n.Item(-1)))
	case n.Is("object_type", "interface_body"):
		t.Shape = Record
		for _, member := range n.Items() {
			field := Field{Name: f.Key(member.Child("name")), Type: Type{Spelling: f.Code(member)}, Optional: hasKeyword(member, "?")}
			if member.Is("property_signature") {
				field.Type = f.scriptType(member.Child("type"))
			}
			t.Fields = append(t.Fields, field)
		}
	}
	return t
}

func (f *File) genericType(t Type, name string, arguments *syntax.Node) Type {
	last := f.scriptType(arguments.Item(-1))
	switch name {
	case "Array", "ReadonlyArray":
		t.Shape, t.Elem = List, &last
	case "Record":
		if f.Code(arguments.Item(0)) == "string" {
			t.Shape, t.Elem = Table, &last
		}
	case "Partial", "Readonly", "Required":
		return last
	}
	return t
}

// union keeps all of a union of literals, and of any other the first member that is no literal.
func union(left, right Type) Type {
	switch {
	case left.Shape != Choice:
		return left
	case right.Shape != Choice:
		return right
	case left.Spelling != right.Spelling: // a leading bar makes a union of one
		left.Choices = append(left.Choices, right.Choices...)
	}
	return left
}
