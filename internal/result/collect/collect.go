// Package collect folds events into counts, failures and a verdict. It knows no
// runner, and keeps nothing of a test that passed.
package collect

import (
	"cmp"
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"fixloop/internal/base/shelf"
	"fixloop/internal/event"
	"fixloop/internal/report"
)

// Failure is an event with problems, and the runner that it came from.
type Failure struct {
	event.Event
	From event.Invocation
}

// ChecksCommand reports whether a failure belongs to no test, file or suite, so that only the whole command can repeat it.
func (f *Failure) ChecksCommand() bool {
	unowned := f.Type == event.Failure && f.Test.Suite+f.Test.Name+f.Test.File == ""
	return unowned && (f.Check || f.Problems[0].Kind != event.Build)
}

// Observer hears of things as they happen. Every field is optional.
type Observer struct {
	// Test gets each TestEnded, valid for the call alone.
	Test    func(ended *event.Event)
	Failure func(Failure)
	// Secret gets each event that may tell of secrets: Secret, Variable and RunStarted.
	Secret func(*event.Event)
}

// Outcome is all that a run's events amount to.
type Outcome struct {
	Summary     report.Summary
	Invocations []event.Invocation
	Failures    []Failure
	Flaky       []Failure
	Healed      []event.Event
	Covered     []event.Event
	// Cached holds the suites whose results came from a runner's cache.
	Cached []Failure
	// Running is what a stop cut short.
	Running []event.Test
	// Bailed says that a failure may have hidden tests, a check or a later step, and LeftOut that it stopped a runner.
	Bailed, LeftOut bool
	// ScriptFailed says that a script ended with a failing status, perhaps before its last step.
	ScriptFailed bool
	Notes        []string
	// Errors are the reasons why no verdict can be trusted.
	Errors []string
	// ErrorOutput is the part of the output that the first error is about, if that is known.
	ErrorOutput string
}

// Collector gathers the events of one or more commands. It is not safe for concurrent use.
type Collector struct {
	observer Observer
	outcome  Outcome
	limits   limits
	stopped  bool

	failures *shelf.Shelf[Failure]
	slots    []slot         // one for each of failures
	causes   map[uint64]int // by the hash of its cause, the index of each failure that has no test
	seed     maphash.Seed
	overlap  overlap

	// The rest is of the current command.
	runs []*run
	byID map[string]*run
}

// run is one runner process.
type run struct {
	invocation event.Invocation
	running    map[event.Identity]event.Test
	end        *event.Event
	executed   int
	failures   int  // any one accounts for a non-zero exit
	retried    bool // and so does one that a later process has replaced
}

// slot is what must be known of a failure without fetching it.
type slot struct {
	test      uint64 // the hash of its identity
	in        *run
	takenBack bool
}

// cause is what makes two failures without a test the same one.
type cause struct {
	kind          event.Kind
	file, message string
	line          int
	suite         string
}

// New returns an empty Collector.
func New(observer Observer) *Collector {
	return &Collector{
		observer: observer, byID: map[string]*run{}, causes: map[uint64]int{}, seed: maphash.MakeSeed(),
		failures: shelf.New[Failure](math.MaxInt), limits: limits{mostListed: mostFailures},
	}
}

