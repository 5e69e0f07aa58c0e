package flow

import (
	"slices"
	"strings"

	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

func isHolder(n *syntax.Node) bool {
	return n.Is("object", "program", "enum_declaration") || n.Is(classKinds...)
}

// member returns the values of a property of some objects. If none of them is known to have it, a
// guess takes every property of that name.
func (t *tracer) member(objects nodes, name string, guess bool) nodes {
	if len(objects) > 0 && !slices.ContainsFunc(objects, t.mayBeOurs) {
		return objects // a part of what a library returned comes from that call
	}
	candidates := t.properties[name]
	if len(candidates) == 0 {
		return nil
	}
	holders := map[*syntax.Node]bool{}
	t.addHolders(objects, holders)
	guess = guess && !slices.ContainsFunc(candidates, func(c property) bool { return holders[c.holder] })
	var found nodes
	for _, candidate := range candidates {
		if guess || holders[candidate.holder] || candidate.holder == nil {
			found = append(found, t.values(candidate.value)...)
		}
	}
	return found
}

// mayBeOurs is false for the result of a library's call, such as a response's JSON.
func (t *tracer) mayBeOurs(value *syntax.Node) bool {
	name := t.code(source.CalledName(value))
	return !value.Is("call_expression") || name == "inject" || name == "support" || len(t.functions(value)) > 0
}

// addHolders adds the objects, classes and modules whose properties some values have.
func (t *tracer) addHolders(values nodes, holders map[*syntax.Node]bool) {
	for _, value := range values {
		if holders[value] {
			continue
		}
		holders[value] = true
		switch {
		case value.Is("object"):
			for _, entry := range value.Items() {
				if entry.Is("spread_element") {
					t.addHolders(t.values(entry.Item(0)), holders)
				}
			}
		case value.Is(classKinds...):
			t.addHolders(t.values(superclass(value)), holders)
		case value.Is("string") && strings.Contains(t.code(value), "./"): // as in CodeceptJS's `include`
			t.addHolders(t.module(value), holders)
		case source.IsFunction(value): // a fixture of Playwright's, or the factory of CodeceptJS's actor
			t.addHolders(t.returned(value), holders)
			for n := range value.All() {
				if n.Is("call_expression") && t.code(n.Child("function")) == "use" {
					t.addHolders(t.values(n.Child("arguments").Item(0)), holders)
				}
			}
		}
	}
}

// family returns a class with those that extend it, any of which `this` may be.
func (t *tracer) family(holder *syntax.Node) nodes {
	if holder == nil {
		return nil
	}
	family := nodes{holder}
	for i := 0; i < len(family); i++ {
		for _, subclass := range t.subclasses[t.names[family[i]]] {
			if !slices.Contains(family, subclass) {
				family = append(family, subclass)
			}
		}
	}
	return family
}

// module returns the modules that a specifier names, each with its default export.
func (t *tracer) module(specifier *syntax.Node) nodes {
	if specifier == nil {
		return nil
	}
	from := t.fileOf(specifier)
	name, _ := from.String(specifier)
	var found nodes
	for _, path := range t.modules.Resolve(from.Path, name) {
		root := t.byPath[path].Root
		found = append(found, root)
		for _, export := range t.properties["default"] {
			if export.holder == root {
				found = append(found, t.values(export.value)...)
			}
		}
	}
	return found
}

// elements returns the values in a collection, also through a call such as Object.values or filter.
func (t *tracer) elements(collection *syntax.Node) nodes {
	seen := map[*syntax.Node]bool{}
	var inside func(*syntax.Node) nodes
	inside = func(value *syntax.Node) nodes {
		if seen[value] {
			return nil
		}
		seen[value] = true
		switch {
		case value.Is("array", "object"):
			return each(t.parts(value), t.values)
		case value.Is("call_expression"):
			return append(each(each(t.parts(value), t.values), inside), value)
		case value.Is("string", "template_string"): // one of a rest parameter's
			return nodes{value}
		}
		return nil
	}
	return each(t.values(collection), inside)
}

// element returns the values at one index of some arrays. Any other value stands for its own entries.
func (t *tracer) element(arrays nodes, index int) nodes {
	return each(arrays, func(value *syntax.Node) nodes {
		if value.Is("array") {
			return t.values(value.Item(index))
		}
		return nodes{value}
	})
}
