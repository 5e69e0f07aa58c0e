package gotest

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"fixloop/internal/event"
)

// declared is where a test is written: its own t.Run if that has a literal name,
// and else the nearest parent that can be found.
type declared struct {
	file  *sourceFile
	node  ast.Node
	line  int
	exact bool
}

func (p *project) declaration(importPath, test string) (declared, bool) {
	top, rest, _ := strings.Cut(test, "/")
	pkg := p.folder(p.dirOf(importPath))
	i := slices.IndexFunc(pkg.functions[top], func(f function) bool { return f.Recv == nil && strings.HasSuffix(f.file.path, "_test.go") })
	if i < 0 {
		return declared{}, false
	}
	file, node := pkg.functions[top][i].file, ast.Node(pkg.functions[top][i].FuncDecl)
	// testify runs the methods of a suite as subtests.
	if method, deeper, _ := strings.Cut(rest, "/"); hasRole(method, "Test") && len(pkg.functions[method]) == 1 && pkg.functions[method][0].Recv != nil {
		file, node, rest = pkg.functions[method][0].file, pkg.functions[method][0].FuncDecl, deeper
	}
	for body := node; rest != ""; {
		subtests, name := namedSubtests(body), rest
		for subtests[name] == nil && strings.Contains(name, "/") {
			name = name[:strings.LastIndexByte(name, '/')]
		}
		if subtests[name] == nil {
			break
		}
		node, body, rest = subtests[name], subtests[name].Args[1], strings.TrimPrefix(rest[len(name):], "/")
	}
	return declared{file, node, file.line(node.Pos()), rest == ""}, true
}

func (d declared) holds(frame event.Frame) bool {
	return frame.File == d.file.path && d.line <= frame.Line && frame.Line <= d.file.line(d.node.End())
}

// onlyCall returns the line of the one call of the given methods, or else the test's own.
func (d declared) onlyCall(names ...string) int {
	var lines []int
	for call := range callsIn(d.node) {
		if slices.Contains(names, calledName(call)) {
			lines = append(lines, d.file.line(call.Lparen))
		}
	}
	if len(lines) != 1 {
		return d.line
	}
	return lines[0]
}

// waitsForOthers reports whether the test blocks on a variable that it shares with other tests.
func (d declared) waitsForOthers() bool {
	shared := map[string]bool{}
	for _, declaration := range d.file.syntax.Decls {
		if group, isGroup := declaration.(*ast.GenDecl); isGroup && group.Tok == token.VAR {
			for _, spec := range group.Specs {
				for _, name := range spec.(*ast.ValueSpec).Names {
					shared[name.Name] = true
				}
			}
		}
	}
	for node := range ast.Preorder(d.node) {
		var awaited ast.Expr
		switch node := node.(type) {
		case *ast.UnaryExpr:
			if node.Op == token.ARROW {
				awaited = node.X
			}
		case *ast.SendStmt:
			awaited = node.Chan
		case *ast.SelectorExpr:
			if node.Sel.Name == "Wait" {
				awaited = node.X
			}
		}
		if name, isName := awaited.(*ast.Ident); isName && shared[name.Name] {
			return true
		}
	}
	return false
}

// outputComment returns the line of an Example's last comment, which holds its expected output.
func (d declared) outputComment() int {
	line := 0
	for _, comment := range d.file.syntax.Comments {
		if d.node.Pos() < comment.Pos() && comment.End() < d.node.End() {
			line = d.file.line(comment.Pos())
		}
	}
	return cmp.Or(line, d.line)
}
