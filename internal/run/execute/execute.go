// Package execute runs a plan's commands with the runners attached, and collects their events.
package execute

import (
	"context"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"fixloop/internal/base/clip"
	"fixloop/internal/event"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/plan"
	"fixloop/internal/runner"
)

const (
	// logLimit is the size of the head, and of the tail, that a log keeps.
	logLimit = 8 << 20
	tailSize = 4000
)

// Execution is what a plan's commands did. Its text is not redacted yet.
type Execution struct {
	collect.Outcome
	Log     string
	Started time.Time
}

// Run runs a plan's commands in turn, and stores nothing. If ctx ends, its
// cause is the outcome's first error.
func Run(ctx context.Context, p plan.Plan, observer collect.Observer) Execution {
	started := time.Now()
	events := &sink{ctx: ctx, collector: collect.New(observer)}
	whole := clip.Buffer{Limit: 2 * logLimit}
	for _, command := range p.Commands {
		if p.Overlapping {
			events.collector.Select(selectionOf(command))
		}
		ending, err := runCommand(ctx, p, command, events.emit)
		if err != nil {
			events.collector.Distrust(err.Error())
		}
		if ending.Stopped {
			events.collector.Stop()
		}
		events.collector.CommandEnded(collect.Exit{
			Code: ending.Code, Status: ending.Status, Tail: Tail(ending.Log), Steps: ending.steps,
		})
		_, _ = io.WriteString(&whole, ending.Log)
		events.stopped = events.stopped || ending.Stopped
	}
	outcome := events.collector.Outcome()
	if events.stopped {
		outcome.Errors = slices.Insert(outcome.Errors, 0, context.Cause(ctx).Error())
	} else if len(outcome.Errors) > 0 && outcome.Summary.Tests == 0 {
		if remedy := p.Remedy(p.Commands[0]); remedy != "" {
			outcome.Notes = append(outcome.Notes, remedy)
		}
	}
	return Execution{Outcome: outcome, Log: whole.String(), Started: started}
}

// selectionOf keeps the parts of a script together, since one that runs a test twice has it twice in any run.
func selectionOf(command runner.Command) string {
	if command.Origin != nil && !plan.OnlyTests(plan.CommandOf(command.Origin)) {
		command = plan.CommandOf(command.Origin)
	}
	return command.Shell("")
}

// Tail returns the end of a log, for a report.
func Tail(log string) string {
	return strings.TrimSpace(clip.Tail(log, tailSize))
}

// sink hands events from any goroutine to one collector.
type sink struct {
	ctx       context.Context
	mu        sync.Mutex
	collector *collect.Collector
	stopped   bool
}

func (s *sink) emit(e event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Asking here, and not from a callback, leaves no moment in which the
	// stop's own effects could pass for failures.
	if s.ctx.Err() != nil {
		s.stopped = true
		s.collector.Stop()
	}
	s.collector.Add(&e)
}
