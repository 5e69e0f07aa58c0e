package testcode

import (
	"go/ast"
	"go/parser"
	"go/token"

	"fixloop/internal/base/lazy"
	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

// tablesOf finds the values that a file, or a Python class in it, binds to names.
// A test's cases and expected values often stand there, outside its own body.
func tablesOf(f *source.File) map[string]source.Span {
	if f.Language == syntax.Go {
		return goTables(f)
	}
	tables := map[string]source.Span{}
	statements := f.Root.Items()
	for i := 0; i < len(statements); i++ {
		if statements[i].Is("class_definition") {
			statements = append(statements, statements[i].Child("body").Items()...)
		}
		for _, binding := range statements[i].Items() {
			name, value := binding.Child("name"), binding.Child("value")
			if binding.Is("assignment") {
				name, value = binding.Child("left"), binding.Child("right")
			}
			if name.Is("identifier") && value != nil && !source.IsFunction(value) && !loadsModule().MatchString(f.Code(value)) {
				tables[f.Code(name)] = source.SpanOf(value)
			}
		}
	}
	return tables
}

var loadsModule = lazy.Compile(`\b(?:require|import|importorskip)\(`)

func goTables(f *source.File) map[string]source.Span {
	tables := map[string]source.Span{}
	positions := token.NewFileSet()
	parsed, _ := parser.ParseFile(positions, f.Path, f.Text, parser.SkipObjectResolution) // what parses is enough
	for _, declaration := range parsed.Decls {
		group, isGroup := declaration.(*ast.GenDecl)
		if !isGroup {
			continue
		}
		for _, spec := range group.Specs {
			if binding, binds := spec.(*ast.ValueSpec); binds && len(binding.Values) == 1 {
				value := binding.Values[0]
				if _, isFunction := value.(*ast.FuncLit); !isFunction && value.Pos().IsValid() {
					start := positions.Position(value.Pos()).Offset
					tables[binding.Names[0].Name] = f.Span(start, min(len(f.Text), start+int(value.End()-value.Pos())))
				}
			}
		}
	}
	return tables
}
