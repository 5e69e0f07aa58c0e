package node

import (
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

// playwrightError is Playwright's TestError. Its message starts with the error's class, and has colour codes.
type playwrightError struct {
	Message, Stack string
	Location       *event.Frame
	Cause          *playwrightError
}

// playwrightStep is a node of Playwright's tree of steps.
type playwrightStep struct {
	Title, Subtitle, Category string
	// Hook is beforeAll, beforeEach, afterEach or afterAll.
	Hook     string
	Location *event.Frame
	Error    string
	Steps    []playwrightStep
}

var (
	playwrightAssertion = lazy.Compile(`(?m)^expect(?:\.\w+)?\(\w*\)\.|^A snapshot doesn't exist`)
	playwrightTimeout   = lazy.Compile(`^(?:[\w.]+: )?(?:Test timeout|Tearing down .* timeout|Fixture .* timeout|".*" hook timeout|Timeout \d+ms exceeded)`)
	playwrightHookLimit = lazy.Compile(`^"(beforeAll|afterAll)" hook timeout`)
	playwrightSides     = lazy.Compile(`(?ms)^Expected(?: [a-z]+)?: +(.*?)\nReceived(?: [a-z]+)?: +(.*?)(?:\nTimeout: .*?)?(?:\n\n|\n  - |\z)`)
	playwrightDiff      = lazy.Compile(`(?m)^- Expected.*\n\+ Received.*\n\n((?:(?:[-+ ] .*|[-+]|@@.*)(?:\n|\z))+)`)
	// babelExcerpt is the source that follows a syntax error, which the report has anyway.
	babelExcerpt = lazy.Compile(`(?m)^(?:[> ] *\d+ \|| +\|).*\n?`)
)

func (e playwrightError) problem(r *run) event.Problem {
	p := event.Problem{Kind: event.Exception, Message: clip.Colour(e.Message)}
	_, frames := thrown{Message: e.Message, Stack: e.Stack}.split()
	p.Trace = ownFrames(r, frames)
	if len(p.Trace) == 0 && e.Location != nil {
		p.Trace = ownFrames(r, []event.Frame{*e.Location})
	}
	p.Type, p.Message = cutClass(p.Message)
	switch {
	case playwrightAssertion().MatchString(p.Message) || p.Type == "AssertionError":
		p.Kind = event.Assertion
		p.Type = ""
		p.Message, p.Comparison = playwrightComparison(p.Message)
	case p.Type == "TimeoutError" || playwrightTimeout().MatchString(p.Message):
		p.Kind = event.Timeout
	case strings.HasPrefix(p.Message, "worker process exited unexpectedly"):
		p.Kind = event.Crash
	case p.Type == "SyntaxError":
		p.Message = babelExcerpt().ReplaceAllString(p.Message, "")
	}
	p.Message = stableCallLog(p.Message)
	if e.Cause != nil {
		p.Causes = flatten(e.Cause.problem(r))
	}
	return p
}

// playwrightComparison takes the two sides out of an assertion's message, the only place that has them.
func playwrightComparison(message string) (string, *event.Comparison) {
	head, log, _ := strings.Cut(message, "\nCall log:\n")
	var sides *event.Comparison
	if at := playwrightSides().FindStringSubmatchIndex(head); at != nil && !strings.HasPrefix(head[at[2]:], "not ") {
		sides = &event.Comparison{Expected: head[at[2]:at[3]], Actual: strings.TrimRight(head[at[4]:at[5]], "\n")}
		head = head[:at[0]] + head[at[1]:]
	} else if at := playwrightDiff().FindStringSubmatchIndex(head); at != nil {
		shown, _, partial := readDiff(head[at[2]:at[3]])
		sides = &event.Comparison{Expected: shown.Expected, Actual: shown.Actual}
		if partial {
			sides = &event.Comparison{Diff: shown.Diff}
		}
		head = head[:at[0]] + head[at[1]:]
	} else {
		return message, nil
	}
	head = strings.ReplaceAll(strings.TrimSpace(head), "\n\n", "\n")
	// From the call log, keep only the element that was found.
	for line := range strings.Lines(log) {
		if _, element, found := strings.Cut(line, "locator resolved to <"); found {
			return head + "\nCall log:\nlocator resolved to <" + element, sides
		}
	}
	return head, sides
}

// stepsFailingWith returns the steps that ended with an error, from the outermost inwards.
func stepsFailingWith(err playwrightError, steps []playwrightStep) []*playwrightStep {
	for i := range steps {
		step := &steps[i]
		// A step that polls repeats its inner steps any number of times.
		var inner []*playwrightStep
		if !step.polls() {
			inner = stepsFailingWith(err, step.Steps)
		}
		if len(inner) > 0 || step.Error != "" && clip.Colour(step.Error) == clip.Colour(err.Message) {
			return append([]*playwrightStep{step}, inner...)
		}
	}
	return nil
}

func (s *playwrightStep) polls() bool {
	return s.Category == "expect" || strings.HasPrefix(s.Title, `Expect "`)
}

// suiteHookOf says whether an error is that of a beforeAll or an afterAll.
func suiteHookOf(err playwrightError, steps []playwrightStep) string {
	if hook := playwrightHookLimit().FindStringSubmatch(clip.Colour(err.Message)); hook != nil {
		return hook[1]
	}
	for _, step := range stepsFailingWith(err, steps) {
		if strings.HasSuffix(step.Hook, "All") {
			return step.Hook
		}
	}
	return ""
}

// playwrightFailure returns the problems that errors amount to, and the steps that led to the first.
func playwrightFailure(r *run, errors []playwrightError, tree []playwrightStep, hook string) ([]event.Problem, []event.Step) {
	var problems []event.Problem
	for _, err := range errors {
		problems = append(problems, err.problem(r))
	}
	// A test's timeout is followed by the error of the action that it cut short, which says more.
	if first := problems[0]; len(problems) > 1 && first.Kind == event.Timeout && first.Type == "" && len(problems[1].Trace) > 0 {
		problems = problems[1:]
		errors = errors[1:]
		problems[0].Kind = event.Timeout
		if !strings.Contains(problems[0].Message, first.Message) {
			problems[0].Message = first.Message + "\n" + problems[0].Message
		}
	}
	failing := stepsFailingWith(errors[0], tree)
	inHook := slices.ContainsFunc(failing, func(step *playwrightStep) bool { return step.Category == "hook" })
	if hook != "" || inHook && len(failing) > 1 && problems[0].Kind != event.Crash {
		problems[0].Kind = event.Setup
	}
	var steps []event.Step
	var walk func([]playwrightStep, string)
	walk = func(nodes []playwrightStep, within string) {
		for i := range nodes {
			node := &nodes[i]
			if node.isUsers(r) && within == hook {
				text := strings.TrimSpace(node.Title + " " + node.Subtitle)
				failed := len(failing) > 0 && node == failing[len(failing)-1]
				at := node.Location
				steps = append(steps, event.Step{Text: text, File: at.File, Line: at.Line, Column: at.Column, Failed: failed})
			}
			if strings.HasSuffix(node.Hook, "All") {
				walk(node.Steps, node.Hook)
			} else if !node.polls() {
				walk(node.Steps, within)
			}
		}
	}
	walk(tree, "")
	return problems, stepsToFailure(r, steps)
}

// isUsers reports whether the project's code asked for the step, and not a fixture of Playwright's.
func (s *playwrightStep) isUsers(r *run) bool {
	inProject := s.Location != nil && len(ownFrames(r, []event.Frame{*s.Location})) > 0
	return inProject && slices.Contains([]string{"test.step", "pw:api", "expect"}, s.Category)
}
