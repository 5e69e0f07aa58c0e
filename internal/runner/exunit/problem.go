package exunit

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
)

var (
	handle       = lazy.Compile(`#(PID|Reference|Port)<[\d.]+>`)
	functionHash = lazy.Compile(`#Function<\d+\.\d+`)
	logTime      = lazy.Compile(`(?m)^(?:\x1b\[\d+m)?(?:\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d\.\d{3} `)
	blankLines   = lazy.Compile(`\n(?:\s*\n)+`)
	hookCall     = lazy.Compile(`\.__ex_unit_setup|\.__ex_unit__/2|^ExUnit\.OnExitHandler\.`)
	expectedCode = lazy.Compile(`^@?(?:expected|want)\w*$`)
)

func withoutNoise(text string) string {
	return functionHash().ReplaceAllString(handle().ReplaceAllString(text, "#$1<…>"), "#Function<…")
}

// capturedLog drops the clock and the empty lines of Logger's default format.
func capturedLog(text string) string {
	return strings.TrimSpace(blankLines().ReplaceAllString(logTime().ReplaceAllString(withoutNoise(text), ""), "\n"))
}

func (r *run) problems(failures []failure) []event.Problem {
	var problems []event.Problem
	for _, from := range failures {
		problems = append(problems, r.problem(from))
	}
	return problems
}

func (r *run) problem(from failure) event.Problem {
	problem := event.Problem{Kind: event.Exception, Type: from.Class, Message: strings.TrimSpace(from.Message)}
	problem.Trace = r.ownFrames(from.Frames)
	switch {
	case from.Assertion != nil:
		problem.Kind = event.Assertion
		problem.Comparison = from.Assertion.comparison()
		if problem.Comparison == nil {
			problem.Message += from.Assertion.details()
		}
	case from.Class == "ExUnit.TimeoutError":
		problem.Kind = event.Timeout
		problem.Message, _, _ = strings.Cut(problem.Message, " You can change the timeout")
	case from.Class == "":
		problem.Type = from.How
	}
	if from.How == "linked" {
		problem.Hints = []string{"this ended a linked process, which took the test's own process with it"}
		if problem.Type == from.How {
			problem.Type = "exit"
		}
	}
	inHook := slices.ContainsFunc(from.Frames, func(f frame) bool { return hookCall().MatchString(f.Call) })
	if inHook && problem.Kind != event.Timeout {
		problem.Kind = event.Setup
	}
	problem.Message = withoutNoise(problem.Message)
	return problem
}

// ownFrames finds each frame's file. Those of Elixir and of dependencies are relative
// too, and "lib/task.ex" must not be taken for the project's file of that name.
func (r *run) ownFrames(frames []frame) []event.Frame {
	var own []event.Frame
	for _, from := range frames {
		dir := r.suite.Deps[from.App]
		if from.App == "" || from.App == r.suite.App {
			dir = r.suite.Dir
		}
		file := project.Abs(dir, strings.TrimPrefix(from.File, "(for doctest at) "))
		// ExUnit's generated dispatcher points at the module's first line.
		if dir != "" && from.File != "" && owns(r.Root, file) && !strings.HasSuffix(from.Call, ".__ex_unit__/2") {
			own = append(own, event.Frame{File: file, Line: from.Line, Call: from.Call})
		}
	}
	return own
}

// owns reports whether a file exists and is the project's own.
func owns(root, file string) bool {
	relative, err := filepath.Rel(root, file)
	if err != nil || !filepath.IsLocal(relative) || !project.Holds(root, relative) {
		return false
	}
	dir := root
	for folder := range strings.SplitSeq(relative, string(filepath.Separator)) {
		if (folder == "deps" || folder == "_build") && project.Holds(dir, "mix.exs") {
			return false
		}
		dir = filepath.Join(dir, folder)
	}
	return true
}

// comparison is nil for operators such as < and =~, which have no expected side.
func (a *assertion) comparison() *event.Comparison {
	sides := &event.Comparison{Actual: withoutNoise(a.Left), Expected: withoutNoise(a.Right), Expression: a.Code}
	reversed := looksExpected(a.Literal[0], a.LeftCode, a.Left) && !looksExpected(a.Literal[1], a.RightCode, a.Right)
	switch {
	case a.Left == "" || a.Right == "" || strings.HasPrefix(a.Code, "refute"):
		return nil
	case !a.Pattern && !a.Doctest && a.Operator != "==" && a.Operator != "===":
		return nil
	case a.Pattern, reversed && !a.Doctest:
		sides.Expected, sides.Actual = sides.Actual, sides.Expected
	}
	return sides
}

// looksExpected reports whether code is a literal, prints as itself like a sigil, or is named for what it holds.
func looksExpected(literal bool, code, value string) bool {
	return literal || code == value || expectedCode().MatchString(code)
}

// details is the rest of an assertion, under the labels that ExUnit prints.
func (a *assertion) details() string {
	parts := [][2]string{{"code:  ", a.Code}, {"left:  ", a.Left}, {"right: ", a.Right}}
	for i, arg := range a.Args {
		parts = append(parts, [2]string{"argument " + strconv.Itoa(i+1) + ": ", arg})
	}
	for _, message := range a.Mailbox {
		parts = append(parts, [2]string{"mailbox: ", message})
	}
	var text strings.Builder
	for _, part := range parts {
		if part[1] != "" {
			text.WriteString("\n" + part[0] + strings.ReplaceAll(part[1], "\n", "\n       "))
		}
	}
	return text.String()
}
