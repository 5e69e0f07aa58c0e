package exunit

import (
	"maps"
	"slices"
	"strings"

	"fixloop/internal/event"
	"fixloop/internal/runner"
)

var statuses = map[string]event.Status{
	"passed": event.Passed, "failed": event.Failed, "skipped": event.Skipped, "excluded": event.Excluded, "invalid": event.NotRun,
}

// machine is one Erlang virtual machine. In an umbrella it runs a suite for each application.
type machine struct {
	launch  runner.Launch
	id, dir string
	// suite is the start of the current or last suite.
	suite record
	// running has several for one key when the runs of a parameterized module each leave out the same test.
	running map[test][]event.Test
	seen    map[event.Identity]int

	started, inSuite, executed, bailed bool
	// exited says that Elixir ended in order, and not by a halt or a signal; failed, with a non-zero status.
	exited, failed bool
}

func newMachine(launch runner.Launch, boot record) *machine {
	return &machine{launch: launch, id: boot.Run, dir: boot.Dir, running: map[test][]event.Test{}, seen: map[event.Identity]int{}}
}

func (m *machine) emit(e event.Event) {
	e.Run = m.id
	m.launch.Emit(e)
}

func (m *machine) start() {
	if m.started {
		return
	}
	m.started = true
	command := m.launch.Command
	invocation := event.Invocation{Runner: name, Tool: tool, Args: command.Args, Dir: command.Dir, Env: command.Env, Seed: m.suite.Seed}
	if !m.launch.Direct {
		// What an alias passed to the test task cannot be known.
		invocation.Args, invocation.Dir = []string{"mix", "test"}, m.dir
		if len(m.suite.Args) > 0 && m.suite.Args[0] == "test" {
			invocation.Args = append(invocation.Args, m.suite.Args[1:]...)
		}
		invocation.Environ = m.suite.Environ
		invocation.Opaque = m.suite.Environ == nil
	}
	m.emit(event.Event{Type: event.RunStarted, Invocation: &invocation})
}

func (m *machine) add(from record) {
	switch from.Type {
	case "suite":
		m.suite, m.inSuite = from, true
		m.start()
	case "suite_end":
		m.inSuite = false
	case "test":
		started := m.identify(from.Test)
		m.running[from.Test] = append(m.running[from.Test], started)
		m.emit(event.Event{Type: event.TestStarted, Test: started})
	case "test_end":
		m.testEnded(from)
	case "module_failed":
		m.moduleFailed(from)
	case "bailed":
		m.bailed = true
	case "lines":
		m.covered(from)
	case "no_driver":
		m.launch.Emit(event.Event{Type: event.Error, Text: "coverage needs Erlang's cover module: install the tools application (Debian: erlang-tools)"})
	case "exit":
		m.exited, m.failed = true, from.Failed
	}
}

func (t test) event() event.Test {
	named := event.Test{Suite: t.Module, Name: t.Name, File: t.File, Line: t.Line}
	if t.Parameters != "" {
		named.Name, named.Selector = t.Name+" "+withoutNoise(t.Parameters), t.Name
	}
	return named
}

func (m *machine) identify(from test) event.Test {
	named := from.event()
	first := named.Identity()
	named.Occurrence = m.seen[first]
	m.seen[first]++
	return named
}

func (m *machine) testEnded(from record) {
	started := m.running[from.Test]
	if len(started) == 0 {
		started = []event.Test{m.identify(from.Test)}
	}
	if m.running[from.Test] = started[1:]; len(started) == 1 {
		delete(m.running, from.Test)
	}
	ended := event.Event{
		Type: event.TestEnded, Test: started[0], Status: statuses[from.State],
		Seconds: float64(from.Microseconds) / 1e6, Tags: from.Tags, Text: from.Text,
	}
	for tag, value := range ended.Tags {
		ended.Tags[tag] = withoutNoise(value)
	}
	if ended.Status == event.Failed {
		ended.Problems, ended.Output, ended.Text = m.problems(from.Failures), capturedLog(from.Text), ""
	}
	m.executed = m.executed || ended.Status != event.Excluded
	m.emit(ended)
}

