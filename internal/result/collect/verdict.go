package collect

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"fixloop/internal/event"
	"fixloop/internal/report"
)

// notFound is the status with which shells tell of a missing program.
const notFound = 127

// Exit is how a command ended.
type Exit struct {
	Code   int
	Status string
	// Tail is the end of its output.
	Tail string
	// Steps is set for a script.
	Steps *Steps
}

// CommandEnded settles what the events of the current command left open.
func (c *Collector) CommandEnded(exit Exit) {
	defer c.nextCommand()
	if c.stopped {
		return
	}
	for _, r := range c.runs {
		c.settle(r, exit)
	}
	c.outcome.ScriptFailed = c.outcome.ScriptFailed || exit.Steps != nil && exit.Code != 0
	explained := len(c.outcome.Errors) > 0 || slices.ContainsFunc(c.runs, func(r *run) bool { return r.failures > 0 })
	switch {
	case explained, c.blameStep(exit):
	case len(c.runs) == 0:
		c.Distrust(noResults(exit))
	case exit.Code == 0:
	case c.executed():
		c.blame(c.runs[len(c.runs)-1], "the command failed ("+exit.Status+") although no test did", exit.Tail)
	case !c.runs[len(c.runs)-1].end.Empty:
		c.Distrust("the command failed (" + exit.Status + ") before any test ran")
	}
}

// InputEnded is CommandEnded for a file of results, where a missing end means a cut.
func (c *Collector) InputEnded(name string) {
	defer c.nextCommand()
	for _, r := range c.runs {
		if r.end == nil && len(c.outcome.Errors) == 0 {
			c.Distrust(name + " is cut off: the run that it records has no end")
		}
	}
}

func (c *Collector) nextCommand() {
	for _, r := range c.runs {
		c.outcome.Running = append(c.outcome.Running, r.unfinished()...)
	}
	c.runs = nil
	clear(c.byID)
}

func (c *Collector) settle(r *run, exit Exit) {
	name := cmp.Or(r.invocation.Tool, r.invocation.Runner, "the runner")
	switch {
	case len(c.outcome.Errors) > 0:
	case r.end == nil && len(r.running) > 0:
		for _, test := range r.unfinished() {
			c.endTest(&event.Event{
				Type: event.TestEnded, Test: test, Status: event.Failed, Output: exit.Tail,
				Problems: crash(name + " ended (" + exit.Status + ") while this test was running"),
			}, r)
		}
	case r.end == nil:
		c.blame(r, name+" ended ("+exit.Status+") before its run was complete", exit.Tail)
	case r.failures > 0:
		c.outcome.Summary.NotRun += len(r.running)
		clear(r.running)
	case len(r.running) > 0:
		c.Distrust(name + " gave no result for " + r.unfinished()[0].Name)
	case r.retried:
	case r.end.Exit != 0 && r.executed > 0:
		c.blame(r, fmt.Sprintf("%s exited with status %d although no test failed", name, r.end.Exit), exit.Tail)
	case r.end.Exit != 0 && !r.end.Empty:
		c.Distrust(fmt.Sprintf("%s exited with status %d before any test ran", name, r.end.Exit))
	case r.executed == 0 && c.executed():
		c.outcome.Notes = addOnce(c.outcome.Notes, "a run of "+name+" executed no test")
	}
}

func (c *Collector) blame(r *run, message, tail string) {
	c.addCause(&event.Event{Type: event.Failure, Problems: crash(message), Output: tail}, r)
}

func crash(message string) []event.Problem {
	return []event.Problem{{Kind: event.Crash, Message: message}}
}

func (r *run) unfinished() []event.Test {
	return slices.SortedFunc(maps.Values(r.running), func(a, b event.Test) int {
		return cmp.Or(cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.Name, b.Name), a.Occurrence-b.Occurrence)
	})
}

// executed reports whether the current command has executed a test.
func (c *Collector) executed() bool {
	return slices.ContainsFunc(c.runs, func(r *run) bool { return r.executed > 0 })
}

func noResults(exit Exit) string {
	if exit.Code == notFound {
		return "the command stopped before any test ran, because a program that it calls is not installed"
	}
	cause := "the command ended (" + exit.Status + ") with no results from a runner that fixloop knows."
	if exit.Steps != nil && exit.Code != 0 {
		cause += " A step before the tests may have failed: see the end of the output."
	}
	return cause + " If the tests run in a container or on another machine, run fixloop there;" +
		" if they write JUnit XML, name it with --junit"
}

// Outcome returns what has been collected.
func (c *Collector) Outcome() Outcome {
	outcome, failures := c.OutcomeInParts()
	outcome.Failures = slices.Collect(failures)
	return outcome
}

// OutcomeInParts is Outcome with the failures given one at a time.
func (c *Collector) OutcomeInParts() (Outcome, iter.Seq[Failure]) {
	outcome := c.outcome
	outcome.Summary = c.Summary()
	outcome.Notes = slices.Sorted(slices.Values(outcome.Notes))
	return outcome, func(yield func(Failure) bool) {
		for i, s := range c.slots {
			if !s.takenBack && !yield(c.failures.At(i)) {
				return
			}
		}
	}
}

// NothingExecuted starts the reason that Verdict gives for an empty run.
const NothingExecuted = "no test was executed"

// Verdict judges a run by its counts and its errors, and gives the reason for an error.
func Verdict(summary report.Summary, errors []string, allowEmpty bool) (report.Result, string) {
	switch {
	case len(errors) > 0:
		return report.Error, errors[0]
	case summary.Failed+summary.Errors > 0:
		return report.Failed, ""
	case summary.Passed > 0 || allowEmpty:
		return report.Passed, ""
	case summary.Skipped > 0:
		return report.Error, NothingExecuted + ": all were skipped (--allow-empty accepts that)"
	default:
		return report.Error, NothingExecuted + ": none was found, or none matched the filter (--allow-empty accepts that)"
	}
}
