package testcode

import (
	"go/ast"
	"go/parser"
	"go/token"

	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

// tablesOf finds the literal values at the top of a file, by name. A test's
// cases and expected values often stand there, outside its own body.
func tablesOf(f *source.File) map[string]source.Span {
	if f.Language == syntax.Go {
		return goTables(f)
	}
	tables := map[string]source.Span{}
	for _, statement := range f.Root.Items() {
		for _, binding := range statement.Items() {
			name, value := binding.Child("name"), binding.Child("value")
			if binding.Is("assignment") {
				name, value = binding.Child("left"), binding.Child("right")
			}
			if name.Is("identifier") && value.Is("array", "object", "list", "tuple", "dictionary", "string", "template_string", "number", "integer", "float") {
				tables[f.Code(name)] = source.SpanOf(value)
			}
		}
	}
	return tables
}

func goTables(f *source.File) map[string]source.Span {
	tables, positions := map[string]source.Span{}, token.NewFileSet()
	parsed, _ := parser.ParseFile(positions, f.Path, f.Text, parser.SkipObjectResolution) // what parses is enough
	for _, declaration := range parsed.Decls {
		group, isGroup := declaration.(*ast.GenDecl)
		if !isGroup {
			continue
		}
		for _, spec := range group.Specs {
			if binding, binds := spec.(*ast.ValueSpec); binds && len(binding.Values) == 1 {
				switch value := binding.Values[0].(type) {
				case *ast.CompositeLit, *ast.BasicLit:
					start := positions.Position(value.Pos()).Offset
					tables[binding.Names[0].Name] = f.Span(start, min(len(f.Text), start+int(value.End()-value.Pos())))
				}
			}
		}
	}
	return tables
}