// moduleFailed reports a dead setup_all. When a linked process killed it, Elixir 1.14 tells of none of its tests.
func (m *machine) moduleFailed(from record) {
	problems := m.problems(from.Failures)
	for i := range problems {
		problems[i].Kind = event.Setup
	}
	m.emit(event.Event{Type: event.Failure, Test: from.Test.event(), Problems: problems})
	for _, held := range from.Tests {
		if m.seen[held.event().Identity()] == 0 {
			m.emit(event.Event{Type: event.TestEnded, Test: m.identify(held), Status: event.NotRun})
		}
	}
}

func (m *machine) covered(from record) {
	file := runner.Abs(m.suite.Dir, from.Test.File)
	if !owns(m.launch.Root, file) || strings.HasPrefix(runner.PathArg(m.suite.Dir, file), "test/") || len(from.Lines) == 0 {
		return
	}
	calls := map[int]int{}
	for _, line := range from.Lines {
		calls[line[0]] += line[1]
	}
	coverage := &event.Coverage{File: file, Module: from.Test.Module}
	for _, line := range slices.Sorted(maps.Keys(calls)) {
		if calls[line] > 0 {
			coverage.Hit = append(coverage.Hit, line)
		} else {
			coverage.Missed = append(coverage.Missed, line)
		}
	}
	m.emit(event.Event{Type: event.Covered, Coverage: coverage})
}

// end accounts for the way in which the machine stopped.
func (m *machine) end(ending runner.Ending, log string) {
	unfinished := m.inSuite || !m.started || m.suite.Umbrella
	var problems []event.Problem
	switch {
	case !m.failed:
	case m.inSuite || !m.started:
		problems = readLog(log, m.launch.Root, m.dir)
	case m.suite.Umbrella:
		// The next application may be what did not load. What comes before the last summary, tests printed.
		if at := strings.LastIndex(log, "\nFinished in "); at >= 0 || strings.Contains(log, "== Compilation error") {
			problems = readLog(log[max(at, 0):], m.launch.Root, m.dir)
		}
	}
	switch {
	case problems != nil:
		m.start()
		for _, problem := range problems {
			failure := event.Event{Type: event.Failure, Problems: []event.Problem{problem}}
			if strings.HasSuffix(problem.File, "_test.exs") {
				failure.Test.File = problem.File
			}
			m.emit(failure)
		}
	case !m.started:
		return
	case m.inSuite || unfinished && !m.exited:
		m.died(ending)
	case !m.executed && strings.Contains(log, unmatchedPaths):
		m.emit(event.Event{Type: event.Error, Text: lastWords(log[strings.Index(log, unmatchedPaths):])})
	}
	raises := m.suite.Umbrella && slices.Contains(m.suite.Args, "--raise")
	ended := event.Event{Type: event.RunEnded, Empty: !m.executed, Bailed: m.bailed || m.inSuite || problems != nil || raises}
	if m.failed && !m.launch.Direct {
		ended.Exit = 1 // a script may hide the status
	}
	m.emit(ended)
}

// died blames the test that was running, if only one was.
func (m *machine) died(ending runner.Ending) {
	problem := event.Problem{Kind: event.Crash, Message: "the Erlang VM ended before the run was complete"}
	if m.launch.Direct {
		problem.Message += " (" + ending.Status + ")"
	}
	failure := event.Event{Type: event.Failure}
	running := slices.Concat(slices.Collect(maps.Values(m.running))...)
	for _, test := range running {
		if len(running) == 1 {
			failure = event.Event{Type: event.TestEnded, Status: event.Failed, Test: test}
		} else {
			problem.Hints = append(problem.Hints, test.Suite+": "+test.Name+" was running")
		}
	}
	slices.Sort(problem.Hints)
	failure.Problems = []event.Problem{problem}
	m.emit(failure)
}
