package testrun

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"fixloop/internal/clip"
	"fixloop/internal/collect"
	"fixloop/internal/event"
	"fixloop/internal/process"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
	"fixloop/internal/runner/probe"
	"fixloop/internal/shim"
)

const (
	// logLimit is the size of the head, and of the tail, that a log keeps.
	logLimit = 8 << 20
	tailSize = 4000
)

// Execution is what a plan's commands did. Its text is not redacted yet.
type Execution struct {
	collect.Outcome
	Log string
}

// Execute runs a plan's commands in turn, and stores nothing. If ctx ends, its
// cause is the outcome's first error.
func (p Plan) Execute(ctx context.Context, observer collect.Observer) Execution {
	events := &sink{ctx: ctx, collector: collect.New(observer)}
	whole := clip.Buffer{Limit: 2 * logLimit}
	for _, command := range p.Commands {
		ending, err := p.execute(ctx, command, events.emit)
		if err != nil {
			events.collector.Distrust(err.Error())
		}
		if ending.Stopped {
			events.collector.Stop()
		}
		events.collector.CommandEnded(collect.Exit{Code: ending.Code, Status: ending.Status, Tail: tail(ending.Log)})
		_, _ = io.WriteString(&whole, ending.Log)
		events.stopped = events.stopped || ending.Stopped
	}
	outcome := events.collector.Outcome()
	if events.stopped {
		outcome.Errors = slices.Insert(outcome.Errors, 0, context.Cause(ctx).Error())
	}
	return Execution{Outcome: outcome, Log: whole.String()}
}

func tail(log string) string {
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

// sharedLog takes writes from any goroutine.
type sharedLog struct {
	mu     sync.Mutex
	buffer clip.Buffer
}

func (l *sharedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buffer.Write(p)
}

func (p Plan) execute(ctx context.Context, command runner.Command, emit func(event.Event)) (runner.Ending, error) {
	scratch, err := newScratch()
	if err != nil {
		return runner.Ending{}, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	log := &sharedLog{buffer: clip.Buffer{Limit: logLimit}}
	launch := runner.Launch{Site: p.Site, Command: command, Cover: p.Cover, Fresh: p.Fresh, Emit: emit, Stdout: log, Stderr: log}
	launch.Environ = slices.Concat(p.Environ, command.Env, []string{"PWD=" + command.Dir, probe.RunVariable + "=" + scratch})
	launch.Environ = slices.DeleteFunc(launch.Environ, func(v string) bool { return strings.HasPrefix(v, probe.InsideVariable+"=") })
	var attachers []attacher
	attachers, launch.Direct = p.attachers(command)

	var sessions []runner.Session
	for i := 0; i < len(attachers) && err == nil; i++ {
		var session runner.Session
		launch.Scratch = filepath.Join(scratch, strconv.Itoa(i))
		if err = os.Mkdir(launch.Scratch, 0o700); err == nil {
			session, err = attachers[i].Attach(launch)
		}
		sessions = append(sessions, session)
	}
	var ending runner.Ending
	spec := launch.Spec(sessions...)
	if err == nil && !launch.Direct {
		err = probe.RecordEnvironment(scratch, spec.Env)
	}
	if err == nil {
		ending.Exit, err = process.Run(ctx, spec)
	}
	if err != nil {
		emit(event.Event{Type: event.Error, Text: err.Error()}) // ahead of whatever the sessions make of it
	}
	ending.Log = log.buffer.String()
	for _, session := range sessions {
		if session.Finish != nil {
			session.Finish(ending)
		}
	}
	if len(ending.Log) < log.buffer.Len() {
		ending.Log = log.buffer.String()
	}
	// Stacks may pass through a probe, and the end of the log must read the same in every report.
	ending.Log = strings.ReplaceAll(ending.Log, scratch, "<fixloop>")
	return ending, err
}

// newScratch resolves symlinks, so that a probe can compare its own real path with the folder's.
func newScratch() (string, error) {
	scratch, err := os.MkdirTemp("", "fixloop-")
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(scratch)
}

type attacher interface {
	Attach(runner.Launch) (runner.Session, error)
}

// attachers returns who listens to a command: its own runner, or else all of them.
func (p Plan) attachers(command runner.Command) (attachers []attacher, direct bool) {
	if len(p.junit) > 0 {
		return []attacher{known.JUnit(p.junit)}, true
	}
	if claimant, claim := known.Claiming(command.Args); claim == runner.Direct {
		return []attacher{claimant}, true
	}
	var shims shim.Shims
	for _, r := range known.Runners() {
		shimmer, needsShim := r.(runner.Shimmer)
		if needsShim {
			shims = append(shims, shimmer.Programs()...)
		}
		if _, hybrid := r.(runner.Hybrid); hybrid || !needsShim {
			attachers = append(attachers, r)
		}
	}
	return append(attachers, shims), false
}
