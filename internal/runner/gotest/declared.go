package gotest

import (
	"cmp"
	"go/ast"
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

func (p *codebase) declaration(importPath, test string) (declared, bool) {
	return p.nthDeclaration(importPath, test, 0)
}

// testFunctions returns the tests of one name in the order in which they run:
// a package and its external test package may each have one.
func (p *codebase) testFunctions(importPath, name string) []function {
	var found [2][]function
	for _, f := range p.folder(p.dirOf(importPath)).functions[name] {
		if external := strings.Count(f.file.syntax.Name.Name+".", "_test."); f.Recv == nil && strings.HasSuffix(f.file.path, "_test.go") && found[external] == nil {
			found[external] = []function{f}
		}
	}
	return slices.Concat(found[0], found[1])
}

func (p *codebase) nthDeclaration(importPath, test string, occurrence int) (declared, bool) {
	top, rest, _ := strings.Cut(test, "/")
	functions := p.testFunctions(importPath, top)
	if occurrence >= len(functions) {
		return declared{}, false
	}
	pkg, file, node := p.folder(p.dirOf(importPath)), functions[occurrence].file, ast.Node(functions[occurrence].FuncDecl)
	// testify runs the methods of a suite as subtests.
	if method, deeper, _ := strings.Cut(rest, "/"); hasRole(method, "Test") && len(pkg.functions[method]) == 1 && pkg.functions[method][0].Recv != nil {
		file, node, rest = pkg.functions[method][0].file, pkg.functions[method][0].FuncDecl, deeper
	}
	for body := node; rest != ""; {
		subtests, name := file.surveyOf(body).subtests, rest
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

// survey is what the code of one test does. All the rows of a table share it.
type survey struct {
	subtests map[string]*ast.CallExpr
	// silentFails are the lines that fail it with no message.
	silentFails []int
	// heedsSubtests says that it asks how its subtests went, and so may stop after one fails.
	heedsSubtests bool
}

func (f *sourceFile) surveyOf(test ast.Node) *survey {
	if known := f.surveys[test]; known != nil {
		return known
	}
	s := &survey{subtests: namedSubtests(test)}
	f.surveys[test] = s
	unheeded := map[ast.Expr]bool{}
	for node := range ast.Preorder(test) {
		switch node := node.(type) {
		case *ast.ExprStmt:
			unheeded[node.X] = true
		case *ast.CallExpr:
			name := calledName(node)
			if name == "Fail" || name == "FailNow" {
				s.silentFails = append(s.silentFails, f.line(node.Lparen))
			}
			if !unheeded[node] && (name == "Failed" || name == "Run" && len(node.Args) == 2) {
				s.heedsSubtests = true
			}
		}
	}
	return s
}

// silentFail returns the line of the one call that fails the test with no message, or else the test's own.
func (d declared) silentFail() int {
	if lines := d.file.surveyOf(d.node).silentFails; len(lines) == 1 {
		return lines[0]
	}
	return d.line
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
