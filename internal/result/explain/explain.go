// Package explain turns collected failures into what a reader needs: places in
// the project, source, diffs and hints, with no secrets. It knows no runner,
// and reads files only through an fs.FS.
package explain

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/redact"
	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/result/collect"
)

// Explainer explains the failures of one project.
type Explainer struct {
	root         string
	files        *files
	redactor     *redact.Redactor
	contextLines int
	// named adds the secrets that only the failures' values tell of.
	named *redact.Values
}

// New returns an Explainer for the project at root, whose files are in project.
func New(root string, project fs.FS, redactor *redact.Redactor, contextLines int) *Explainer {
	cache := &files{project: project, lines: map[string][]string{}}
	return &Explainer{root: root, files: cache, redactor: redactor, contextLines: contextLines, named: redactor.Values()}
}

// Failure explains one failure, in full. Its ID is unique only after Arrange.
func (x *Explainer) Failure(from *collect.Failure) report.Failure {
	x.learn(heldIn(from.Problems))
	first := from.Problems[0]
	failure := report.Failure{
		Kind:       report.Kind(cmp.Or(first.Kind, event.Exception)),
		Suite:      from.Test.Suite,
		Test:       from.Test.Name,
		Occurrence: from.Test.Occurrence,
		Problem:    x.problem(first),
		Steps:      x.Steps(from.Steps),
		Tags:       x.Tags(from.Tags),
		Output:     strings.TrimRight(x.Text(from.Output), "\r\n"),
		NotRun:     from.NotRun,
		Artifacts:  mapValues(from.Artifacts, x.Path),
	}
	if failure.File == "" || failure.Line == 0 && failure.File == x.Path(from.Test.File) {
		failure.Place = x.Place(from.Test.File, from.Test.Line)
	}
	if from.Test.Name == "" {
		failure.Output = x.withoutRoot(failure.Output) // this is the runner's text, not a test's
	}
	failure.Source = x.excerpt(failure.Place)
	failure.Values = x.values(first.Values, &failure.Problem)
	for _, further := range from.Problems[1:] {
		failure.Errors = append(failure.Errors, x.problem(further))
	}
	failure.Hints = x.hints(from.Problems, &failure)
	failure.ID = idOf(&failure)[:shortID] // which must not depend on the secrets that are set
	failure.Suite, failure.Test = x.Name(failure.Suite), x.Name(failure.Test)
	return failure
}

func (x *Explainer) problem(from event.Problem) report.Problem {
	cause := x.cause(from)
	problem := report.Problem{Place: cause.Place, Type: cause.Type, Message: cause.Message, Trace: cause.Trace}
	for _, inner := range from.Causes {
		problem.Causes = append(problem.Causes, x.cause(inner))
	}
	if sides := from.Comparison; sides != nil {
		problem.Expression = x.Text(sides.Expression)
		problem.Expected, problem.Actual = x.Text(sides.Expected), x.Text(sides.Actual)
		if problem.Expected == problem.Actual {
			// Colour codes may be the very difference.
			problem.Expected = x.named.Message(sides.Expected)
			problem.Actual = x.named.Message(sides.Actual)
		}
		problem.Diff = x.Text(sides.Diff)
		if problem.Diff == "" {
			problem.Diff = diffValues(problem.Expected, problem.Actual)
		}
	}
	return problem
}

func (x *Explainer) cause(from event.Problem) report.Cause {
	cause := report.Cause{
		Type:    x.Text(from.Type),
		Message: strings.Trim(x.Text(from.Message), "\r\n"),
		Trace:   x.trace(from.Trace),
		Place:   x.Place(from.File, from.Line),
	}
	// An assertion's message is made of the test's own values, which stay as they are.
	if from.Kind != event.Assertion {
		cause.Message = x.withoutRoot(cause.Message)
	}
	if len(cause.Trace) > 0 && !inProject(cause.File) {
		cause.Place = cause.Trace[0].Place
	}
	return cause
}

// trace keeps the project's frames, and one of each run of equal ones.
func (x *Explainer) trace(frames []event.Frame) []report.Frame {
	var trace []report.Frame
	for _, frame := range frames {
		if place := x.Place(frame.File, frame.Line); inProject(place.File) {
			trace = append(trace, report.Frame{Place: place, Call: frame.Call})
		}
	}
	return slices.Compact(trace)
}

// Steps gives a scenario's steps their public form.
func (x *Explainer) Steps(from []event.Step) []report.Step {
	var steps []report.Step
	for _, step := range from {
		steps = append(steps, report.Step{
			Step: x.Text(step.Text), Place: x.Place(step.File, step.Line), Failed: step.Failed, Snippet: x.Text(step.Snippet),
		})
	}
	return steps
}

// Tags gives a test's tags their public form.
func (x *Explainer) Tags(from map[string]string) map[string]string { return mapValues(from, x.Text) }

func mapValues(from map[string]string, change func(string) string) map[string]string {
	if len(from) == 0 {
		return nil
	}
	changed := make(map[string]string, len(from))
	for name, value := range from {
		changed[name] = change(value)
	}
	return changed
}

// Name hides the secrets in the name of a test or suite, and changes nothing else.
func (x *Explainer) Name(name string) string { return x.named.Message(name) }

// Source hides the secrets in a line of source.
func (x *Explainer) Source(line string) string { return x.named.Source(line) }

// Text makes run-time text fit to print and to store.
func (x *Explainer) Text(text string) string {
	if text == "" {
		return ""
	}
	return x.named.Message(clip.Colour(text))
}