// Add takes one event.
func (c *Collector) Add(e *event.Event) {
	if c.stopped && causedByStop(e) {
		if e.Type == event.TestEnded && e.Status == event.Failed {
			c.runOf(e).running[e.Test.Identity()] = e.Test // its death may be the first that is heard of it
		}
		return
	}
	switch e.Type {
	case event.RunStarted:
		c.tellSecrets(e)
		c.start(e)
	case event.RunEnded:
		end := *e
		c.runOf(e).end = &end
		c.outcome.Bailed = c.outcome.Bailed || e.Bailed || e.HidesCheck
		c.outcome.LeftOut = c.outcome.LeftOut || e.Bailed
		c.outcome.Summary.Assertions += e.Assertions
	case event.TestStarted:
		c.runOf(e).running[e.Test.Identity()] = e.Test
	case event.TestEnded:
		c.endTest(e, c.runOf(e))
	case event.Failure:
		c.addCause(e, c.runOf(e))
	case event.Crashed:
		c.addCrash(*e, c.runOf(e))
	case event.Note:
		c.outcome.Notes = addOnce(c.outcome.Notes, e.Text)
	case event.Error:
		if len(c.outcome.Errors) == 0 {
			c.outcome.ErrorOutput = e.Output
		}
		c.Distrust(e.Text)
	case event.Secret, event.Variable:
		c.tellSecrets(e)
	case event.Healed:
		c.outcome.Healed = append(c.outcome.Healed, *e)
	case event.Idle:
	case event.Cached:
		c.outcome.Summary.Cached += e.Replayed
		c.outcome.Cached = append(c.outcome.Cached, Failure{*e, c.runOf(e).invocation})
	case event.Covered:
		if e.Coverage != nil {
			c.outcome.Covered = append(c.outcome.Covered, *e)
		}
	default:
		c.Distrust("a probe sent an event of the unknown type " + string(e.Type))
	}
}

// Distrust records a reason why no verdict can be trusted.
func (c *Collector) Distrust(reason string) {
	c.outcome.Errors = addOnce(c.outcome.Errors, cmp.Or(reason, "the runner failed and gave no reason"))
}

// Stop says that fixloop is ending the command, so that the deaths which follow
// are not taken for failures.
func (c *Collector) Stop() { c.stopped = true }

// Summary returns the counts so far.
func (c *Collector) Summary() report.Summary {
	summary := c.outcome.Summary
	summary.Tests = summary.Passed + summary.Failed + summary.Skipped
	return summary
}

func causedByStop(e *event.Event) bool {
	crash := len(e.Problems) > 0 && e.Problems[0].Kind == event.Crash
	return crash || e.Type == event.Crashed || e.Type == event.Error || e.Status == event.NotRun
}

func (c *Collector) tellSecrets(e *event.Event) {
	if c.observer.Secret != nil {
		c.observer.Secret(e)
	}
}

func (c *Collector) start(e *event.Event) *run {
	r := &run{running: map[event.Identity]event.Test{}}
	if e.Invocation != nil {
		r.invocation = *e.Invocation
		c.outcome.Invocations = append(c.outcome.Invocations, r.invocation)
	}
	c.runs = append(c.runs, r)
	c.byID[e.Run] = r
	return r
}

func (c *Collector) runOf(e *event.Event) *run {
	if r, known := c.byID[e.Run]; known {
		return r
	}
	return c.start(e)
}

func (c *Collector) endTest(e *event.Event, r *run) {
	delete(r.running, e.Test.Identity())
	if e.Replaces != "" {
		c.takeBack(e, r)
	}
	c.count(e.Status, +1, r)
	if c.overlap.repeats(e) {
		again := *e
		again.Replaces = e.Status
		if e.Replaces == "" && !e.Flaky { // it tells nothing new
			c.count(e.Status, -1, new(run))
			return
		}
		e = &again
		c.takeBack(e, new(run))
	}
	c.countLabels(e)
	if c.observer.Test != nil {
		c.observer.Test(e)
	}
	switch {
	case e.Status == event.Failed:
		c.addFailure(e, r, c.limits.admits(c.failures.Len()))
	case e.Flaky && len(e.Problems) > 0 && len(c.outcome.Flaky) < mostFailures:
		c.outcome.Flaky = append(c.outcome.Flaky, Failure{c.limits.bound(*e), r.invocation})
	}
}

func (c *Collector) count(status event.Status, by int, r *run) {
	summary := &c.outcome.Summary
	switch status {
	case event.Passed:
		summary.Passed += by
		r.executed += by
	case event.Failed:
		summary.Failed += by
		r.executed += by
	case event.Skipped:
		summary.Skipped += by
	case event.Excluded:
		summary.Excluded += by
	case event.NotRun:
		summary.NotRun += by
	case event.Group:
	default:
		c.Distrust("a test ended with the unknown status " + string(status))
	}
}

