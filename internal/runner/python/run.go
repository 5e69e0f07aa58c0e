package python

import (
	"cmp"
	"path/filepath"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/base/redact"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

// noTestsCollected is pytest's exit status for a run with nothing to do.
const noTestsCollected = 5

// run is one pytest session.
type run struct {
	// tool is the runner's name.
	tool         string
	launch       runner.Launch
	dir, rootdir string

	tests   map[string]*test // by node id
	order   []*test
	lines   map[string]map[int]int // of each measured file, and how many processes ran each
	missing missingModules
	secrets *redact.Values
	// listing says that each file which does not load must be named.
	listing bool
	// stop is the exception that cut the session short.
	stop *exception
	// explained says that a failure or an error has been emitted.
	explained, ended bool
}

func newRun(launch runner.Launch, first record) probe.Run[record] {
	if first.Runner == unittest {
		if r := newUnitRun(launch, first); r != nil {
			return r
		}
		return nil
	}
	// A script may well list the tests and then run them.
	if first.Type == "idle" && !launch.Shimmed && argumentsStart(launch.Command.Args) > 0 {
		const text = "no test was executed: an option such as --collect-only told pytest to run none"
		launch.Emit(event.Event{Type: event.Error, Text: text})
	}
	if first.Type != "start" {
		return nil
	}
	return startRun(launch, first, pytest)
}

func startRun(launch runner.Launch, first record, tool string) *run {
	return &run{
		tool: tool, launch: launch, dir: first.Dir, rootdir: first.Rootdir, listing: first.Listing,
		tests: map[string]*test{}, lines: map[string]map[int]int{}, missing: missingModules{},
		secrets: redact.New(nil, nil).Values(),
	}
}

func (r *run) emit(e event.Event) {
	r.explained = r.explained || e.Status == event.Failed || e.Type == event.Failure || e.Type == event.Error
	r.launch.Emit(e)
}

// Add implements probe.Run.
func (r *run) Add(from record) {
	if r.ended {
		return
	}
	switch from.Type {
	case "start":
		r.emit(event.Event{Type: event.RunStarted, Invocation: r.invocation(from)})
	case "collected":
		for _, collected := range from.Items {
			r.declare(collected).due++
		}
	case "deselected":
		for _, left := range from.Items {
			r.emit(event.Event{Type: event.TestEnded, Status: event.Excluded, Test: r.identify(left), Tags: tags(left)})
		}
	case "collector":
		r.collector(from)
	case "begin":
		r.begin(r.test(from.ID)).retrying = false
	case "phase":
		r.phase(r.test(from.ID), from)
	case "finish":
		r.protocolEnded(r.test(from.ID))
	case "lines":
		r.covered(from)
	case "ran":
		r.test(from.ID).ran = &from
	case "no-driver":
		r.emit(event.Event{Type: event.Error, Text: "coverage needs coverage.py 7.3 or later beside pytest: pip install --upgrade coverage"})
	case "interrupt", "internal":
		if len(from.Errors) > 0 && r.stop == nil {
			r.stop = &from.Errors[0]
		}
	case "end":
		r.end(from)
	}
}

// suite is the path from the root of a file that pytest collects.
func (r *run) suite(file string) string {
	if suite := strings.TrimPrefix(project.PathArg(r.launch.Root, file), "./"); suite != "." {
		return suite
	}
	return ""
}

// portable takes the root and the noise out of a text that is no value of a test's.
func (r *run) portable(text string) string {
	return strings.ReplaceAll(withoutNoise(text), r.launch.Root+string(filepath.Separator), "")
}

// collector reports a file or class that could not be collected, or that skipped itself.
func (r *run) collector(from record) {
	var scope event.Test
	if from.File != "" {
		scope = event.Test{Suite: r.suite(from.File), File: from.File, Selector: from.Name}
	}
	if from.Outcome == "skipped" {
		scope.Name = cmp.Or(from.Name, filepath.Base(from.File))
		r.emit(event.Event{Type: event.TestEnded, Status: event.Skipped, Test: scope, Text: skipReason(from)})
		return
	}
	r.failScope(scope, from, event.Build)
}

func (r *run) failScope(scope event.Test, from record, kind event.Kind) {
	problems := r.problems(from, kind)
	failure := event.Event{Type: event.Failure, Test: scope, Problems: problems, Output: withoutNoise(from.Output)}
	if r.listing || !r.missing.hold(failure) {
		r.emit(failure)
	}
}

func (r *run) end(from record) {
	r.releaseMissing()
	if len(from.Errors) > 0 {
		r.stop = &from.Errors[0]
	}
	if r.stop != nil {
		r.stopped(*r.stop)
	}
	bailed := r.abandonRest() > 0
	// A suite of unittest's may choose among its tests as it runs.
	unaccounted := from.Stopped || r.tool == pytest && from.Exit == 0 && !r.listing
	if bailed && !r.explained && unaccounted {
		r.emit(event.Event{Type: event.Error, Text: r.tool + " ended without running every test that it collected"})
	}
	r.emitCoverage()
	if from.Threshold > 0 {
		r.missedThreshold(from)
	}
	r.emit(event.Event{
		Type: event.RunEnded, Exit: from.Exit, Empty: from.Exit == noTestsCollected,
		Bailed: bailed || r.stop != nil, HidesCheck: r.explained && from.Unsure,
	})
	*r = run{ended: true} // a script may start many sessions, so let go of this one's tests
}

// stopped accounts for the exception that ended the session.
func (r *run) stopped(by exception) {
	problem := r.problem(by)
	switch {
	case by.Importing:
		problem.Kind = event.Build
		r.emit(event.Event{Type: event.Failure, Problems: []event.Problem{problem}})
	case by.Class == "UsageError":
		// A test that was asked for is "not found" when its file does not load.
		if !r.explained {
			r.emit(event.Event{Type: event.Error, Text: "pytest refused to run: " + refusal(by.Message)})
		}
	case by.Class == "KeyboardInterrupt":
		r.emit(event.Event{Type: event.Error, Text: r.tool + " was interrupted"})
	case by.Class == "Interrupted" && r.explained: // by collection errors, or --maxfail under xdist
	case by.Class == "Exit":
		problem.Type = ""
		problem.Message = "pytest.exit ended the run: " + by.Message
		r.crash(problem)
	case problem.File == "" && !r.explained:
		r.emit(event.Event{Type: event.Error, Text: r.tool + " stopped: " + by.Class + ": " + refusal(by.Message)})
	default:
		r.crash(problem)
	}
}

// crash fails the test that was running, if only one was. An event.Crashed would
// lose that test's subtests, and the failures of its earlier phases.
func (r *run) crash(problem event.Problem) {
	if problem.Kind != event.Timeout {
		problem.Kind = event.Crash
	}
	var running []*test
	for _, t := range r.order {
		if t.attempt != nil && !t.attempt.retrying {
			running = append(running, t)
		}
	}
	if len(running) != 1 {
		r.emit(event.Event{Type: event.Failure, Problems: []event.Problem{problem}})
		return
	}
	running[0].attempt.fail([]event.Problem{problem}, "")
	r.finish(running[0])
}

// abandonRest reports the tests that were collected and have no result, and counts them.
func (r *run) abandonRest() (count int) {
	for _, t := range r.order {
		if a := t.attempt; a != nil {
			if a.problems == nil {
				a.end.Status = event.NotRun
				count++
			}
			r.finish(t)
		}
		for ; t.due > 0; t.due-- {
			r.emit(event.Event{Type: event.TestEnded, Status: event.NotRun, Test: t.Test, Tags: t.tags})
			t.Occurrence++
			count++
		}
	}
	return count
}
