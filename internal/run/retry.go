package run

import (
	"context"
	"slices"

	"fixloop/internal/event"
	"fixloop/internal/result/collect"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
)

// retry runs the failed tests again, and counts each that then passes as flaky.
func (p Plan) retry(ctx context.Context, done Execution, attempts int, observer collect.Observer) Execution {
	if len(done.Errors) > 0 || done.Summary.Failed == 0 {
		return done
	}
	mayBeIncomplete := done.Bailed || done.Summary.NotRun > 0 || !p.runsOnlyTests() ||
		slices.ContainsFunc(done.Failures, func(f collect.Failure) bool { return f.Problems[0].Kind == event.Crash })
	notes, err := p.sparingResults(ctx, done, func() {
		for ; attempts > 0 && done.Summary.Failed > 0 && ctx.Err() == nil; attempts-- {
			p.retryOnce(ctx, &done, observer)
		}
	})
	done.Notes = append(done.Notes, notes...)
	if err != nil {
		done.Notes = append(done.Notes, "nothing was retried: "+err.Error())
	}
	if ctx.Err() != nil {
		done.Errors = append(done.Errors, context.Cause(ctx).Error())
	} else if len(done.Failures) == 0 && done.Summary.Failed == 0 && mayBeIncomplete {
		return p.runAgain(ctx, done, observer)
	}
	return done
}

func (p Plan) retryOnce(ctx context.Context, done *Execution, observer collect.Observer) {
	passed, log := p.attempt(ctx, done.Failures, observer.Secret)
	done.Log += log
	done.Failures = slices.DeleteFunc(done.Failures, func(f collect.Failure) bool {
		if f.Type != event.TestEnded || !passed[f.Test.Identity()] {
			return false
		}
		done.markFlaky(f, event.Failed, observer)
		done.Summary.Failed--
		done.Summary.Passed++
		return true
	})
}

// attempt returns the tests that passed, in a run that nothing else spoiled.
func (p Plan) attempt(ctx context.Context, failures []collect.Failure, secret func(*event.Event)) (passed map[event.Identity]bool, log string) {
	var commands []runner.Command
	passed = map[event.Identity]bool{}
	for _, batch := range byInvocation(slices.DeleteFunc(slices.Clone(failures), func(f collect.Failure) bool { return f.Type != event.TestEnded })) {
		commands = appendNew(commands, p.Rerun(batch.from, batch.tests))
	}
	p.Commands, p.Cover, p.Fresh = commands, runner.NoCover, true
	again := p.Execute(ctx, collect.Observer{Secret: secret, Test: func(ended *event.Event) {
		if ended.Status != event.Group || ended.Replaces != "" {
			passed[ended.Test.Identity()] = ended.Status == event.Passed
		}
	}})
	retried := map[event.Identity]bool{}
	for _, failure := range failures {
		retried[failure.Test.Identity()] = true
	}
	spoiled := len(again.Errors) > 0 || again.Summary.Errors > 0
	for _, failure := range again.Failures {
		passed[failure.Test.Identity()] = false // it may have run twice
		spoiled = spoiled || !retried[failure.Test.Identity()]
	}
	if spoiled {
		clear(passed)
	}
	return passed, again.Log
}

type batch struct {
	from  event.Invocation
	tests []event.Test
}

func byInvocation(failures []collect.Failure) []batch {
	var batches []batch
	for _, failure := range failures {
		i := slices.IndexFunc(batches, func(b batch) bool { return b.from.RepeatsAs(failure.From) })
		if i < 0 {
			i, batches = len(batches), append(batches, batch{from: failure.From})
		}
		batches[i].tests = append(batches[i].tests, failure.Test)
	}
	return batches
}

func (done *Execution) markFlaky(first collect.Failure, was event.Status, observer collect.Observer) {
	done.Flaky = append(done.Flaky, first)
	done.Summary.Flaky++
	observer.Test(&event.Event{Type: event.TestEnded, Test: first.Test, Status: event.Passed, Replaces: was, Flaky: true, Tags: first.Tags})
}

// runsOnlyTests reports whether no command has steps after its tests, which a failure would have skipped.
func (p Plan) runsOnlyTests() bool {
	return len(p.junit) == 0 && !slices.ContainsFunc(p.Commands, func(command runner.Command) bool {
		if command.Origin != nil && len(command.Origin.JUnit) > 0 {
			return true
		}
		_, call, _ := known.Parse(command)
		return !call.IsDirect() && (call.OnlyTests == nil || !call.OnlyTests())
	})
}

// runAgain repeats a run that its flaky tests cut short. Nothing else can show
// that what they kept from running passes.
func (p Plan) runAgain(ctx context.Context, first Execution, observer collect.Observer) Execution {
	record, passed := observer.Test, map[event.Identity]bool{}
	for _, flake := range first.Flaky {
		passed[flake.Test.Identity()] = false
	}
	observer.Test = func(ended *event.Event) {
		if _, flaky := passed[ended.Test.Identity()]; flaky && ended.Replaces != "" {
			passed[ended.Test.Identity()] = ended.Status == event.Passed && !ended.Flaky
		}
		record(ended)
	}
	p.Fresh = true // a cache may hold an older pass of a test that has just failed
	done := p.Execute(ctx, replacing(observer))
	done.Log = first.Log + done.Log
	done.Notes = append(done.Notes, "a flaky failure may have cut the first run short, so all was run again")
	for _, flake := range first.Flaky {
		if passed[flake.Test.Identity()] {
			done.markFlaky(flake, event.Passed, collect.Observer{Test: record})
		}
	}
	return done
}
