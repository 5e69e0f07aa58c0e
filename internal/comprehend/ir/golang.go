package ir

import (
	"cmp"
	"go/ast"
	"go/build"
	"go/token"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/source"
)

// majorVersion is the end of an import path that is no part of the package's name.
var majorVersion = lazy.Compile(`[/.]v\d+$`)

// IsBuilt reports whether a Go file, given by its slashed path from root, is part of its package on this platform.
func IsBuilt(root, file string) bool {
	matches, _ := build.Default.MatchFile(filepath.Join(root, path.Dir(file)), path.Base(file))
	return matches && !strings.HasSuffix(file, "_test.go")
}

func (f *File) readGo() {
	tree := f.GoTree()
	f.Package = tree.Name.Name
	for _, spec := range tree.Imports {
		from, _ := strconv.Unquote(spec.Path.Value)
		name := strings.TrimPrefix(path.Base(majorVersion().ReplaceAllString(from, "")), "go-")
		if spec.Name != nil {
			name = spec.Name.Name
		}
		f.Imports[name] = Import{From: from}
	}
	for _, d := range f.Declarations() {
		if function, is := d.Go.(*ast.FuncDecl); is && function.Body != nil {
			f.Units = append(f.Units, f.goFunction(d, function))
		}
	}
	for _, declaration := range tree.Decls {
		if group, is := declaration.(*ast.GenDecl); is {
			f.goGroup(group)
		}
	}
}

func (f *File) goFunction(d source.Declaration, function *ast.FuncDecl) *Unit {
	u := &Unit{
		Kind: d.Kind, Name: d.Name, Owner: d.Owner, File: f, Span: d.Span, Shown: f.withGoDoc(function, function.Doc),
		Params: f.goFields(function.Type.Params), Body: f.GoSpan(function.Body), Global: true, Plain: function.Type.TypeParams == nil,
	}
	if results := function.Type.Results; results != nil {
		u.ResultList = f.Slice(f.GoSpan(results))
		for _, result := range f.goFields(results) {
			u.Results = append(u.Results, result.Type)
		}
	}
	g := goLowerer{f, f.returnsError(function.Type)}
	u.Node = newNode(Other, "", d.Span, g.lower(function.Type), g.lower(function.Body))
	return u
}

func (f *File) goGroup(group *ast.GenDecl) {
	g := goLowerer{File: f}
	for _, spec := range group.Specs {
		// A whole group is shown, since iota means nothing without it.
		u := Unit{File: f, Span: f.GoSpan(spec), Shown: f.withGoDoc(group, group.Doc), Global: true}
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			u.Kind = source.Class
			u.Name = spec.Name.Name
			u.Node = g.lower(spec.Type)
			u.Type = f.goType(spec.Type)
			u.Plain = spec.TypeParams == nil
			f.Units = append(f.Units, &u)
		case *ast.ValueSpec:
			for i, assignment := range g.values(spec, group.Tok) {
				variable := u
				variable.Kind = Variable
				variable.Name = spec.Names[i].Name
				variable.Node = assignment
				f.Units = append(f.Units, &variable)
			}
		}
	}
}

func (f *File) withGoDoc(n ast.Node, doc *ast.CommentGroup) source.Span {
	span := f.GoSpan(n)
	if doc == nil {
		return span
	}
	return f.Span(f.GoSpan(doc).Start, span.End)
}

func (f *File) returnsError(function *ast.FuncType) bool {
	results := f.goFields(function.Results)
	return len(results) > 0 && results[len(results)-1].Type.Spelling == "error"
}

func (f *File) goFields(list *ast.FieldList) []Field {
	if list == nil {
		return nil
	}
	var fields []Field
	for _, field := range list.List {
		_, spread := field.Type.(*ast.Ellipsis)
		t := f.goType(field.Type)
		if len(field.Names) == 0 {
			fields = append(fields, Field{Type: t, Spread: spread})
		}
		for _, name := range field.Names {
			fields = append(fields, Field{Name: name.Name, Type: t, Spread: spread})
		}
	}
	return fields
}

var goShapes = map[string]Shape{
	"int": Integer, "int8": Integer, "int16": Integer, "int32": Integer, "int64": Integer, "rune": Integer,
	"uint": Integer, "uint8": Integer, "uint16": Integer, "uint32": Integer, "uint64": Integer, "byte": Integer,
	"time.Duration": Integer, "float32": Float, "float64": Float, "string": Text, "bool": Truth,
}

func (f *File) goType(expression ast.Expr) Type {
	t := Type{Spelling: f.Slice(f.GoSpan(expression))}
	t.Shape = goShapes[t.Spelling]
	if t.Shape != Unknown {
		return t
	}
	switch e := expression.(type) {
	case *ast.Ident:
		t.Shape = Named
	case *ast.StarExpr:
		t.Shape = Pointer
		t.Elem = new(f.goType(e.X))
	case *ast.Ellipsis:
		t.Shape = List
		t.Elem = new(f.goType(e.Elt))
		t.Spelling = "[]" + t.Elem.Spelling
	case *ast.ArrayType:
		if e.Len == nil {
			t.Shape = List
			t.Elem = new(f.goType(e.Elt))
		}
	case *ast.MapType:
		if f.goType(e.Key).Shape == Text {
			t.Shape = Table
			t.Elem = new(f.goType(e.Value))
		}
	case *ast.StructType:
		t.Shape = Record
		t.Fields = f.goFields(e.Fields)
	}
	return t
}

var goLiterals = map[string]Kind{"true": Bool, "false": Bool, "nil": Null}

// goLowerer lowers the body of one function.
type goLowerer struct {
	*File
	// fallible says that the function's last result is an error.
	fallible bool
}

