package exunit

import (
	"slices"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

var statuses = map[string]event.Status{
	"passed": event.Passed, "failed": event.Failed, "skipped": event.Skipped,
	"excluded": event.Excluded, "invalid": event.NotRun,
}

// run is one Erlang virtual machine. In an umbrella it runs a suite for each application.
type run struct {
	runner.Launch
	// task and suite are the starts of the current or last ones.
	boot, task, suite record
	// exit is nil after a halt or a signal.
	exit *record
	// later says that the command had started another virtual machine before.
	later bool
	// running has several for one key when the runs of a parameterized module each leave out the same test.
	running map[test][]event.Test
	seen    map[event.Identity]int

	started, inSuite, executed, testFailed, bailed bool
	// checked says that something after the tests may have failed the command too.
	checked bool
}

func newRun(launch runner.Launch, boot record, later bool) *run {
	return &run{Launch: launch, boot: boot, later: later, running: map[test][]event.Test{}, seen: map[event.Identity]int{}}
}

// Add implements probe.Run.
func (r *run) Add(from record) {
	switch from.Type {
	case "task":
		r.task = from
		r.checked = r.checked || slices.Contains(from.Args, "--warnings-as-errors")
	case "suite":
		r.suite = from
		r.inSuite = true
		r.start()
	case "suite_end":
		r.inSuite = false
		r.checked = r.checked || from.Checked
	case "test":
		started := r.identify(from.Test)
		r.running[from.Test] = append(r.running[from.Test], started)
		r.Emit(event.Event{Type: event.TestStarted, Test: started})
	case "test_end":
		r.testEnded(from)
	case "module_failed":
		r.moduleFailed(from)
	case "bailed":
		r.bailed = true
	case "lines":
		r.covered(from)
	case "files":
		for _, file := range from.Files {
			r.Emit(event.Event{Type: probe.Listed, Test: event.Test{File: file}})
		}
	case "unsupported":
		r.Emit(event.Event{Type: event.Error, Text: "fixloop cannot listen to this Elixir's ExUnit: " + from.Text})
	case "no_driver":
		const text = "coverage needs Erlang's cover module: install the tools application (Debian: erlang-tools)"
		r.Emit(event.Event{Type: event.Error, Text: text})
	case "exit":
		r.exit = &from
	}
}

// start tells, once, how to repeat the run.
func (r *run) start() {
	if r.started {
		return
	}
	r.started = true
	how := event.Invocation{Args: r.boot.Args, Dir: r.boot.Dir, Environ: r.boot.Environ}
	// An alias or another task may have done anything before the tests, and only that of "test" runs again with them.
	switch {
	case r.Direct:
		how = event.Invocation{Args: r.Command.Args, Dir: r.Command.Dir, Env: r.Command.Env, Opaque: r.later}
	case isMixTest(how.Args):
		how.Args = append([]string{"mix"}, how.Args[1:]...)
	default:
		how.Opaque = true
	}
	how.Runner = name
	how.Tool = "mix test"
	how.Seed = r.suite.Seed
	r.Emit(event.Event{Type: event.RunStarted, Invocation: &how})
}

func (t test) event() event.Test {
	named := event.Test{Suite: t.Module, Name: t.Name, File: t.File, Line: t.Line}
	if t.Parameters != "" {
		named.Name += " " + withoutNoise(t.Parameters)
		named.Selector = t.Name
	}
	return named
}

func (r *run) identify(from test) event.Test {
	named := from.event()
	first := named.Identity()
	named.Occurrence = r.seen[first]
	r.seen[first]++
	return named
}

func (r *run) testEnded(from record) {
	started := r.running[from.Test]
	delete(r.running, from.Test)
	if len(started) == 0 {
		started = []event.Test{r.identify(from.Test)}
	} else if len(started) > 1 {
		r.running[from.Test] = started[1:]
	}
	ended := event.Event{
		Type: event.TestEnded, Test: started[0], Status: statuses[from.State],
		Seconds: float64(from.Microseconds) / 1e6, Tags: from.Tags,
	}
	for tag, value := range ended.Tags {
		ended.Tags[tag] = withoutNoise(value)
	}
	if ended.Status == event.Failed {
		r.testFailed = true
		ended.Problems = r.problems(from.Failures)
		ended.Output = capturedLog(from.Text)
	} else {
		ended.Text = from.Text
	}
	r.executed = r.executed || ended.Status != event.Excluded
	r.Emit(ended)
}

// moduleFailed reports a dead setup_all. When a linked process killed it, Elixir 1.14 tells of none of its tests.
func (r *run) moduleFailed(from record) {
	problems := r.problems(from.Failures)
	for i := range problems {
		problems[i].Kind = event.Setup
	}
	r.Emit(event.Event{Type: event.Failure, Test: from.Test.event(), Problems: problems})
	for _, held := range from.Tests {
		if r.seen[held.event().Identity()] == 0 {
			r.Emit(event.Event{Type: event.TestEnded, Test: r.identify(held), Status: event.NotRun})
		}
	}
}

func (r *run) covered(from record) {
	file := project.Abs(r.suite.Dir, from.Test.File)
	if !owns(r.Root, file) || strings.HasPrefix(project.PathArg(r.suite.Dir, file), "test/") || len(from.Lines) == 0 {
		return
	}
	calls := map[int]int{}
	for _, line := range from.Lines {
		calls[line[0]] += line[1]
	}
	coverage := event.CoverageOf(file, calls)
	coverage.Module = from.Test.Module
	r.Emit(event.Event{Type: event.Covered, Coverage: coverage})
}
