package node

import (
	"cmp"
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

// codeceptTest is a scenario as probes/codeceptjs.cjs describes it.
type codeceptTest struct {
	File, Feature, Title string
	Occurrence           int
	Tags                 []string
	// Line is known in Gherkin. Otherwise it is somewhere in Stack.
	Line  int
	Stack string
}

// codeceptStep is one call on I. Its Text is code.
type codeceptStep struct {
	Text, Stack, Snippet string
	Failed               bool
	// Story is the Gherkin step that made the call.
	Story *event.Step
}

func (l *codeceptListener) identify(t codeceptTest) event.Test {
	test := l.run.fileTest(t.File)
	test.Name = t.Feature + ": " + t.Title + l.variant
	test.Occurrence = t.Occurrence
	test.Line = cmp.Or(t.Line, lineIn(t.File, t.Stack))
	test.Selector = featurePattern(t.Feature) + literal(t.Title) + "$"
	return test
}

// featurePattern matches the start of a full title. That of a retry has no colon, and --grep would drop it.
func featurePattern(feature string) string { return "^" + literal(feature) + ":? " }

func (s codeceptStep) frames(r *run) []event.Frame {
	_, frames := splitStack(s.Stack)
	return ownFrames(r, frames)
}

// codeceptSteps places each step at its call, and puts before it the step of the feature file that it is part of.
func codeceptSteps(r *run, recorded []codeceptStep, file string) []event.Step {
	var steps []event.Step
	var story event.Step
	for _, each := range recorded {
		if each.Story != nil && *each.Story != story {
			story = *each.Story
			steps = append(steps, event.Step{Text: story.Text, File: file, Line: story.Line})
		}
		step := event.Step{Text: each.Text, Failed: each.Failed, Snippet: each.Snippet}
		if frames := each.frames(r); len(frames) > 0 {
			step.File = frames[0].File
			step.Line = frames[0].Line
			step.Column = frames[0].Column
		}
		steps = append(steps, step)
	}
	return steps
}

var (
	codeceptTimeout = lazy.Compile(`Timeout \d+m?s exceeded|(?:still not|did not|was not|wasn't) .* after [\d.]+ sec|timed out`)
	// codeceptMissing matches the errors of a step that found no element.
	codeceptMissing = lazy.Compile(`not found|still not|to be seen|not seen|is not visible|waiting for `)
)

// explain gives a failure its problem, steps, output and page.
func (l *codeceptListener) explain(e *event.Event, data codeceptRecord) {
	problem := data.Error.problem()
	problem.Message = stableCallLog(clip.Colour(problem.Message))
	problem.Trace = ownFrames(l.run, problem.Trace)
	isTimeout := codeceptTimeout().MatchString(problem.Message) || slices.Contains(codeceptTimeouts, problem.Type)
	if isTimeout && problem.Kind != event.Assertion {
		problem.Kind = event.Timeout
	}
	// "Expected true, got false" adds nothing. The message is then the helper's own, so its paths may be shortened.
	if sides := problem.Comparison; sides != nil && sides.Expected == "true" && sides.Actual == "false" {
		problem.Comparison = nil
		problem.Message = strings.ReplaceAll(problem.Message, " "+l.run.launch.Root, " .")
	}
	failedLookup := ""
	// The error of a step has no frame of the test, which had long returned when the step ran.
	if i := slices.IndexFunc(data.Steps, func(step codeceptStep) bool { return step.Failed }); i >= 0 {
		step := data.Steps[i]
		problem.Trace = slices.Concat(problem.Trace, step.frames(l.run))
		if step.Story != nil {
			problem.Trace = append(problem.Trace, event.Frame{File: data.Test.File, Line: step.Story.Line})
		}
		if codeceptMissing().MatchString(problem.Message) {
			failedLookup = step.Text
		}
	}
	e.Problems = []event.Problem{problem}
	e.Output = data.Output
	e.Steps = stepsToFailure(l.run, codeceptSteps(l.run, data.Steps, data.Test.File))
	l.run.pages.attach(e, data.Capture, failedLookup)
}

var codeceptTimeouts = []string{"TimeoutError", "TestTimeoutError", "StepTimeoutError"}
