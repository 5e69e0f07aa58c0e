package run

import (
	"context"
	"slices"

	"fixloop/internal/event"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/plan"
	"fixloop/internal/runner"
)

// confirmCached really runs the suites that came from a runner's cache and have an open failure.
// The cache knows only some of what a test depends on, so its pass cannot outweigh a failure that was seen.
func confirmCached(ctx context.Context, p plan.Plan, done execute.Execution, earlier *runHistory, observer collect.Observer) execute.Execution {
	var doubted []collect.Failure
	done.Cached = slices.DeleteFunc(done.Cached, func(suite collect.Failure) bool {
		if !earlier.watch.Doubt(suite.Test.Suite) {
			return false
		}
		doubted = append(doubted, suite)
		done.Summary.Cached -= suite.Replayed
		done.Summary.Passed -= suite.Replayed
		return true
	})
	if len(doubted) == 0 {
		return done
	}
	p.Commands = p.RerunFailures(doubted)
	p.Cover = runner.NoCover
	p.Fresh = true
	var again execute.Execution
	notes, err := execute.SparingResults(ctx, p, done, func() { again = execute.Run(ctx, p, replacing(observer)) })
	done.Notes = append(done.Notes, notes...)
	if err != nil {
		done.Errors = append(done.Errors, err.Error())
	}
	done.Summary.Passed += again.Summary.Passed
	done.Summary.Failed += again.Summary.Failed
	done.Summary.Errors += again.Summary.Errors
	done.Summary.NotRun += again.Summary.NotRun
	done.Summary.Tests = done.Summary.Passed + done.Summary.Failed + done.Summary.Skipped
	done.Failures = append(done.Failures, again.Failures...)
	done.Errors = append(done.Errors, again.Errors...)
	done.Running = append(done.Running, again.Running...)
	done.Bailed = done.Bailed || again.Bailed
	done.Log += again.Log
	return done
}

// replacing records each test in place of whatever an earlier run gave it.
func replacing(observer collect.Observer) collect.Observer {
	record := observer.Test
	observer.Test = func(ended *event.Event) {
		again := *ended
		if again.Status != event.Group {
			again.Replaces = event.NotRun
		}
		record(&again)
	}
	return observer
}
