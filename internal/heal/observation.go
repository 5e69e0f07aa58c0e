package heal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/event"
	"fixloop/internal/heal/flow"
	"fixloop/internal/heal/locator"
	"fixloop/internal/heal/locator/seen"
	"fixloop/internal/report"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/execute"
)

// observation is what one experiment showed.
type observation struct {
	execute.Execution
	tests map[event.Identity]outcome
	// loaded holds the hashes that each project file had when a runner read it.
	loaded map[string][]string
	// ranEdited holds the files whose edited copies a runner loaded.
	ranEdited map[string]bool
	offers    []record
	steps     []stepRecord
	// records holds, for a run of the base commit, what the tests of each file found.
	records map[string]*seen.Suite
	// pages holds the path of the saved page, by index in Failures.
	pages map[int]string

	// isWhole says that it is of the whole command.
	isWhole bool
	// edits were laid over the files, and failures is Failures in a steady order.
	edits    []flow.Edit
	failures []*failure
}

type outcome struct {
	event.Test
	status event.Status
	flaky  bool
}

func newObservation() *observation {
	return &observation{
		tests:     map[event.Identity]outcome{},
		loaded:    map[string][]string{},
		ranEdited: map[string]bool{},
		records:   map[string]*seen.Suite{},
		pages:     map[int]string{},
	}
}

func (o *observation) noteTest(ended *event.Event) {
	// One script may run a test twice, and a pass the second time undoes no failure.
	if earlier := o.tests[ended.Test.Identity()]; earlier.status != event.Failed || ended.Replaces == event.Failed {
		o.tests[ended.Test.Identity()] = outcome{ended.Test, ended.Status, ended.Flaky}
	}
}

func (o *observation) noteRecord(r record) {
	switch r.Type {
	case "loaded":
		o.loaded[r.File] = append(o.loaded[r.File], r.Hash)
	case "step":
		o.steps = append(o.steps, r.Step)
	case "offers":
		o.offers = append(o.offers, r)
	}
}

func (o *observation) passes(test event.Identity) bool { return o.tests[test].status == event.Passed }

func (o *observation) verdict() (result report.Result, reason string) {
	return collect.Verdict(o.Summary, o.Errors, false)
}

// untrusted returns the reason why a run shows nothing, if there is one.
func (o *observation) untrusted() error {
	if len(o.Healed) > 0 {
		return errors.New("run-time healing could not be turned off")
	}
	verdict, reason := o.verdict()
	if verdict != report.Error {
		return nil
	}
	reason = strings.TrimSuffix(reason, " (--allow-empty accepts that)")
	if tail := strings.TrimSpace(clip.Tail(o.Log, 500)); len(o.Invocations) == 0 && tail != "" && !strings.Contains(reason, tail) {
		reason += "; its output ends: " + tail
	}
	return errors.New(reason)
}

func (o *observation) find(key failureKey) *failure {
	if i := slices.IndexFunc(o.failures, func(f *failure) bool { return f.key == key }); i >= 0 {
		return o.failures[i]
	}
	return nil
}

// failure is a failed test or hook, with what is known of the step that it failed at.
type failure struct {
	*collect.Failure
	key failureKey
	// step is that step as code, or empty, and locator the part of it that finds an element.
	step, locator string
	// index counts the test's earlier steps, as the record does.
	index int
	// stack starts at the step's call, and has the places of the files on disk.
	stack  []flow.Place
	page   string
	offers []offer
	// isForeseen marks a stale step that a scout got past. Its Failure is the test's first.
	isForeseen bool
}

// isAt reports whether two failures are at one call, with one locator. The other may be nil.
func (f *failure) isAt(other *failure) bool {
	return other != nil && f.locator == other.locator && len(f.stack) > 0 && len(other.stack) > 0 && f.stack[0] == other.stack[0]
}

// stopKey tells a failure from those that its test comes to later.
type stopKey struct {
	failureKey
	locator string
}

func (f *failure) stop() stopKey { return stopKey{f.key, f.locator} }

// failureKey is the same for a failure in any run. A hook has no name, and its selector tells its suite.
type failureKey struct {
	event.Identity
	file, selector string
}

func keyOf(f *collect.Failure) failureKey {
	if f.Test.Name != "" {
		return failureKey{Identity: f.Test.Identity()}
	}
	return failureKey{f.Test.Identity(), f.Test.File, f.Test.Selector}
}

func (f *failure) isTest() bool { return f.Test.Name != "" }

