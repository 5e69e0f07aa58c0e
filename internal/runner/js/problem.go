package js

import (
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

var (
	anyFrame  = lazy.Compile(`^ {4,}at \S`)
	caretLine = lazy.Compile(`^\s*[~^]+$`)
	className = lazy.Compile(`^(error|[A-Z][\w$.]*)(?: \[\w+\])?(?:: |$)`)
)

// Problem reads an error as a runtime prints it: "Class: message", a line of source
// with a caret under it, frames and causes. A relative path is from dir.
func Problem(text, dir string) event.Problem {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	var causes []event.Problem
	for i := 1; i < len(lines); i++ {
		if rest, found := strings.CutPrefix(lines[i], "Caused by: "); found && anyFrame().MatchString(lines[i-1]) {
			cause := Problem(rest+"\n"+strings.Join(lines[i+1:], "\n"), dir)
			causes = append([]event.Problem{cause}, cause.Causes...)
			causes[0].Causes = nil
			lines = lines[:i]
		}
	}
	// A message may quote a stack, so the error's own is the last.
	end := len(lines)
	for end > 0 && !anyFrame().MatchString(lines[end-1]) {
		end--
	}
	start := end
	for start > 0 && anyFrame().MatchString(lines[start-1]) {
		start--
	}
	problem := event.Problem{Kind: event.Exception, Causes: causes}
	for _, line := range lines[start:end] {
		if frame, named := Frame(line, dir); named {
			problem.Trace = append(problem.Trace, frame)
		}
	}
	if end > 0 {
		lines = lines[:start]
	}
	if last := len(lines) - 1; last > 1 && caretLine().MatchString(lines[last]) {
		lines = lines[:last-1]
	}
	message := strings.Join(lines, "\n")
	if class := className().FindStringSubmatch(message); class != nil && (class[0] != class[1] || isError(class[1])) {
		message = strings.TrimPrefix(message, class[0])
		problem.Type = strings.TrimPrefix(class[1], "error")
	}
	problem.Message, problem.Comparison = compare(strings.TrimRight(message, " \n"))
	if problem.Message == "" {
		problem.Message = problem.Type
	}
	isCheck := strings.HasSuffix(problem.Type, "AssertionError") || strings.HasPrefix(message, "expect(")
	if isCheck || problem.Comparison != nil {
		problem.Kind = event.Assertion
	}
	return problem
}

// AsBuild makes a problem one of building, at its innermost frame, so that it counts once however many files it stops.
func AsBuild(problem event.Problem) event.Problem {
	problem.Kind = event.Build
	if len(problem.Trace) > 0 {
		problem.File, problem.Line = problem.Trace[0].File, problem.Trace[0].Line
	}
	return problem
}

func isError(class string) bool { return strings.HasSuffix(class, "Error") }

// diffs are the forms in which two values are printed as one text. The groups are the message and the lines.
var diffs = []struct {
	find     func(string) []string
	margin   int
	expected byte
}{
	{finder(`(?s)^(.*?)\n\n(.*)\n\n- Expected +- \d+\n\+ Received +\+ \d+$`), 2, '-'}, // Bun's expect
	{finder(`(?s)^(.*?)\s+\[Diff\] Actual / Expected\n+(.*)$`), 4, '+'},               // Deno's @std
	{finder(`(?s)^(.*?)\n\+ actual - expected\n\n(.*)$`), 2, '-'},                     // node:assert
}

func finder(pattern string) func(string) []string {
	compiled := lazy.Compile(pattern)
	return func(text string) []string { return compiled().FindStringSubmatch(text) }
}

var (
	expectedReceived = finder(`(?s)^(.*?)\n\nExpected: ([^\n]*)\nReceived: ([^\n]*)$`)
	notIdentical     = finder(`^(Expected values to be strictly (?:deep-)?equal:)\n\n(.*) !== (.*)$`)
	// relation matches the matchers whose "Expected" is no value that the other should equal.
	relation = lazy.Compile(`^(?:not |[<>]=? )`)
)

// compare takes the two values out of a message, where both are there in full.
func compare(message string) (string, *event.Comparison) {
	if parts := expectedReceived(message); parts != nil && !relation().MatchString(parts[2]) {
		return parts[1], &event.Comparison{Expected: parts[2], Actual: parts[3]}
	}
	if parts := notIdentical(message); parts != nil {
		return parts[1], &event.Comparison{Expected: parts[3], Actual: parts[2]}
	}
	for _, form := range diffs {
		if parts := form.find(message); parts != nil {
			if sides := sidesOf(parts[2], form.margin, form.expected); sides != nil {
				return parts[1], sides
			}
		}
	}
	return message, nil
}

// sidesOf returns nil for a diff that leaves lines out.
func sidesOf(diff string, margin int, expectedSign byte) *event.Comparison {
	var expected, actual []string
	for line := range strings.SplitSeq(diff, "\n") {
		line += strings.Repeat(" ", max(0, margin-len(line)))
		sign, text := line[0], line[margin:]
		if !slices.Contains([]byte(" +-"), sign) || strings.HasPrefix(strings.TrimSpace(line), "... ") {
			return nil
		}
		if sign == ' ' && strings.TrimSpace(text) == "^" {
			continue // node:assert points at the first difference
		}
		if sign == ' ' || sign == expectedSign {
			expected = append(expected, text)
		}
		if sign != expectedSign {
			actual = append(actual, text)
		}
	}
	return &event.Comparison{Expected: strings.Join(expected, "\n"), Actual: strings.Join(actual, "\n")}
}
