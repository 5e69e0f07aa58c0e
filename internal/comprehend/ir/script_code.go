package ir

import (
	"cmp"
	"strings"

	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

// lowerClass leaves the methods out, as they are units of their own.
func (f *File) lowerClass(class *syntax.Node) *Node {
	var parts []*Node
	for _, part := range class.Items() {
		if part.Is("class_heritage") {
			parts = append(parts, f.lower(part))
		}
	}
	for _, member := range class.Child("body").Items() {
		isMethod := source.IsFunction(member) || source.IsFunction(member.Child("value"))
		if !isMethod || f.Code(member.Child("name")) == "constructor" {
			parts = append(parts, f.lower(member))
		}
	}
	return newNode(Other, "", source.SpanOf(class), parts...)
}

func (f *File) lowerFunction(n *syntax.Node) []*Node {
	body := f.lower(n.Child("body"))
	if body != nil && !n.Child("body").Is("statement_block") {
		body = newNode(Return, "", body.Span, body)
	}
	return []*Node{f.lower(cmp.Or(n.Child("parameters"), n.Child("parameter"))), f.lower(n.Child("return_type")), body}
}

func (f *File) lowerAll(from []*syntax.Node) []*Node {
	nodes := make([]*Node, len(from))
	for i, n := range from {
		nodes[i] = f.lower(n)
	}
	return nodes
}

func (f *File) lower(n *syntax.Node) *Node {
	if n == nil {
		return nil
	}
	span := source.SpanOf(n)
	field := func(name string) *Node { return f.lower(n.Child(name)) }
	switch n.Kind {
	case "parenthesized_expression", "expression_statement", "as_expression", "satisfies_expression",
		"non_null_expression", "await_expression", "else_clause", "type_annotation":
		if inner := f.lower(n.Item(0)); inner != nil {
			return inner
		}
	case "number":
		return newNode(Number, f.Code(n), span)
	case "string", "template_string":
		if value, plain := f.String(n); plain {
			return newNode(String, value, span)
		}
	case "string_fragment":
		return newNode(String, f.Code(n), span)
	case "true", "false":
		return newNode(Bool, n.Kind, span)
	case "null", "undefined":
		return newNode(Null, n.Kind, span)
	case "identifier", "type_identifier", "this", "super", "import", "meta_property", "property_identifier",
		"private_property_identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern":
		return newNode(Name, f.Code(n), span)
	case "literal_type", "predefined_type":
		return newNode(Other, "", span)
	case "regex":
		return newNode(Other, "", span, newNode(String, f.Code(n), span))
	case "member_expression":
		return newNode(Member, f.Code(n.Child("property")), span, field("object"))
	case "subscript_expression":
		return newNode(Other, "[]", span, field("object"), field("index"))
	case "call_expression", "new_expression":
		call := newNode(Call, "", span, append([]*Node{f.lower(n.Item(0))}, f.lowerAll(n.Child("arguments").Items())...)...)
		if call.Child(0).Path() == "Promise.reject" {
			return newNode(Throw, "", span, call.Child(1))
		}
		return call
	case "binary_expression":
		return newNode(Binary, f.Code(n.Child("operator")), span, field("left"), field("right"))
	case "unary_expression":
		return newNode(Unary, f.Code(n.Child("operator")), span, field("argument"))
	}
	if binding := f.lowerBinding(n); binding != nil {
		return binding
	}
	return f.lowerControl(n)
}

func (f *File) lowerBinding(n *syntax.Node) *Node {
	name := cmp.Or(n.Child("left"), n.Child("pattern"), n.Child("key"), n.Child("name"), n.Child("property"))
	value := cmp.Or(n.Child("right"), n.Child("value"))
	role := ""
	switch n.Kind {
	case "assignment_expression":
		role = "="
	case "augmented_assignment_expression":
		role = f.Code(n.Child("operator"))
	case "assignment_pattern", "object_assignment_pattern", "required_parameter", "optional_parameter":
		role = Default
	case "pair":
		role = Pair
	case "enum_assignment":
		role = Constant
	case "variable_declarator":
		role = Declare
		if hasKeyword(n.Parent, "const") {
			role = Constant
		}
	case "public_field_definition", "field_definition":
		role = Default
		if hasKeyword(n, "readonly") || hasKeyword(n, "static") && f.Code(name) == strings.ToUpper(f.Code(name)) {
			role = Constant
		}
	}
	if role == "" || name == nil || value == nil {
		return nil
	}
	return newNode(Assign, role, source.SpanOf(n), f.lower(name), f.lower(value), f.lower(n.Child("type")))
}

func (f *File) lowerControl(n *syntax.Node) *Node {
	span := source.SpanOf(n)
	switch n.Kind {
	case "if_statement":
		return newNode(If, "if", span, f.lowerAll(n.Items())...)
	case "ternary_expression":
		return newNode(If, "?", span, f.lowerAll(n.Items())...)
	case "catch_clause":
		return newNode(If, "catch", span, newNode(Other, "", span, f.lower(n.Child("parameter"))), f.lower(n.Child("body")))
	case "switch_statement":
		return newNode(Other, "", span, f.lowerCases(n)...)
	case "for_statement", "for_in_statement", "while_statement":
		return newNode(Loop, "", span, f.lowerAll(n.Items())...)
	case "do_statement":
		return newNode(Loop, "", span, f.lower(n.Child("condition")), f.lower(n.Child("body")))
	case "return_statement":
		return newNode(Return, "", span, f.lower(n.Item(0)))
	case "throw_statement":
		return newNode(Throw, "", span, f.lower(n.Item(0)))
	}
	if source.IsFunction(n) {
		return newNode(Func, f.Code(n.Child("name")), span, f.lowerFunction(n)...)
	}
	return newNode(Other, "", span, f.lowerAll(n.Items())...)
}

func (f *File) lowerCases(n *syntax.Node) []*Node {
	var branches []*Node
	for _, clause := range n.Child("body").Items() {
		var tests []*Node
		body := f.lowerAll(clause.Items())
		subject := f.lower(n.Child("value"))
		if clause.Child("value") != nil && len(body) > 0 {
			tests = []*Node{newNode(Binary, "case", body[0].Span, subject, body[0])}
			body = body[1:]
		}
		branches = append(branches, newCase(source.SpanOf(clause), subject, tests, body))
	}
	return branches
}