func (f *failure) title() string {
	if f.isTest() {
		return f.Test.Name
	}
	return "the tests of " + cmp.Or(f.Test.Suite, "the command")
}

// observe runs an experiment with the changes that some edits make. An error means that healing cannot go on.
func (s *session) observe(ctx context.Context, purpose string, e experiment, edits []flow.Edit) (*observation, error) {
	changes, err := changesOf(edits)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, fatal{err}
	}
	s.runs++
	s.tell(s.show(purpose))
	e.changes = changes
	o, err := s.execute(ctx, e)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, fatal{err}
	}
	o.edits, o.isWhole = edits, len(e.only) == 0
	s.suite.learn(o.loaded)
	for _, change := range changes {
		if err := s.suite.fresh(change.Path); err != nil {
			return nil, err
		}
	}
	for i := range o.Failures {
		o.failures = append(o.failures, s.examine(o, i))
	}
	slices.SortStableFunc(o.failures, func(a, b *failure) int {
		return cmp.Or(cmp.Compare(a.Test.File, b.Test.File), a.Test.Line-b.Test.Line,
			cmp.Compare(a.Test.Suite, b.Test.Suite), cmp.Compare(a.Test.Name, b.Test.Name))
	})
	return o, nil
}

// fatal marks an error that ends the session, where any other only rules out one candidate.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

func isFatal(err error) bool { return errors.As(err, &fatal{}) }

func (s *session) examine(o *observation, index int) *failure {
	f := &failure{Failure: &o.Failures[index], key: keyOf(&o.Failures[index]), page: o.pages[index]}
	step, frames := failedStep(f.Failure)
	s.place(f, step, frames, o.edits)
	for _, each := range o.steps {
		if s.isStepOf(f, each) && locatorOf(each.Code) == f.locator {
			f.index = each.Index
		}
	}
	for _, r := range o.offers {
		// The runner's name for a scenario has the feature before the title, and may have a browser after it.
		named := !f.isTest() || strings.HasSuffix(f.Test.Name, ": "+r.Test) || strings.Contains(f.Test.Name, ": "+r.Test+" [")
		if named && s.reports.Path(r.File) == s.reports.Path(f.Test.File) && strings.HasPrefix(f.step, "I."+r.Method+"(") {
			f.offers = r.Offers
		}
	}
	return f
}

// place says at which step a failure arose, in a run with some edits.
func (s *session) place(f *failure, step string, frames []event.Frame, edits []flow.Edit) {
	f.step, f.locator = step, locatorOf(step)
	for _, frame := range frames {
		if place := (flow.Place{File: s.reports.Path(frame.File), Line: frame.Line, Column: frame.Column}); frame.File != "" {
			f.stack = append(f.stack, onDisk(place, edits))
		}
	}
}

func locatorOf(code string) string {
	step, err := locator.ParseStep(code)
	if err != nil {
		return ""
	}
	return step.Locator()
}

// isStepOf reports whether a step belongs to a failure's test, or to the file of its hook.
func (s *session) isStepOf(f *failure, step stepRecord) bool {
	return (!f.isTest() || f.Test.Name == step.Test) && s.reports.Path(step.File) == s.reports.Path(f.Test.File)
}

// failedStep returns the code of the step that a failure arose in, and its stack.
func failedStep(f *collect.Failure) (string, []event.Frame) {
	if f.From.Runner == playwright {
		// When a test runs out of time, the first problem says only that. The next names the step.
		for _, problem := range f.Problems {
			if step := locator.PlaywrightStep(problem.Message); step != "" || problem.Kind == event.Assertion {
				return step, problem.Trace
			}
		}
	}
	if f.From.Runner == codeceptjs && len(f.Problems) > 0 {
		for _, step := range f.Steps {
			if step.Failed && strings.HasPrefix(step.Text, "I.") {
				return step.Text, append([]event.Frame{{File: step.File, Line: step.Line, Column: step.Column}}, f.Problems[0].Trace...)
			}
		}
	}
	return "", nil
}

// describe says in a line where and how a test failed.
func (s *session) describe(f *failure) string {
	if f.isForeseen {
		return fmt.Sprintf("%s:%d (%s)", f.stack[0].File, f.stack[0].Line, f.locator)
	}
	explained := s.reports.Failure(f.Failure)
	if explained.File == "" {
		return explained.FirstLine()
	}
	return fmt.Sprintf("%s (%s)", explained.Where(), explained.FirstLine())
}
