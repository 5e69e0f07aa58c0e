package exunit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

var statuses = map[string]event.Status{
	"passed": event.Passed, "failed": event.Failed, "skipped": event.Skipped, "excluded": event.Excluded, "invalid": event.NotRun,
}

// machine is one Erlang virtual machine. In an umbrella it runs a suite for each application.
type machine struct {
	launch runner.Launch
	// task and suite are the starts of the current or last ones.
	boot, task, suite record
	// later says that the command had started another machine before.
	later bool
	// running has several for one key when the runs of a parameterized module each leave out the same test.
	running map[test][]event.Test
	seen    map[event.Identity]int

	started, inSuite, executed, testFailed, bailed bool
	// checked says that something after the tests may have failed the command too.
	checked bool
	// exited says that Elixir ended in order, and not by a halt or a signal; failed, with a non-zero status.
	exited, failed bool
	status         int
}

func newMachine(launch runner.Launch, boot record, later bool) *machine {
	return &machine{launch: launch, boot: boot, later: later, running: map[test][]event.Test{}, seen: map[event.Identity]int{}}
}

func (m *machine) emit(e event.Event) {
	e.Run = m.boot.Run
	m.launch.Emit(e)
}

func (m *machine) start() {
	if m.started {
		return
	}
	m.started = true
	command := m.launch.Command
	invocation := event.Invocation{Runner: name, Tool: tool, Args: command.Args, Dir: command.Dir, Env: command.Env, Seed: m.suite.Seed}
	// An alias or another task may have done anything before the tests, and only that of "test" runs again with them.
	if m.launch.Direct {
		invocation.Opaque = m.later
	} else if _, isTest := parseCommandLine(m.boot.Args); isTest {
		invocation.Args, invocation.Dir, invocation.Environ = append([]string{"mix"}, m.boot.Args[1:]...), m.boot.Dir, m.boot.Environ
	} else {
		invocation.Args, invocation.Dir, invocation.Environ, invocation.Opaque = m.boot.Args, m.boot.Dir, m.boot.Environ, true
	}
	m.emit(event.Event{Type: event.RunStarted, Invocation: &invocation})
}

func (m *machine) add(from record) {
	switch from.Type {
	case "task":
		m.task = from
		m.checked = m.checked || slices.Contains(from.Args, "--warnings-as-errors")
	case "suite":
		m.suite, m.inSuite = from, true
		m.start()
	case "suite_end":
		m.inSuite, m.checked = false, m.checked || from.Checked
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
		m.exited, m.failed, m.status = true, from.Failed, from.Status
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
		m.testFailed = true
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
	file := project.Abs(m.suite.Dir, from.Test.File)
	if !owns(m.launch.Root, file) || strings.HasPrefix(project.PathArg(m.suite.Dir, file), "test/") || len(from.Lines) == 0 {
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
		problems = readLog(log, m.launch.Root, m.boot.Dir)
	case m.suite.Umbrella:
		// The next application may be what did not load. What comes before the last summary, tests printed.
		if at := strings.LastIndex(log, "\nFinished in "); at >= 0 || strings.Contains(log, "== Compilation error") {
			problems = readLog(log[max(at, 0):], m.launch.Root, m.boot.Dir)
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
	case m.testFailed:
		m.failedCheck(ending, log)
	}
	hides := m.testFailed && (m.checked && !m.isRerun() || m.raises())
	ended := event.Event{Type: event.RunEnded, Empty: !m.executed, Bailed: m.bailed || m.inSuite || problems != nil || hides}
	if m.failed && !m.launch.Direct {
		ended.Exit = 1 // a script may hide the status
	}
	m.emit(ended)
}

// isRerun says that fixloop has chosen a part of the command, whose checks are not those of the whole.
func (m *machine) isRerun() bool {
	command := m.launch.Command
	return command.Origin != nil && !slices.Equal(command.Origin.Args, command.Args)
}

// raises says that failed tests end Mix at once, with the status that any error has.
func (m *machine) raises() bool { return slices.Contains(m.task.Args, "--raise") }

// failedCheck reports what failed beside the tests, such as a coverage threshold.
// Mix sets their status first, so any other comes from such a check.
func (m *machine) failedCheck(ending runner.Ending, log string) {
	status := m.status
	if !m.exited && m.launch.Direct {
		status = ending.Code
	}
	if m.task.Type == "" || status == 0 || status == m.suite.Status || status == 1 && m.raises() {
		return
	}
	message := fmt.Sprintf("a check after the tests failed too: mix exited with status %d, not the %d of failed tests", status, m.suite.Status)
	output := clip.Tail(log[max(0, strings.LastIndex(log, "\nFinished in ")):], longestRefusal)
	m.emit(event.Event{Type: event.Failure, Problems: []event.Problem{{Kind: event.Crash, Message: message}}, Output: strings.TrimSpace(output)})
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
