package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/runner"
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
	// Failed runs only what failed before.
	Failed bool
	// Strict fails a run while a weakened test has not been accepted.
	Strict bool
	// Retry is how often a failed test is tried again.
	Retry int
	Cover bool
	// Threshold, if set, is the least coverage that passes, in percent.
	Threshold *float64
	// WholeThreshold stands in for a missing Threshold, unless only some of the tests are asked for.
	WholeThreshold *float64
	// Suspects is the time that ranking suspects may take. Zero ranks none.
	Suspects time.Duration
	// Shard, if set, is the part of the tests to run, balanced by the report at ShardTimes.
	Shard      *report.Shard
	ShardTimes string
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
	if request.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, request.Timeout, fmt.Errorf("the run was stopped after %s (--timeout)", request.Timeout))
		defer cancel()
	}
	return run(ctx, request, false)
}

// run is Run. With whole, --failed repeats the commands that found the failures.
func run(ctx context.Context, request Request, whole bool) Result {
	plan, past, err := prepare(ctx, &request, whole)
	if errors.Is(err, errNothingToRerun) {
		return Result{Report: report.Refusal(err)} // the last report still stands
	} else if err != nil {
		return Refuse(request.Workdir, errors.New(NewAccountant(plan, 0).Text(err.Error())))
	}

	job := begin(plan, request.Options)
	search := &suspectSearch{plan: plan, account: job.Accountant}
	watchers := []func(*event.Event){past.observe}
	if request.Suspects > 0 {
		watchers = append(watchers, search.observe)
	}
	observer := job.observer(watchers...)
	done := plan.Execute(ctx, observer)
	if past.missedTests(done, request) && ctx.Err() == nil {
		job.recording.Abandon()
		return run(ctx, request, true)
	}
	done = plan.confirmCached(ctx, done, past, observer)
	if request.Retry > 0 {
		done = plan.retry(ctx, done, request.Retry, observer)
	}
	coverage := job.cover(ctx, &done, request)

	account, findings := job.Report(done, request.AllowEmpty || len(plan.Commands) == 0)
	account.Coverage, account.Run.Shard = coverage, request.Shard
	notices := past.compare(job, request, done, account, findings)
	if request.Suspects > 0 && account.Result == report.Failed && len(findings) > 0 {
		var notes []string
		account.Suspects, notes = search.find(ctx, done, findings, request.Suspects, past.branch.Green)
		account.Notes = append(account.Notes, notes...)
	}
	result := job.finish(account, new(job.Text(done.Log)))
	if result.Notices == nil {
		result.Notices = notices // one word of a store that cannot be written is enough
	}
	return result
}

// prepare settles which commands to run.
func prepare(ctx context.Context, request *Request, whole bool) (Plan, *past, error) {
	if request.Threshold == nil && !request.narrowed() && !request.Failed {
		request.Threshold = request.WholeThreshold
	}
	if err := request.validate(); err != nil {
		return Plan{}, nil, err
	}
	plan, err := NewPlan(request.Target)
	if request.Failed && len(request.Command) == 0 {
		// The earlier run's own commands are used, so none need be found.
		if dir, lastErr := nearestStored(request.Workdir); lastErr == nil && (err != nil || len(dir) > len(plan.Root)) {
			plan.Root, err = dir, nil
		}
	}
	if err != nil {
		return plan, nil, err
	}
	past := recall(ctx, plan, *request)
	if request.Cover || request.Threshold != nil {
		plan.Cover = runner.CoverTotal
	}
	switch {
	case request.Failed:
		plan.Commands, err = past.rerunCommands(plan, *request, whole)
		plan.Notes, plan.Fresh = nil, true
		if whole {
			plan.Notes = []string{"a test that had failed did not run by itself, so the whole command was run"}
		}
		if err == nil && request.Threshold == nil {
			request.Threshold = plan.Commands[0].Origin.Threshold
		}
	case request.Shard != nil:
		plan, err = plan.shard(ctx, request.Shard, request.ShardTimes)
	}
	return plan, past, err
}

func (r *Request) validate() error {
	switch {
	case r.Failed && r.narrowed():
		return errors.New("--failed chooses the tests by itself, so it takes no paths, --name or --shard")
	case r.Timeout < 0 || r.Retry < 0 || r.Suspects < 0:
		return errors.New("a time or a number of retries cannot be negative")
	case r.Threshold != nil && !(*r.Threshold >= 0 && *r.Threshold <= 100):
		return errors.New("--cover-threshold is a percentage, from 0 to 100")
	case r.Threshold != nil && r.Shard != nil:
		return errors.New("--cover-threshold cannot judge one shard, which covers only a part")
	case r.ShardTimes != "" && r.Shard == nil:
		return errors.New("--shard-times needs --shard")
	}
	return nil
}

// narrowed reports whether fixloop's own flags leave tests out.
func (r *Request) narrowed() bool { return len(r.Paths) > 0 || r.Name != "" || r.Shard != nil }

// reflagged reports whether --failed was given a command of its own.
func (r *Request) reflagged() bool { return r.Failed && r.Command != nil && r.CommandDir == "" }
