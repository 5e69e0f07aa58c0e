package execute

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/environ"
	"fixloop/internal/base/process"
	"fixloop/internal/base/script"
	"fixloop/internal/event"
	"fixloop/internal/result/collect"
	"fixloop/internal/result/diagnostic"
	"fixloop/internal/run/plan"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
	"fixloop/internal/runner/probe"
	"fixloop/internal/runner/shim"
)

// launch is one command, with all that listens to it.
type launch struct {
	runner.Launch
	folder string
	// bare is the command's environment without fixloop.
	bare     []string
	sessions []runner.Session
	// monitor and steps are set unless the command is a runner's own.
	monitor *shim.Monitor
	steps   *steps

	mu       sync.Mutex
	wrapping environ.Wrapping
	// heard names the runners that have started.
	heard []string
}

// sharedLog takes writes from any goroutine.
type sharedLog struct {
	mu     sync.Mutex
	buffer clip.Buffer
	// steps, if set, gets a copy.
	steps *steps
}

func (l *sharedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.steps != nil {
		l.steps.record(p)
	}
	return l.buffer.Write(p)
}

// ending is how a command ended.
type ending struct {
	runner.Ending
	// steps is as in collect.Exit.
	steps *collect.Steps
}

func runCommand(ctx context.Context, p plan.Plan, command runner.Command, emit func(event.Event)) (ending, error) {
	folder, err := probe.NewFolder()
	if err != nil {
		return ending{}, err
	}
	defer func() { _ = os.RemoveAll(folder) }()

	log := &sharedLog{buffer: clip.Buffer{Limit: logLimit}}
	l := newLaunch(p, command, folder)
	l.Context = ctx
	l.Stdout = log
	l.Stderr = log
	l.Emit = func(e event.Event) {
		if e.Type == event.RunStarted && e.Invocation != nil {
			e.Invocation = l.started(*e.Invocation)
		}
		emit(e)
	}
	var ending ending
	if err = l.attach(); err == nil {
		spec := l.Spec(l.sessions...)
		if l.monitor != nil {
			log.steps = l.steps
			spec.Watch = l.see
		}
		ending.Exit, err = process.Run(ctx, spec)
	}
	if err != nil {
		emit(event.Event{Type: event.Error, Text: err.Error()}) // ahead of whatever the sessions make of it
	}
	ending.Log = log.buffer.String()
	l.finish(ending.Ending)
	if l.steps != nil {
		output := l.lastOutput()
		ending.steps = &collect.Steps{
			Origin:   l.Command.Origin,
			Diagnose: func() diagnostic.Findings { return l.diagnose(output) },
		}
	}
	if len(ending.Log) < log.buffer.Len() {
		ending.Log = log.buffer.String()
	}
	// Stacks may pass through a probe, and the end of the log must read the same in every report.
	ending.Log = strings.ReplaceAll(ending.Log, folder, "<fixloop>")
	return ending, err
}

func (l *launch) see(program process.Program) {
	l.monitor.See(program)
	l.steps.see(program)
}

func newLaunch(p plan.Plan, command runner.Command, folder string) *launch {
	if command.Origin == nil {
		command.Origin = p.OriginOf(command)
	}
	l := &launch{Launch: runner.Launch{Site: p.Site, Command: command, Cover: p.Cover, Fresh: p.Fresh}, folder: folder}
	if command.Origin.Threshold != nil {
		l.Cover = max(l.Cover, runner.CoverTotal)
	}
	// An outer fixloop's marks are taken off, so that this one's probes speak.
	unset := []string{probe.InsideVariable, probe.WithheldVariable}
	l.bare = environ.Resolve(slices.Concat(p.Environ, command.Env, unset, []string{"PWD=" + command.Dir}))
	l.Environ = append(slices.Clone(l.bare), probe.RunVariable+"="+folder)
	return l
}

