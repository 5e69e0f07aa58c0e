// Package run takes a request through planning, executing and reporting, and stores the report.
// It is what the command line and the MCP server both call.
package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/measure"
	"fixloop/internal/run/plan"
	"fixloop/internal/run/reporter"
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
	// OnTrial, if set, hears in a few words of each trial as it starts.
	OnTrial func(what string)
}

// Target says which tests to run.
type Target = plan.Target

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
	// TargetIn, if set, gives the Target that the same call has in another checkout, whose configuration may differ.
	TargetIn func(workdir string) (Target, error)

	change *change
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
	ctx, cancel := limited(ctx, request.Timeout)
	defer cancel()
	return run(ctx, request, false)
}

// limited applies --timeout. Zero is no limit.
func limited(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the run was stopped after %s (--timeout)", timeout))
}

// run is Run. With whole, --failed repeats the commands that found the failures.
func run(ctx context.Context, request Request, whole bool) Result {
	chosen, earlier, err := prepare(ctx, &request, whole)
	if errors.Is(err, errNothingToRerun) {
		return Result{Report: report.Refusal(err)} // the last report still stands
	} else if err != nil {
		return refuse(request.Workdir, errors.New(reporter.New(chosen, 0).Text(err.Error())), request.change != nil)
	}

	job := begin(chosen, request.Options)
	search := measure.New(chosen, job.Reporter)
	watchers := []func(*event.Event){earlier.watch.Observe}
	if request.Suspects > 0 {
		watchers = append(watchers, search.Observe)
	}
	observer := job.observer(watchers...)
	if request.change != nil {
		request.change.copyBeside(ctx, chosen.Root)
		observer = request.change.now.Listening(observer)
	}
	done := execute.Run(ctx, chosen, observer)
	if earlier.missedTests(done, request) && ctx.Err() == nil {
		job.recording.Abandon()
		return run(ctx, request, true)
	}
	if request.Failed {
		dropRepeats(&done)
	}
	done = confirmCached(ctx, chosen, done, earlier, observer)
	if request.Retry > 0 {
		done = retry(ctx, chosen, done, request.Retry, observer)
	}
	coverage := job.cover(ctx, &done, request)

	full, findings := job.Report(done, request.AllowEmpty || len(chosen.Commands) == 0)
	markTraceable(full, findings)
	full.Coverage = coverage
	full.Run.Shard = request.Shard
	full.Run.Started = job.started.Truncate(time.Millisecond)
	notices := earlier.compare(ctx, job, request, done, full, findings)
	if request.change != nil {
		request.change.inReview = earlier.inReview
		request.change.judge(ctx, job, request, done, full, findings)
	}
	if request.Suspects > 0 && full.Result == report.Failed && len(findings) > 0 {
		var notes []string
		full.Suspects, notes = search.Find(ctx, done, findings, request.Suspects, earlier.branch.Green)
		full.Notes = append(full.Notes, notes...)
	}
	result := job.finish(full, new(job.Text(done.Log)))
	if result.Notices == nil {
		result.Notices = notices // one word of a store that cannot be written is enough
	}
	return result
}

// prepare settles which commands to run.
func prepare(ctx context.Context, request *Request, whole bool) (plan.Plan, *runHistory, error) {
	if request.Threshold == nil && !request.narrowed() && !request.Failed {
		request.Threshold = request.WholeThreshold
	}
	if err := request.validate(); err != nil {
		return plan.Plan{}, nil, err
	}
	chosen, err := plan.New(request.Target)
	if request.Failed && len(request.Command) == 0 {
		// The earlier run's own commands are used, so none need be found.
		if dir, lastErr := nearestStored(request.Workdir); lastErr == nil && (err != nil || len(dir) > len(chosen.Root)) {
			chosen.Root = dir
			err = nil
		}
	}
	if err == nil && request.change != nil {
		err = request.change.find(ctx, chosen.Root)
	}
	if err != nil {
		return chosen, nil, err
	}
	earlier := loadHistory(ctx, chosen, *request)
	if request.Cover || request.Threshold != nil {
		chosen.Cover = runner.CoverTotal
	}
	switch {
	case request.Failed:
		chosen.Commands, err = earlier.rerunCommands(chosen, *request, whole)
		chosen.Notes = nil
		chosen.Fresh, chosen.Overlapping = true, len(chosen.Commands) > 1
		if whole {
			chosen.Notes = []string{"a test that had failed did not run by itself, so the whole command was run"}
		}
		if err == nil && request.Threshold == nil {
			request.Threshold = chosen.Commands[0].Origin.Threshold
		}
	case request.Shard != nil:
		chosen, err = limitToShard(ctx, chosen, *request)
	}
	return chosen, earlier, err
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
