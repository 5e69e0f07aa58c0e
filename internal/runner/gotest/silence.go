package gotest

import (
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/event"
)

// redirection says what takes the standard output from a binary of which no test was heard, if anything does.
func (p *packageRun) redirection() string {
	if p.begun > 0 {
		return ""
	}
	at := p.project.startUp(p.path).redirect
	if !at.IsValid() {
		return ""
	}
	return fmt.Sprintf("%s:%d takes os.Stdout away, where tests write their results", project.PathArg(p.project.root, at.Filename), at.Line)
}

// reportSilentPass explains a package that passed without a word of any test. go prints the
// same for a TestMain that skips the tests and for one that silences them. Asking the binary
// would run TestMain a second time, so the source must tell.
func (p *packageRun) reportSilentPass() {
	cause := p.redirection()
	_, hasMain := p.project.declaration(p.path, "TestMain")
	code := p.project.startUp(p.path)
	if cause == "" && (code.callsRun && !code.branches || !hasMain && p.project.testsOf(p.path, "") != nil) {
		cause = "it always calls m.Run, and no result reached os.Stdout"
	}
	if cause == "" {
		p.emit(event.Event{Type: event.Note, Text: p.path + " reported none of its tests, as when TestMain ends without calling m.Run"})
	} else if chosen, known := p.chosenTests(); !known || len(chosen) > 0 || p.line.has("bench") {
		p.emit(event.Event{Type: event.Error, Text: "go test says ok for " + p.path + ", but none of its tests was heard: " + cause})
	}
}

// startUp is what the project's own code may do in a test binary before its first test.
type startUp struct {
	project *codebase
	seen    map[ast.Node]bool
	// redirect is the first place that takes the standard output away.
	redirect token.Position
	// callsRun and branches say that it has a call like m.Run, and a condition that could skip it.
	callsRun, branches bool
}

func (p *codebase) startUp(importPath string) *startUp {
	s := &startUp{project: p, seen: map[ast.Node]bool{}}
	pkg := p.folder(p.dirOf(importPath))
	s.follow(pkg, "TestMain")
	main := *s // the conditions of init functions skip nothing
	s.initialise(pkg, true)
	main.redirect = s.redirect
	return &main
}

// initialise visits the init functions of a package and of those that it imports.
func (s *startUp) initialise(pkg *sourcePackage, withTests bool) {
	for _, file := range pkg.files {
		if s.seen[file.syntax] || !withTests && strings.HasSuffix(file.path, "_test.go") {
			continue
		}
		s.seen[file.syntax] = true
		for _, spec := range file.syntax.Imports {
			s.initialise(s.project.folder(s.project.dirOf(literal(spec.Path))), false)
		}
		for _, f := range file.functions() {
			if f.Name.Name == "init" {
				s.enter(pkg, f)
			}
		}
	}
}

// follow visits every function and method of a name, since no types are at hand to choose among them.
func (s *startUp) follow(pkg *sourcePackage, name string) {
	for _, f := range pkg.functions[name] {
		s.enter(pkg, f)
	}
}

func (s *startUp) enter(pkg *sourcePackage, f function) {
	if s.seen[f.FuncDecl] {
		return
	}
	s.seen[f.FuncDecl] = true
	for node := range ast.Preorder(f.Body) {
		if takesStdout(node) && !s.redirect.IsValid() {
			s.redirect = f.file.positions.Position(node.Pos())
		}
		s.visit(node, pkg, f.file)
	}
}

func (s *startUp) visit(node ast.Node, pkg *sourcePackage, file *sourceFile) {
	switch node := node.(type) {
	case *ast.IfStmt, *ast.SwitchStmt:
		s.branches = true
	case *ast.CallExpr:
		s.callsRun = s.callsRun || calledName(node) == "Run" && len(node.Args) == 0
		s.follow(pkg, calledName(node))
	case *ast.SelectorExpr:
		for _, spec := range file.syntax.Imports {
			if imported := literal(spec.Path); isNamed(node.X, path.Base(imported)) || spec.Name != nil && isNamed(node.X, spec.Name.Name) {
				s.follow(s.project.folder(s.project.dirOf(imported)), node.Sel.Name)
			}
		}
	}
}

// takesStdout recognises code that replaces or closes os.Stdout, or the descriptor behind it.
func takesStdout(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.AssignStmt:
		return slices.ContainsFunc(node.Lhs, isStdout)
	case *ast.UnaryExpr:
		return node.Op == token.AND && isStdout(node.X)
	case *ast.SelectorExpr:
		return node.Sel.Name == "Close" && isStdout(node.X) || node.Sel.Name == "Dup2" || node.Sel.Name == "Dup3"
	}
	return false
}

func isStdout(expression ast.Expr) bool {
	if pointer, isPointer := expression.(*ast.StarExpr); isPointer {
		expression = pointer.X
	}
	return selects(expression, "os", "Stdout")
}

func isNamed(node ast.Node, name string) bool {
	identifier, isIdentifier := node.(*ast.Ident)
	return isIdentifier && identifier.Name == name
}
