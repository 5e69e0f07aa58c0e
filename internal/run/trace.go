package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/git"
	"fixloop/internal/event"
	"fixloop/internal/loop/history"
	"fixloop/internal/loop/store"
	"fixloop/internal/loop/verify"
	"fixloop/internal/report"
	"fixloop/internal/result/view"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/plan"
	"fixloop/internal/run/reporter"
	"fixloop/internal/run/tracing"
	"fixloop/internal/run/trial"
	"fixloop/internal/runner"
)

// gistSize is how much of an error a note about it quotes.
const gistSize = 300

// TraceRequest is one call of `fixloop trace`.
type TraceRequest struct {
	// Target is the project's usual one. Its command stands in for a stored one that had a secret.
	Target
	ID string
	// Function asks for the lines of a function, and At, as FILE:LINE, for the visits of a line.
	Function, At string
	// Timeout and OnTrial are as in Request.
	Timeout time.Duration
	OnTrial func(what string)
}

// Trace runs the test of a failure again, and tells what calls it made. It stores nothing.
func Trace(ctx context.Context, request TraceRequest) (*report.Traced, error) {
	ctx, cancel := limited(ctx, request.Timeout)
	defer cancel()
	found, err := Find(request.Workdir, request.ID, view.Defaults())
	if err != nil {
		return nil, err
	}
	p, _ := plan.New(request.Target) // the failure has its own command, so none need be found
	if p.Root, err = nearestStored(request.Workdir); err != nil {
		return nil, err
	}
	t := &traceJob{reported: &found.Report.Failures[0]}
	if t.asked, err = t.recall(ctx, p); err != nil {
		return nil, err
	}
	p.Commands = []runner.Command{plan.CommandOf(t.asked.Of.Origin)}
	t.Tracer = tracing.Tracer{Plan: p, Reporter: reporter.New(p, 0), OnTrial: request.OnTrial}
	t.Reporter.Hide(&event.Event{Invocation: &t.asked.Of})
	defer t.Close()

	reportedRun := execute.Execution{Started: found.Report.Run.Started}
	reportedRun.Invocations = []event.Invocation{t.asked.Of}
	top, _ := trial.TopOf(ctx, p.Root)
	var traced *report.Traced
	_, unspared := execute.SparingOutside(ctx, top, p, reportedRun, func() { traced, err = t.trace(ctx, request) })
	if err = cmp.Or(unspared, err); err != nil {
		return nil, errors.New(t.Reporter.Text(err.Error()))
	}
	return traced, nil
}

// markTraceable says which failures of a run Trace can take.
func markTraceable(whole *report.Report, findings []*reporter.Finding) {
	for i, f := range findings {
		whole.Failures[i].Traceable = tracing.Suits(f)
	}
}

// recall finds in the history how to run the test of a failure.
func (t *traceJob) recall(ctx context.Context, p plan.Plan) (asked tracing.Request, err error) {
	failure := t.reported
	stored, err := store.At(p.Root).History()
	if err != nil {
		return asked, err
	}
	branch := stored.On(git.CurrentHead(ctx, p.Root))
	at := slices.IndexFunc(branch.Entries, func(e *history.Entry) bool { return e.ID == failure.ID })
	if failure.Test == "" || at >= 0 && !branch.Entries[at].IsTest {
		return asked, fmt.Errorf("%s is no test's failure (%s), so there is no test to trace: see `fixloop show %[1]s`",
			failure.ID, failure.Title())
	} else if at < 0 {
		return asked, fmt.Errorf("no failing run of %s is on record for this branch: run `fixloop test` first", failure.ID)
	}
	entry := branch.Entries[at]
	t.entry = entry
	from := branch.Invocations[entry.Invocation]
	if err := tracing.Supports(from); err != nil {
		return asked, err
	}
	of := restoreInvocation(p, from)
	asked.Test = reporter.RestoreTest(p, entry.Test)
	if of == nil {
		return asked, errors.New("the test's command has a secret, which is not stored: set its variable")
	}
	asked.Of = *of
	asked.Built = !plan.OnlyTests(plan.CommandOf(of.Origin)) && t.isUnchanged(ctx, p.Root)
	return asked, nil
}

// isUnchanged reports whether the project is as it was when the test failed.
func (t *traceJob) isUnchanged(ctx context.Context, root string) bool {
	return t.entry.Tree != "" && record(ctx, root).id == t.entry.Tree
}

// traceJob is the tracing of one failure.
type traceJob struct {
	tracing.Tracer
	asked    tracing.Request
	entry    *history.Entry
	reported *report.Failure
}

