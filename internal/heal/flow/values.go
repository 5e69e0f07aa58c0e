package flow

import (
	"slices"
	"strconv"

	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

type nodes = []*syntax.Node

// tracer works out which expressions a value can come from.
type tracer struct {
	*Program
	// callers picks, among the calls of a function, those that its parameters come from.
	callers func(calls nodes) nodes
	known   map[*syntax.Node]nodes
}

func (p *Program) tracer(callers func(nodes) nodes) *tracer {
	return &tracer{Program: p, callers: callers, known: map[*syntax.Node]nodes{}}
}

func each(list nodes, step func(*syntax.Node) nodes) nodes {
	var all nodes
	for _, n := range list {
		all = append(all, step(n)...)
	}
	return all
}

// values returns the literals, objects, classes, functions, modules and calls that an expression can
// evaluate to. A class stands for its instances too.
func (t *tracer) values(n *syntax.Node) nodes {
	found, seen := t.known[n]
	if seen || n == nil {
		return found
	}
	t.known[n] = nil // ends a cycle
	listed := map[*syntax.Node]bool{}
	for _, value := range t.evaluate(n) {
		if !listed[value] {
			listed[value] = true
			found = append(found, value)
		}
	}
	t.known[n] = slices.Clip(found)
	return t.known[n]
}

func (t *tracer) evaluate(n *syntax.Node) nodes {
	switch n.Kind {
	case "parenthesized_expression", "await_expression", "non_null_expression", "as_expression", "satisfies_expression":
		return t.values(n.Item(0))
	case "type_assertion":
		return t.values(n.Item(-1))
	case "spread_element":
		return t.elements(n.Item(0))
	case "ternary_expression":
		return each(nodes{n.Child("consequence"), n.Child("alternative")}, t.values)
	case "binary_expression":
		if n.Child("operator").Is("||", "??", "&&") {
			return each(n.Items(), t.values)
		}
	case "identifier", "type_identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern":
		return t.variable(n)
	case "this", "super":
		return t.family(thisOf(n))
	case "member_expression":
		object := t.code(n.Child("object"))
		return t.member(t.values(n.Child("object")), t.code(n.Child("property")), object != "I" && object != "page" && object != "this.page")
	case "subscript_expression":
		if key, ok := t.fileOf(n).String(n.Child("index")); ok {
			return t.member(t.values(n.Child("object")), key, true)
		}
		if index, err := strconv.Atoi(t.code(n.Child("index"))); err == nil {
			return t.element(t.values(n.Child("object")), index)
		}
		return t.elements(n.Child("object"))
	case "new_expression":
		return append(nodes{n}, t.values(n.Child("constructor"))...)
	case "call_expression":
		return t.result(n)
	case "method_definition":
		if slices.ContainsFunc(n.Children, func(part *syntax.Node) bool { return part.Is("get") }) {
			return t.returned(n)
		}
	}
	return nodes{n}
}

func (t *tracer) variable(n *syntax.Node) nodes {
	declared := t.binding(n)
	if declared == nil {
		return nil
	}
	if declared != n {
		return t.values(declared)
	}
	found := slices.Clip(t.bound(declared))
	for _, assignment := range t.assignments[t.code(n)] {
		if t.binding(assignment.Child("left")) == declared {
			found = append(found, t.values(assignment.Child("right"))...)
		}
	}
	return found
}

// bound returns the values that a name, or a pattern of names, is declared with.
func (t *tracer) bound(pattern *syntax.Node) nodes {
	parent := pattern.Parent
	switch parent.Kind {
	case "variable_declarator":
		return t.values(parent.Child("value"))
	case "object_pattern":
		key := pattern
		if pattern.Is("pair_pattern", "object_assignment_pattern") {
			key = pattern.Item(0)
		}
		return t.member(t.bound(parent), t.fileOf(key).Key(key), true)
	case "array_pattern":
		return t.element(t.bound(parent), slices.Index(parent.Items(), pattern))
	case "pair_pattern", "rest_pattern":
		return t.bound(parent)
	case "assignment_pattern", "object_assignment_pattern":
		return slices.Concat(t.bound(parent), t.values(parent.Child("right")))
	case "required_parameter", "optional_parameter":
		return slices.Concat(t.bound(parent), t.values(parent.Child("value")))
	case "formal_parameters":
		return t.argument(parent.Parent, slices.Index(parent.Items(), pattern))
	case "arrow_function":
		return t.argument(parent, 0)
	case "for_in_statement":
		return t.elements(parent.Child("right"))
	case "import_clause", "namespace_import":
		return t.module(pattern.Ancestor("import_statement").Child("source"))
	case "import_specifier":
		return t.member(t.module(pattern.Ancestor("import_statement").Child("source")), t.code(parent.Child("name")), true)
	}
	return nodes{parent} // a function, a class or an enum
}

// argument returns the values that a function's callers give one of its parameters.
func (t *tracer) argument(function *syntax.Node, index int) nodes {
	if function.Parent.Is("arguments") { // as in list.forEach(item => …)
		return t.elements(function.Parent.Parent.Child("function").Child("object"))
	}
	callee := function
	var calls nodes
	if t.names[function] == "constructor" {
		callee = holderAround(function)
		calls = t.calls["super"]
	}
	calls = slices.DeleteFunc(slices.Concat(calls, t.calls[t.names[callee]]), func(call *syntax.Node) bool {
		called := nodes{call.Child("function"), call.Child("constructor")}
		return !called[0].Is("super") && !slices.Contains(each(called, t.values), callee)
	})
	return each(t.callers(calls), func(call *syntax.Node) nodes {
		arguments := call.Child("arguments").Items()
		if rest := function.Child("parameters").Item(index); rest.Is("rest_pattern") || rest.Child("pattern").Is("rest_pattern") {
			return each(arguments[min(index, len(arguments)):], t.values)
		}
		return t.values(call.Child("arguments").Item(index))
	})
}

// result returns what a call's function returns, and the call itself, which may build a locator from its parts.
func (t *tracer) result(call *syntax.Node) nodes {
	first := call.Child("arguments").Item(0)
	if isRequire(t.fileOf(call), call) {
		return t.module(first)
	}
	switch t.code(call.Child("function")) {
	case "Object.freeze", "actor":
		return t.values(first)
	}
	return append(nodes{call}, each(t.functions(call), t.returned)...)
}

// functions returns those of the project that a call may run.
func (t *tracer) functions(call *syntax.Node) nodes {
	return slices.DeleteFunc(slices.Clone(t.values(call.Child("function"))), func(n *syntax.Node) bool { return !source.IsFunction(n) })
}

func (t *tracer) returned(function *syntax.Node) nodes {
	body := function.Child("body")
	if !body.Is("statement_block") {
		return t.values(body)
	}
	var found nodes
	body.Walk(func(n *syntax.Node) bool {
		if n.Is("return_statement") {
			found = append(found, t.values(n.Item(0))...)
		}
		return !source.IsFunction(n)
	})
	return found
}

// reach visits an expression's values, and all that those are built from. It visits nothing in seen, and adds to it.
func (t *tracer) reach(expression *syntax.Node, seen map[*syntax.Node]bool, visit func(*syntax.Node)) {
	for _, value := range t.values(expression) {
		if seen[value] {
			continue
		}
		seen[value] = true
		visit(value)
		for _, part := range t.parts(value) {
			t.reach(part, seen, visit)
		}
	}
}

func (t *tracer) parts(value *syntax.Node) nodes {
	switch value.Kind {
	case "arrow_function", "function_expression":
		// An action returns nothing of its locator, as in expect(() => button.click()).toPass().
		return slices.DeleteFunc(slices.Clone(t.returned(value)), t.isAction)
	case "array", "binary_expression", "unary_expression", "template_substitution":
		return value.Items()
	case "object":
		return each(value.Items(), func(entry *syntax.Node) nodes {
			if entry.Is("pair") {
				return nodes{entry.Child("value")}
			}
			return nodes{entry}
		})
	case "template_string":
		return each(value.Items(), (*syntax.Node).Items)
	case "call_expression", "new_expression":
		// A locator's call builds on the one before it, whereas a page object's draws on no more than it returns.
		receivers := slices.DeleteFunc(slices.Clone(t.values(value.Child("function").Child("object"))), func(n *syntax.Node) bool {
			return isHolder(n) || n.Is("new_expression")
		})
		return append(value.Child("arguments").Items(), receivers...)
	}
	return nil
}
