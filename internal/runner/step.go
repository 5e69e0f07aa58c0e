package runner

import (
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"fixloop/internal/base/project"
)

// Step is a program that a script or a task calls.
type Step struct {
	Command
	// Opaque says that the shell has more of a part in it than Command shows.
	Opaque bool
	// Bound says that it depends on more than the success of the steps before it: on a condition, a pipe, a server.
	Bound bool
	// Hidden says that what it prints may go elsewhere: to a file, a pipe or a variable.
	Hidden bool
	// Repeats says that it stands in a loop or a function.
	Repeats bool
	// Gated says that it may not start if the step before it fails. Strict says so of all that follow in its shell.
	Gated, Strict bool
}

// Split lists the programs that a shell script calls, when it starts as within does.
func Split(text string, within Step) []Step {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	return stepsIn(parsed, within)
}

func stepsIn(shell syntax.Node, within Step) (steps []Step) {
	var boundTo, hiddenTo, repeatsTo uint // the offsets at which such constructs end
	joinedBy := map[syntax.Node]syntax.BinCmdOperator{}
	syntax.Walk(shell, func(node syntax.Node) bool {
		if node == nil {
			return true
		}
		here := within
		here.Bound = here.Bound || node.Pos().Offset() < boundTo
		here.Hidden = here.Hidden || node.Pos().Offset() < hiddenTo
		here.Repeats = here.Repeats || node.Pos().Offset() < repeatsTo
		if part := hiddenPart(node); part != nil {
			hiddenTo = max(hiddenTo, part.End().Offset())
		}
		if binds(node) || joinedBy[node] == syntax.OrStmt {
			boundTo = max(boundTo, node.End().Offset())
		}
		switch node := node.(type) {
		case *syntax.Subshell:
			steps = append(steps, stepsIn(&syntax.File{Stmts: node.Stmts}, here)...)
			within.Gated = false
			return false
		case *syntax.ForClause, *syntax.WhileClause, *syntax.FuncDecl:
			repeatsTo = max(repeatsTo, node.End().Offset())
			within.Strict = true
		case *syntax.IfClause, *syntax.CaseClause:
			within.Strict = true
		case *syntax.BinaryCmd:
			joinedBy[node.Y] = node.Op
		case *syntax.Stmt:
			within.Bound = within.Bound || node.Background
			join, isJoined := joinedBy[node]
			within.Gated = within.Gated || join == syntax.AndStmt || !isJoined && within.Strict
		case *syntax.DeclClause:
			within.Opaque = true
		case *syntax.CallExpr:
			step := expanded(node, here)
			switch {
			case len(step.Args) == 0:
				within.Opaque = true
			case step.Args[0] == "." || step.Args[0] == "source":
				within.Opaque, within.Strict = true, true
			case step.Args[0] == "trap", step.Args[0] == "pushd", step.Args[0] == "unset":
				within.Bound = true
			case len(step.Args) == 2 && step.Args[0] == "cd":
				within.Dir = project.Abs(within.Dir, step.Args[1])
				within.Bound = step.Bound || step.Opaque || step.Repeats || step.Args[1] == "-"
			case step.Args[0] == "cd":
				within.Bound = true
			default:
				steps = append(steps, step)
				ends := step.Args[0] == "exit" || step.Args[0] == "set" && slices.ContainsFunc(step.Args, IsErrexit)
				within.Gated, within.Strict = false, within.Strict || ends
			}
		}
		return true
	})
	return steps
}

// IsErrexit reports whether a shell's option has it end at the first failure.
func IsErrexit(option string) bool {
	return option == "errexit" || strings.HasPrefix(option, "-") && strings.Contains(option, "e")
}

// binds reports whether the calls in a construct cannot be made on their own.
func binds(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Stmt:
		return node.Negated || hiddenPart(node) != nil
	case *syntax.IfClause, *syntax.CaseClause:
		return true
	}
	return hiddenPart(node) != nil
}

// hiddenPart returns the part of a construct whose output it takes, or nil.
func hiddenPart(node syntax.Node) syntax.Node {
	switch node := node.(type) {
	case *syntax.Stmt:
		if len(node.Redirs) > 0 {
			return node
		}
	case *syntax.BinaryCmd:
		if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
			return node.X
		}
	case *syntax.CmdSubst, *syntax.ProcSubst:
		return node
	}
	return nil
}

func expanded(call *syntax.CallExpr, step Step) Step {
	syntax.Walk(call, func(node syntax.Node) bool {
		_, isVariable := node.(*syntax.ParamExp)
		step.Opaque = step.Opaque || isVariable
		return true
	})
	config := &expand.Config{Env: expand.ListEnviron("PWD=" + step.Dir), ReadDir2: os.ReadDir, GlobStar: true}
	step.Env = slices.Clone(step.Env)
	for _, assignment := range call.Assigns {
		value, err := expand.Literal(config, assignment.Value)
		step.Env = append(step.Env, assignment.Name.Value+"="+value)
		step.Opaque = step.Opaque || err != nil
	}
	step.Args = nil
	for _, word := range call.Args {
		fields, err := expand.Fields(config, word)
		step.Args = append(step.Args, fields...)
		step.Opaque = step.Opaque || err != nil
	}
	if len(step.Args) == 0 && len(call.Args) > 0 { // a variable names the program
		var word strings.Builder
		_ = syntax.NewPrinter().Print(&word, call.Args[0]) // a Builder takes any write
		step.Args = []string{word.String()}
	}
	if len(step.Args) > 1 && slices.Contains([]string{"cross-env", "env", "exec"}, step.Args[0]) {
		for step.Args = step.Args[1:]; len(step.Args) > 0 && strings.Contains(step.Args[0], "="); {
			step.Env = append(step.Env, step.Args[0])
			step.Args = step.Args[1:]
		}
	}
	return step
}
