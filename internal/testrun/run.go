package testrun

import (
	"context"
	"fmt"
	"math"
	"time"

	"fixloop/internal/collect"
	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/store"
)

// Options are the choices that running and reading share.
type Options struct {
	AllowEmpty bool
	// ContextLines is the least source to keep on either side of a failure.
	ContextLines int
	// KeepTests asks for Result.Tests, at the cost of memory for each test.
	KeepTests bool
	// OnTest and OnFailure, if set, hear of each as it happens.
	OnTest    func(status event.Status)
	OnFailure func(report.Failure)
}

// Request is one call of `fixloop test`.
type Request struct {
	Target
	Options
	// Timeout stops the run. Zero is no limit.
	Timeout time.Duration
}

// Result is a finished run.
type Result struct {
	// Report is whole: no view has been applied.
	Report *report.Report
	Tests  []report.Test
	// Notices are about fixloop's own work, and are no part of the report.
	Notices []string
}

// Run runs the tests, and stores the report as the project's last.
func Run(ctx context.Context, request Request) Result {
	plan, err := NewPlan(request.Target)
	if err != nil {
		return Refuse(request.Workdir, err)
	}
	if request.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, request.Timeout, fmt.Errorf("the run was stopped after %s (--timeout)", request.Timeout))
		defer cancel()
	}
	job := begin(plan, request.Options)
	done := plan.Execute(ctx, job.observer())
	whole, _ := job.Report(done, request.AllowEmpty)
	log := job.Text(done.Log)
	return job.finish(whole, &log)
}

// Refuse reports on a run that could not begin. An earlier report is replaced,
// so that it cannot be taken for this run's.
func Refuse(workdir string, cause error) Result {
	refusal := report.Refusal(cause)
	if last, err := nearestStore(workdir); err == nil {
		_ = last.Begin(refusal.Run, false).Commit(refusal, nil) // the refusal matters more than why it is not stored
	}
	return Result{Report: refusal}
}

// job is a run between its start and its report.
type job struct {
	*Accountant
	options   Options
	started   time.Time
	recording *store.Recording
}

func begin(plan Plan, options Options) *job {
	j := &job{Accountant: NewAccountant(plan, options.ContextLines), options: options, started: time.Now()}
	run := plan.describe(nil)
	run.Started = j.started.Truncate(time.Millisecond)
	j.recording = store.At(plan.Root).Begin(run, options.KeepTests)
	return j
}

func (j *job) observer() collect.Observer {
	observer := collect.Observer{Secret: j.Hide}
	observer.Test = func(ended *event.Event) {
		// Most groups are never counted as tests, and so need no line.
		if ended.Status != event.Group || ended.Replaces != "" {
			j.recording.AddTest(j.Test(ended), ended.Replaces != "")
		}
		if j.options.OnTest != nil {
			j.options.OnTest(ended.Status)
		}
	}
	if j.options.OnFailure != nil {
		observer.Failure = func(failure collect.Failure) { j.options.OnFailure(j.Explain(&failure)) }
	}
	return observer
}

func (j *job) finish(whole *report.Report, log *string) Result {
	whole.Run.Started = j.started.Truncate(time.Millisecond)
	whole.Run.Seconds = math.Round(time.Since(j.started).Seconds()*1000) / 1000
	result := Result{Report: whole, Tests: j.recording.Tests()}
	if err := j.recording.Commit(whole, log); err != nil {
		result.Notices = append(result.Notices, "the report is not stored, so `fixloop show` will not have it: "+err.Error())
	}
	return result
}