func (t *traceJob) trace(ctx context.Context, request TraceRequest) (traced *report.Traced, err error) {
	t.asked.Function = request.Function
	if request.At != "" {
		if t.asked.At, err = tracing.ParsePlace(ctx, t.Plan.Site, request.At); err != nil {
			return nil, err
		}
	}
	if !t.entry.Is(t.asked.Test) { // the stored name has a secret hidden
		if t.asked.Test, err = t.Find(ctx, t.asked, t.entry.Is); err != nil {
			return nil, err
		} else if t.asked.Test.Name == "" {
			return nil, errors.New("the test " + t.ending(tracing.Result{}))
		}
	}
	result, err := t.reproduce(ctx)
	if err != nil {
		return nil, err
	}
	traced = &report.Traced{
		Version: report.Version, Result: report.Passed, ID: t.reported.ID, Suite: t.reported.Suite, Test: t.reported.Test,
	}
	failure := t.failureOf(result)
	if failure != nil {
		traced.Result = report.Failed
		traced.Place, traced.Type, traced.Message = failure.Place, failure.Type, failure.Message
	}
	if !endsAlike(failure, t.reported) {
		if err := t.explainDifference(ctx, result, traced); err != nil {
			return nil, err
		}
	}
	traced.Notes = slices.Concat(traced.Notes, tracing.Missed(t.Plan.Root, t.asked, result), result.Notes)
	if at := t.asked.At; at.Path != "" {
		traced.At = &report.Visited{Place: t.Reporter.Place(at.Path, at.Line)}
	}
	t.Reporter.Calls(traced, result.Trace)
	return traced, nil
}

// reproduce traces the test in the quickest way in which it fails as was reported, if there is one.
func (t *traceJob) reproduce(ctx context.Context) (tracing.Result, error) {
	result, err := t.Trace(ctx, t.asked)
	switch {
	case err != nil || endsAlike(t.failureOf(result), t.reported):
	case t.asked.Built:
		t.asked.Built = false // what the script had built may be gone
		return t.Trace(ctx, t.asked)
	case result.Ran() && plan.OnlyTests(plan.CommandOf(t.asked.Of.Origin)) && t.isUnchanged(ctx, t.Plan.Root):
		wider := t.asked
		wider.WithFile = true
		if again, err := t.Trace(ctx, wider); err == nil && endsAlike(t.failureOf(again), t.reported) {
			return again, nil
		}
	}
	return result, err
}

// explainDifference runs the test plainly, to tell whether it is tracing that makes it end otherwise than was reported.
func (t *traceJob) explainDifference(ctx context.Context, result tracing.Result, traced *report.Traced) error {
	plain, err := t.Plain(ctx, t.asked)
	switch {
	case err != nil:
		return err
	case !result.Ran() && !plain.Ran():
		return errors.New("the test " + t.ending(plain))
	case !result.Ran():
		return errors.New("the test runs without tracing, but with it the test " + t.ending(result))
	case plain.Status != result.Status || !endsAlike(t.failureOf(plain), t.failureOf(result)):
		traced.Differs = true
		traced.Notes = append(traced.Notes, "the traced test ends otherwise than the plain one, which "+t.ending(plain))
	default:
		traced.Notes = append(traced.Notes, "the test now ends otherwise, also without tracing: the code has changed, "+
			"or it is flaky or needs other tests. It had failed with: "+gist(t.reported))
	}
	return nil
}

// failureOf returns nil unless the test itself has failed.
func (t *traceJob) failureOf(result tracing.Result) *report.Failure {
	if result.Status != event.Failed || result.Failure == nil {
		return nil
	}
	return new(t.Reporter.Failure(result.Failure))
}

func (t *traceJob) ending(result tracing.Result) string {
	switch {
	case result.Status == event.Passed:
		return "passes"
	case result.Status == event.Skipped:
		return "is skipped"
	case result.Status == event.Failed && result.Failure != nil:
		return "fails with: " + gist(t.failureOf(result))
	case result.Failure != nil:
		return "does not run: " + gist(new(t.Reporter.Failure(result.Failure)))
	case len(result.Errors) > 0:
		return "does not run: " + result.Errors[0]
	}
	return "is not among those that run now: run `fixloop test` again"
}

func gist(f *report.Failure) string {
	said := clip.Ends(cmp.Or(f.FirstLine(), f.Title()), gistSize)
	return strings.TrimSuffix(said+" ("+f.Where()+")", " ()")
}

// endsAlike takes nil for a test that has not failed.
func endsAlike(a, b *report.Failure) bool {
	if a == nil || b == nil {
		return a == b
	}
	problems := func(f *report.Failure) []event.Problem {
		sides := &event.Comparison{Expected: f.Expected, Actual: f.Actual}
		return []event.Problem{{Kind: event.Kind(f.Kind), Type: f.Type, Message: f.Message, Comparison: sides}}
	}
	return a.Place == b.Place && verify.Alike(problems(a), problems(b), false)
}