// attach lets the command's own runner listen, or else all of them.
func (l *launch) attach() error {
	owner, call, _ := known.Parse(l.Command)
	if !call.IsDirect() || call.Mixed {
		l.Script = script.Of(l.Command.Args, l.Command.Dir)
		l.Steps = func() []runner.Step { return known.Steps(l.Context, l.Command, l.bare) }
		l.monitor = shim.NewMonitor(l.Emit)
		l.steps = &steps{sequencing: map[int]bool{}}
	}
	if globs := l.Command.Origin.JUnit; len(globs) > 0 {
		call = runner.Call{Attach: func(launch runner.Launch) (runner.Session, error) { return known.JUnit(launch, globs) }}
	}
	l.Direct = call.IsDirect() && !call.Mixed
	if l.Direct {
		defer l.wrap()
		return l.add(call.Attach)
	}
	var programs []string
	for _, r := range known.Runners() {
		if call.Mixed && r.Names[0] == owner.Names[0] {
			r.Listen = call.Attach
		} else {
			programs = append(programs, r.StandIns...)
		}
		if r.Listen == nil {
			continue
		}
		listen := func(launch runner.Launch) (runner.Session, error) { return l.monitor.Listen(r, launch) }
		if err := l.add(listen); err != nil {
			return err
		}
	}
	l.wrap()
	return l.add(func(launch runner.Launch) (runner.Session, error) { return shim.Attach(launch, programs, l.wrapping) })
}

func (l *launch) add(attach func(runner.Launch) (runner.Session, error)) error {
	l.Scratch = filepath.Join(l.folder, strconv.Itoa(len(l.sessions)))
	if err := os.Mkdir(l.Scratch, 0o700); err != nil {
		return err
	}
	session, err := attach(l.Launch)
	l.sessions = append(l.sessions, session)
	return err
}

// wrap settles what the sessions add to the environment. A script that gives a variable
// a value only if it has none must find it unset.
func (l *launch) wrap() {
	var loaders []environ.Loader
	var defaults []string
	for _, session := range l.sessions {
		loaders = append(loaders, session.Loaders...)
	}
	for _, loader := range loaders {
		switch {
		case l.Direct || process.Getenv(l.bare, loader.Variable) != "":
		case loader.Default != "":
			l.Environ = append(l.Environ, loader.Variable+"="+loader.Default)
			defaults = append(defaults, loader.Variable+"="+loader.Default)
		case l.Script.Defaults(loader.Variable) || !loader.Needed && l.Script.Reads(loader.Variable):
			l.Withheld = append(l.Withheld, loader.Variable)
		}
	}
	if l.Withheld != nil {
		l.Environ = append(l.Environ, probe.WithheldVariable+"="+strings.Join(l.Withheld, " "))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.wrapping = environ.NewWrapping(l.folder, slices.Concat(l.bare, defaults), l.Spec(l.sessions...).Env, loaders)
}

// started completes a runner's invocation with its origin, and with what a script did to its environment.
func (l *launch) started(invocation event.Invocation) *event.Invocation {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.heard = append(l.heard, invocation.Runner)
	invocation.Origin = l.Command.Origin
	if invocation.Environ == nil {
		return &invocation
	}
	// Each launch sets these anew.
	ours := []string{"PWD=" + l.Command.Dir, probe.InsideVariable}
	seen := append(l.wrapping.Unwrap(invocation.Environ), ours...)
	invocation.Env = slices.Clone(l.Command.Env)
	invocation.Environ = nil
	for _, change := range environ.Changes(l.bare, seen) {
		name, _, _ := strings.Cut(change, "=")
		switch {
		case !utf8.ValidString(process.Getenv(l.bare, name)):
			// Records are JSON, so such a value cannot have come back as it was.
		case strings.ContainsRune(change, utf8.RuneError):
			invocation.Opaque = true
		default:
			invocation.Env = append(invocation.Env, change)
			// A port or a temporary folder is gone once the script has ended, and the text of a file may change.
			invocation.Opaque = invocation.Opaque || name != "PATH" && l.Script.Computes(name)
		}
	}
	return &invocation
}

func (l *launch) finish(ending runner.Ending) {
	for _, session := range l.sessions {
		if session.Finish != nil {
			session.Finish(ending)
		}
	}
	if l.Direct {
		return
	}
	unheard, found := l.monitor.Unheard()
	if !process.Watches {
		unheard, found = shim.Unseen(l.Script, l.Root, l.heard)
	}
	if found {
		l.Emit(unheard)
	}
}