func (c *Collector) countLabels(e *event.Event) {
	summary := &c.outcome.Summary
	summary.Assertions += e.Assertions
	if e.Flaky {
		summary.Flaky++
	}
	switch e.Label {
	case event.Incomplete:
		summary.Incomplete++
	case event.Useless:
		summary.Useless++
	case event.Warning:
		summary.Warnings++
	}
}

// addCrash blames the test that was running. Where there were several, it only names them.
func (c *Collector) addCrash(e event.Event, r *run) {
	running := r.unfinished()
	if len(running) == 1 {
		e.Type = event.TestEnded
		e.Status = event.Failed
		e.Test = running[0]
		c.endTest(&e, r)
		return
	}
	e.Type = event.Failure
	if len(e.Problems) > 0 {
		first := &e.Problems[0]
		for _, test := range running {
			first.Hints = addOnce(first.Hints, strings.TrimPrefix(test.Suite+": "+test.Name, ": ")+" was running")
		}
	}
	c.addCause(&e, r)
}

// takeBack undoes the status that e replaces. A retry may replace a failure in an earlier process of the command.
func (c *Collector) takeBack(e *event.Event, r *run) {
	test := e.Test.Identity()
	isOfTest := func(f Failure) bool { return f.Type == event.TestEnded && f.Test.Identity() == test }
	if e.Replaces != event.Failed {
		c.count(e.Replaces, -1, r)
		if i := slices.IndexFunc(c.outcome.Flaky, isOfTest); i >= 0 {
			c.outcome.Flaky = slices.Delete(c.outcome.Flaky, i, i+1)
			c.outcome.Summary.Flaky--
		}
		return
	}
	owner := r
	hash := maphash.Comparable(c.seed, test)
	for i, s := range slices.Backward(c.slots) {
		if s.test != hash || s.takenBack {
			continue
		}
		if failure := c.failures.At(i); isOfTest(failure) {
			if e.Flaky && len(e.Problems) == 0 {
				e.Test, e.Problems, e.Output = failure.Test, failure.Problems, failure.Output
			}
			if slices.Contains(c.runs, s.in) {
				owner = s.in
			}
			c.slots[i].takenBack = true
			break
		}
	}
	c.count(event.Failed, -1, owner)
	owner.failures--
	owner.retried = owner.retried || owner != r
}

func (c *Collector) addCause(e *event.Event, r *run) {
	var key cause
	if len(e.Problems) > 0 {
		first := e.Problems[0]
		key = cause{kind: first.Kind, file: first.File, line: first.Line, message: first.Message}
	}
	if key.kind != event.Build || key.file == "" {
		key.suite = e.Test.Suite + "\x00" + e.Test.Name + "\x00" + e.Test.File
	}
	hash := maphash.Comparable(c.seed, key)
	if i, seen := c.causes[hash]; seen {
		r.failures++
		c.outcome.Summary.NotRun += e.NotRun
		earlier := c.failures.At(i)
		earlier.NotRun += e.NotRun
		if e.Test.Suite+e.Test.File < earlier.Test.Suite+earlier.Test.File {
			earlier.Test = e.Test // the same one wins in any order of arrival
		}
		c.failures.Set(i, earlier)
		return
	}
	c.outcome.Summary.Errors++
	// These have a limit of their own, so that a flood of failed tests hides no broken build.
	listed := c.limits.admits(len(c.causes))
	if listed {
		c.causes[hash] = c.failures.Len()
	}
	c.addFailure(e, r, listed)
}

func (c *Collector) addFailure(e *event.Event, r *run, listed bool) {
	r.failures++
	c.outcome.Summary.NotRun += e.NotRun
	if !listed {
		c.outcome.Notes = addOnce(c.outcome.Notes, c.limits.note())
		return
	}
	failure := Failure{c.limits.bound(*e), r.invocation}
	if len(failure.Problems) == 0 {
		failure.Problems = []event.Problem{{Kind: event.Assertion, Message: "the test failed with no message"}}
	}
	c.failures.Add(failure)
	c.slots = append(c.slots, slot{test: maphash.Comparable(c.seed, e.Test.Identity()), in: r})
	if c.observer.Failure != nil {
		c.observer.Failure(failure)
	}
}

func addOnce(list []string, text string) []string {
	if len(list) >= mostNotes || slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}
