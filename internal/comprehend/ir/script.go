package ir

import (
	"slices"
	"strings"

	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

func (f *File) readScript() {
	for _, statement := range f.Root.Items() {
		f.readStatement(statement)
	}
	classes := map[string]*Unit{}
	inside := 0 // where the last function ends
	for _, d := range f.Declarations() {
		switch {
		case d.Start < inside || d.Node.Is("interface_declaration", "enum_declaration"):
		case d.Kind == source.Class:
			classes[d.Name] = f.scriptUnit(d)
			f.Units = append(f.Units, classes[d.Name])
		case d.Name == "constructor" && classes[d.Owner] != nil:
			classes[d.Owner].Params = f.scriptParams(d.Node)
			inside = d.End
		default:
			f.Units = append(f.Units, f.scriptUnit(d))
			inside = d.End
		}
	}
	slices.SortStableFunc(f.Units, func(a, b *Unit) int { return a.Start - b.Start })
}

// readStatement notes a top-level statement's imports, exports, types and variables.
func (f *File) readStatement(n *syntax.Node) {
	switch n.Kind {
	case "import_statement":
		f.Module = true
		f.readImport(n)
	case "export_statement":
		f.Module = true
		f.readExport(n)
	case "lexical_declaration", "variable_declaration":
		for _, declarator := range n.Items() {
			f.readVariable(declarator)
		}
	case "interface_declaration", "type_alias_declaration", "enum_declaration":
		f.Units = append(f.Units, &Unit{
			Kind: TypeAlias, Name: f.Code(n.Child("name")), File: f, Span: source.SpanOf(n), Shown: f.withScriptDoc(n),
			Node: f.lower(n), Type: f.declaredType(n), Global: true,
		})
	}
}

func (f *File) readImport(statement *syntax.Node) {
	from := f.Key(statement.Child("source"))
	statement.Walk(func(n *syntax.Node) bool {
		switch n.Kind {
		case "import_specifier":
			f.Imports[f.Code(n.Item(-1))] = Import{from, f.Key(n.Child("name"))}
			return false
		case "import_require_clause":
			from = f.Key(n.Child("source"))
		case "identifier":
			f.Imports[f.Code(n)] = Import{From: from}
		}
		return true
	})
}

func (f *File) readExport(statement *syntax.Node) {
	if declaration := statement.Child("declaration"); declaration != nil {
		f.readStatement(declaration)
		if hasKeyword(statement, "default") {
			return
		}
		for _, named := range append(declaration.Items(), declaration) {
			f.Exports[f.Code(named.Child("name"))] = true
		}
	} else if clause := statement.Item(0); clause.Is("export_clause") {
		for _, specifier := range clause.Items() {
			f.Exports[f.Code(specifier.Item(-1))] = true
		}
	}
}

func (f *File) readVariable(declarator *syntax.Node) {
	name, value := declarator.Child("name"), declarator.Child("value")
	switch {
	case source.IsFunction(value) || value.Is("class"):
	case value.Is("call_expression", "member_expression") && f.Callee(value)[0] == "require":
		f.readRequire(name, value)
	case name.Is("identifier"):
		f.Units = append(f.Units, &Unit{
			Kind: Variable, Name: f.Code(name), File: f, Span: source.SpanOf(declarator), Shown: f.withScriptDoc(declarator),
			Node: f.lower(declarator), Global: true,
		})
	}
}

func (f *File) readRequire(pattern, call *syntax.Node) {
	var from string
	for n := range call.All() {
		if text, is := f.String(n); is && from == "" {
			from = text
		}
	}
	for n := range pattern.All() {
		if n.Is("identifier") {
			f.Imports[f.Code(n)] = Import{From: from}
		} else if n.Is("shorthand_property_identifier_pattern") {
			f.Imports[f.Code(n)] = Import{from, f.Code(n)}
		}
	}
}

func (f *File) scriptUnit(d source.Declaration) *Unit {
	n := d.Node
	whole := n // with the name that it is bound to
	if n.Field == "value" && !n.Parent.Is("export_statement") || n.Field == "right" {
		whole = n.Parent
	}
	u := &Unit{Kind: d.Kind, Name: d.Name, Owner: d.Owner, File: f, Span: d.Span, Shown: f.withScriptDoc(whole), Global: f.isGlobal(whole)}
	if d.Kind == source.Class {
		u.Node = f.lowerClass(n)
		u.Plain = !n.Is("abstract_class_declaration")
		return u
	}
	u.Node = newNode(Other, "", d.Span, f.lowerFunction(n)...)
	u.Params = f.scriptParams(n)
	if body := n.Child("body"); body != nil {
		u.Body = source.SpanOf(body)
	}
	u.Plain = !hasKeyword(n, "*", "get", "set") && isIdentifier(d.Name)
	if d.Kind == source.Method {
		holder := whole.Parent
		u.Static = holder.Is("object") || hasKeyword(whole, "static")
		if !holder.Is("object") {
			holder = holder.Parent
		}
		if holder.Field == "value" {
			holder = holder.Parent
		}
		u.Global = d.Owner != "" && f.isGlobal(holder)
	}
	return u
}

// isGlobal reports whether a declaration binds its name for the whole file, or exports it by assignment.
func (f *File) isGlobal(n *syntax.Node) bool {
	if n.Is("assignment_expression") {
		object := f.Code(n.Child("left").Child("object"))
		if name := f.Code(n.Child("left").Child("property")); object == "exports" || object == "module.exports" {
			f.Exports[name] = true
			return true
		}
		return false
	}
	return n.Child("name") != nil && statementOf(n).Parent == f.Root
}

// statementOf climbs from a declaration to the keywords that lead it.
func statementOf(n *syntax.Node) *syntax.Node {
	for n.Parent.Is("lexical_declaration", "variable_declaration", "export_statement", "expression_statement") {
		n = n.Parent
	}
	return n
}

func (f *File) withScriptDoc(n *syntax.Node) source.Span {
	n = statementOf(n)
	siblings := n.Parent.Children
	at, _ := slices.BinarySearchFunc(siblings, n.Start, func(sibling *syntax.Node, start int) int { return sibling.Start - start })
	first := n
	for ; at > 0 && (siblings[at-1].IsComment() || siblings[at-1].Is("decorator")) && siblings[at-1].EndLine >= first.Line-1; at-- {
		if at > 1 && siblings[at-2].EndLine == siblings[at-1].Line {
			break // it ends the line of what came before
		}
		first = siblings[at-1]
	}
	return f.Span(first.Start, n.End)
}

func hasKeyword(n *syntax.Node, keywords ...string) bool {
	return n != nil && slices.ContainsFunc(n.Children, func(child *syntax.Node) bool { return !child.Named && child.Is(keywords...) })
}

func isIdentifier(name string) bool { return !strings.ContainsAny(name, "#[]. -/'\"") }
