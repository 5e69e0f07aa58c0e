package outline

import (
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

var (
	hookName = lazy.Compile(`(?i)^(?:(?:async)?(?:set_?up|tear_?down)(?:_?(?:class|module|method|function|suite|test|subtest|beforeclass|afterclass))?` +
		`|_before|_after|_failed|_passed|(?:before|after)Test|TestMain)$`)
	goTestName = lazy.Compile(`^(?:Test|Benchmark|Fuzz|Example)(?:[^a-z]|$)`)
	phpTest    = lazy.Compile(`@test\b|[\[,\\]\s*Test\s*[\],]`)
	phpHook    = lazy.Compile(`@(?:before|after)(?:Class)?\b|[\[,\\]\s*(?:Before|After)(?:Class)?\s*[\],]`)
	// drivesPage matches the code of a page object, and pageFolder the places where they are kept.
	drivesPage = lazy.Compile(`\bI\.[a-z]\w+\(|\$I->|\bpage\.(?:locator|goto|click|fill|getBy\w+|get_by_\w+)\(|: Locator\b`)
	pageFolder = lazy.Compile(`(?i)(?:^|/)(?:pages?|page[-_]?objects?|fragments)/`)
)

// addDeclarations adds functions, classes, object literals with a name, and their members.
func (o *Outline) addDeclarations() {
	if o.File.Language.IsScript() {
		o.addObjects()
	}
	for _, d := range o.File.Declarations() {
		node := d.Node
		for node != nil && node.Parent != nil && (node.Start > d.Start || node.End < d.End) {
			node = node.Parent
		}
		switch {
		case d.Kind == source.Class:
			o.addHolder(o.add(o.classKind(d), d.Name, d.Span, node), d.Node.Child("body"))
		case !o.File.Language.IsScript():
			name := d.Name
			if o.File.Language == syntax.Go {
				name = d.FullName() // the method does not lie inside its type
			}
			o.add(o.functionKind(d), name, d.Span, node)
		case d.Kind == source.Function:
			o.add(source.Function, d.Name, d.Span, node)
		}
	}
}

// addObjects adds the object literals that a module exports or binds at its top.
func (o *Outline) addObjects() {
	f := o.File
	f.Root.Walk(func(n *syntax.Node) bool {
		if !n.Is("object") {
			return !source.IsFunction(n) || n.Parent.Is("assignment_expression", "export_statement") // as in `module.exports = function () {`
		}
		name := ""
		holder := n.Parent
		for holder.Is("as_expression", "satisfies_expression", "parenthesized_expression") {
			holder = holder.Parent
		}
		switch {
		case holder.Is("arguments") && f.Code(holder.Parent.Child("function")) == "actor":
			name = "I"
		case holder.Is("variable_declarator") && holder.Ancestor("statement_block") == nil:
			name = f.Code(holder.Child("name"))
		case holder.Is("export_statement"), holder.Is("assignment_expression") && f.Code(holder.Child("left")) == "module.exports":
			name = "default"
		}
		if name != "" {
			kind := source.Class
			if drivesPage().Match(f.Text[n.Start:n.End]) || pageFolder().MatchString(f.Path) && (name == "default" || strings.HasSuffix(name, "Page")) {
				kind = PageObject
			}
			o.addHolder(o.addNode(kind, name, n), n)
		}
		return false
	})
}

// addHolder adds the members of a class or an object, but for the methods of PHP and Python, which may be tests.
func (o *Outline) addHolder(holder *Item, body *syntax.Node) {
	holder.body = body
	for _, member := range body.Items() {
		var name *syntax.Node
		switch member.Kind {
		case "pair":
			name = member.Child("key")
		case "method_definition", "public_field_definition":
			name = member.Child("name")
		case "field_definition":
			name = member.Child("property")
		case "shorthand_property_identifier":
			name = member
		case "property_declaration", "const_declaration":
			name = member.Item(-1).Item(0)
		case "expression_statement":
			name = member.Item(0).Child("left")
		}
		if name != nil {
			o.add(Member, strings.TrimPrefix(o.File.Key(name), "$"), o.File.Span(decorated(member).Start, member.End), member)
		}
	}
}

// decorated returns the first of the decorators that TypeScript's grammar puts beside a method, or else the method.
func decorated(member *syntax.Node) *syntax.Node {
	siblings := member.Parent.Children
	at := position(member)
	for at > 0 && siblings[at-1].Is("decorator") {
		at--
	}
	return siblings[at]
}

// position is a node's index among its parent's children.
func position(n *syntax.Node) int {
	at, _ := slices.BinarySearchFunc(n.Parent.Children, n.Start, func(sibling *syntax.Node, start int) int { return sibling.Start - start })
	return at
}

func (o *Outline) classKind(d source.Declaration) source.Kind {
	f := o.File
	switch {
	case f.Language == syntax.Go:
		return source.Class
	case f.Language == syntax.PHP && (strings.HasSuffix(d.Name, "Test") || strings.HasSuffix(d.Name, "Cest")),
		f.Language == syntax.Python && (strings.HasPrefix(d.Name, "Test") || strings.Contains(f.Code(d.Node.Child("superclasses")), "TestCase")):
		return source.Suite
	case drivesPage().Match(f.Text[d.Start:d.End]), pageFolder().MatchString(f.Path) && strings.HasSuffix(d.Name, "Page"):
		return PageObject
	}
	return source.Class
}

// functionKind applies the conventions of go test, testify, pytest, unittest, PHPUnit and Codeception.
func (o *Outline) functionKind(d source.Declaration) source.Kind {
	f := o.File
	var isTest, isHook bool
	switch f.Language {
	case syntax.Go:
		inTests := strings.HasSuffix(f.Path, "_test.go")
		isTest = inTests && goTestName().MatchString(d.Name)
		isHook = inTests && hookName().MatchString(d.Name) && (d.Owner != "" || d.Name == "TestMain")
	case syntax.Python:
		inTests := strings.Contains(f.Path, "test")
		isTest = inTests && strings.HasPrefix(d.Name, "test") && d.Node.Ancestor("function_definition") == nil
		isHook = inTests && hookName().MatchString(d.Name) || strings.Contains(string(f.Text[d.Start:d.Node.Start]), "fixture")
	default:
		head := f.Code(d.Node.Child("attributes"))
		if at := position(d.Node); at > 0 && d.Node.Parent.Children[at-1].IsComment() {
			head += f.Code(d.Node.Parent.Children[at-1])
		}
		isPublic := !slices.ContainsFunc(d.Node.Items(), func(n *syntax.Node) bool { return n.Is("visibility_modifier") && f.Code(n) != "public" })
		inTest := strings.HasSuffix(d.Owner, "Test") || strings.HasSuffix(d.Owner, "TestCase")
		inCest := strings.HasSuffix(d.Owner, "Cest")
		isTest = isPublic && (inTest && (strings.HasPrefix(d.Name, "test") || phpTest().MatchString(head)) || inCest && !strings.HasPrefix(d.Name, "_"))
		isHook = (inTest || inCest) && hookName().MatchString(d.Name) || inTest && phpHook().MatchString(head)
	}
	switch {
	case isHook:
		return source.Hook
	case isTest:
		return source.Test
	case d.Kind == source.Method && f.Language != syntax.Go:
		return Member
	}
	return source.Function
}