func (g goLowerer) lower(from ast.Node) *Node {
	if from == nil {
		return nil
	}
	span := g.GoSpan(from)
	switch n := from.(type) {
	case *ast.ParenExpr:
		return g.lower(n.X)
	case *ast.ExprStmt:
		return g.lower(n.X)
	case *ast.BasicLit:
		if n.Kind == token.STRING || n.Kind == token.CHAR {
			value, _ := strconv.Unquote(n.Value)
			return newNode(String, value, span)
		}
		return newNode(Number, n.Value, span)
	case *ast.Ident:
		return newNode(cmp.Or(goLiterals[n.Name], Name), n.Name, span)
	case *ast.SelectorExpr:
		return newNode(Member, n.Sel.Name, span, g.lower(n.X))
	case *ast.CallExpr:
		call := newNode(Call, "", span, g.children(n)...)
		if call.Child(0).Is(Name, "panic") {
			return newNode(Throw, "", span, call.Child(1))
		}
		return call
	case *ast.IndexExpr:
		return newNode(Other, "[]", span, g.children(n)...)
	case *ast.BinaryExpr:
		return newNode(Binary, n.Op.String(), span, g.children(n)...)
	case *ast.UnaryExpr:
		return newNode(Unary, n.Op.String(), span, g.lower(n.X))
	case *ast.KeyValueExpr:
		return newNode(Assign, Pair, span, g.children(n)...)
	case *ast.Field: // its names declare, and refer to nothing
		return g.lower(n.Type)
	case *ast.FuncLit:
		return newNode(Func, "", span, goLowerer{g.File, g.returnsError(n.Type)}.children(n)...)
	}
	return g.statement(from, span)
}

func (g goLowerer) statement(from ast.Node, span source.Span) *Node {
	switch n := from.(type) {
	case *ast.AssignStmt:
		return g.assignments(n, span)
	case *ast.GenDecl:
		var values []*Node
		for _, spec := range n.Specs {
			if value, is := spec.(*ast.ValueSpec); is {
				values = append(values, g.values(value, n.Tok)...)
			}
		}
		return newNode(Other, "", span, values...)
	case *ast.IfStmt:
		branch := newNode(If, "if", span, g.lower(n.Cond), g.lower(n.Body), g.lower(n.Else))
		if n.Init == nil {
			return branch
		}
		return newNode(Other, "", span, g.lower(n.Init), branch)
	case *ast.SwitchStmt:
		return newNode(Other, "", span, append([]*Node{g.lower(n.Init)}, g.cases(n)...)...)
	case *ast.CaseClause, *ast.CommClause: // of a type switch or a select
		return newNode(If, "case", span, newNode(Other, "", span), newNode(Other, "", span, g.children(n)...))
	case *ast.ForStmt, *ast.RangeStmt:
		return newNode(Loop, "", span, g.children(n)...)
	case *ast.ReturnStmt:
		values := g.children(n)
		if g.fallible && len(values) > 0 && !values[len(values)-1].Is(Null) {
			return newNode(Throw, "", span, values...)
		}
		return newNode(Return, "", span, values...)
	case *ast.CommentGroup:
		return nil
	}
	return newNode(Other, "", span, g.children(from)...)
}

func (g goLowerer) children(parent ast.Node) []*Node {
	var children []*Node
	ast.Inspect(parent, func(n ast.Node) bool {
		if n != parent && n != nil {
			children = append(children, g.lower(n))
		}
		return n == parent
	})
	return children
}

func (g goLowerer) assignments(n *ast.AssignStmt, span source.Span) *Node {
	operator := n.Tok.String()
	if n.Tok == token.DEFINE {
		operator = Declare
	}
	var each []*Node
	for i, left := range n.Lhs {
		if i < len(n.Rhs) {
			each = append(each, newNode(Assign, operator, span, g.lower(left), g.lower(n.Rhs[i])))
		} else {
			each = append(each, g.lower(left))
		}
	}
	if len(each) == 1 {
		return each[0]
	}
	return newNode(Other, "", span, each...)
}

// values has one Assign for each name.
func (g goLowerer) values(spec *ast.ValueSpec, keyword token.Token) []*Node {
	role := Declare
	span := g.GoSpan(spec)
	if keyword == token.CONST {
		role = Constant
	}
	var each []*Node
	for i, name := range spec.Names {
		value := newNode(Other, "", span, g.lower(spec.Type))
		if i < len(spec.Values) {
			value = g.lower(spec.Values[i])
		}
		each = append(each, newNode(Assign, role, span, g.lower(name), value))
	}
	return each
}

func (g goLowerer) cases(n *ast.SwitchStmt) []*Node {
	var branches []*Node
	for _, statement := range n.Body.List {
		clause, is := statement.(*ast.CaseClause)
		if !is {
			continue
		}
		var tests, body []*Node
		for _, value := range clause.List {
			test := g.lower(value)
			if n.Tag != nil {
				test = newNode(Binary, "case", test.Span, g.lower(n.Tag), test)
			}
			tests = append(tests, test)
		}
		for _, statement := range clause.Body {
			body = append(body, g.lower(statement))
		}
		branches = append(branches, newCase(g.GoSpan(clause), g.lower(n.Tag), tests, body))
	}
	return branches
}

// newCase makes a clause of a switch into an If. A default's condition is the switch's subject.
func newCase(span source.Span, subject *Node, tests, body []*Node) *Node {
	role := "case"
	condition := newNode(Other, "", span, tests...)
	switch len(tests) {
	case 0:
		role = "default"
		condition = newNode(Other, "", span, subject)
	case 1:
		condition = tests[0]
	}
	return newNode(If, role, span, condition, newNode(Other, "", span, body...))
}
