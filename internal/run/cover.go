package run

import (
	"cmp"
	"context"
	"fmt"

	"fixloop/internal/base/git"
	"fixloop/internal/event"
	"fixloop/internal/loop/coverage"
	"fixloop/internal/report"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/execute"
	"fixloop/internal/runner"
)

// cover sums up a run's coverage, and adds to the run what follows from it.
func (j *job) cover(ctx context.Context, done *execute.Execution, request Request) *report.Coverage {
	if j.plan.Cover == runner.NoCover && request.Threshold == nil {
		return nil
	}
	var records []event.Coverage
	for _, covered := range done.Covered {
		record := *covered.Coverage
		record.File = j.Path(record.File)
		records = append(records, record)
	}
	summary := coverage.Summarise(records, git.ChangedSince(ctx, j.plan.Root, "HEAD"))
	if summary.Total == 0 {
		missing := fmt.Sprintf("%s recorded no coverage: either fixloop has none for this runner, or no code under test was found",
			cmp.Or(j.Describe(done.Invocations).Runner, "the command"))
		if len(done.Failures) > 0 {
			done.Notes = append(done.Notes, "no coverage was recorded")
		} else if done.Summary.Passed > 0 {
			done.Errors = append(done.Errors, missing)
		}
		return nil
	}
	summary.Threshold = request.Threshold
	if least := request.Threshold; least != nil && float64(summary.Covered)*100 < *least*float64(summary.Total) {
		done.Summary.Errors++
		origin := j.plan.OriginOf(j.plan.Commands[0])
		if whole := j.plan.Commands[0].Origin; whole != nil {
			*origin = *whole
		}
		origin.Threshold = least
		done.Failures = append(done.Failures, collect.Failure{From: event.Invocation{Origin: origin}, Event: event.Event{
			Type: event.Failure, Test: event.Test{Suite: "coverage"}, Check: true,
			Problems: []event.Problem{{Kind: event.Assertion, Message: fmt.Sprintf("coverage is %g%%, under the threshold of %g%%", summary.Percent, *least)}},
		}})
	}
	return summary
}
