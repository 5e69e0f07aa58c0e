package compare

import (
	"cmp"
	"slices"
	"strings"

	"fixloop/internal/event"
	"fixloop/internal/loop/verify"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/execute"
)

// Case is a test, and the invocation that runs it. With Outside it stands for a build, a hook or a check.
type Case struct {
	event.Test
	Outside bool              `json:"outside,omitempty"`
	From    *event.Invocation `json:"-"`
}

// key is the same for a case in every variant.
type key struct {
	event.Identity
	outside bool
}

func (c Case) key() key {
	if c.Outside {
		return key{event.Identity{Suite: c.unitName()}, true}
	}
	return key{event.Identity{Suite: c.Suite, Name: verify.SteadyName(c.Name), Occurrence: c.Occurrence}, false}
}

// unitName names the package or file that is built, loaded and run as one. It is empty for a check of the whole command.
func (c Case) unitName() string { return cmp.Or(c.Suite, c.File) }

func (c Case) family() event.Identity { return verify.Family(c.Test) }

// Results is what became of each test in one variant.
type Results struct {
	// cases holds the leaves in the order in which they were heard.
	cases    []Case
	outcomes map[key]verify.Outcome
	groups   map[key]bool
	// executed counts the tests of each unit that passed or failed, and heard holds every unit with a result.
	executed map[string]int
	heard    map[string]bool
	// late holds the cases that only a trial reached.
	late     map[key]bool
	families map[event.Identity]bool
	from     map[string]*event.Invocation
	// outdone holds, for a test that a script runs twice, the later invocation if its outcome is the one that counts.
	outdone map[key]*event.Invocation
	// stopped says that a failure may have kept any test from running, and complete that none did.
	stopped, complete bool
	// died says that a process did.
	died bool
	// scriptFailed is as in collect.Outcome.
	scriptFailed bool
	// wentThrough says that every step after the runner that failed it has been run as well.
	wentThrough bool
	// skipped names the steps that a failure kept from their end, and cut says that it may have kept tests from running.
	skipped []string
	cut     bool
	// invocations are those of the runners that were heard, and failed those that had a failure of their own.
	invocations, failed []event.Invocation
	// obstacle is why the run shows nothing.
	obstacle string
	// refused says that the obstacle came before any test.
	refused bool
}

// NewResults returns Results that are to hear one run.
func NewResults() *Results {
	return &Results{
		outcomes: map[key]verify.Outcome{}, groups: map[key]bool{}, late: map[key]bool{},
		executed: map[string]int{}, heard: map[string]bool{}, from: map[string]*event.Invocation{},
		outdone: map[key]*event.Invocation{},
	}
}

// Listening returns an observer that also fills the results.
func (r *Results) Listening(observer collect.Observer) collect.Observer {
	next := observer
	next.Secret = func(e *event.Event) {
		if e.Invocation != nil {
			r.from[e.Run] = e.Invocation
		}
		observer.Secret(e)
	}
	next.Test = func(ended *event.Event) {
		r.add(ended)
		if observer.Test != nil {
			observer.Test(ended)
		}
	}
	return next
}

func (r *Results) add(ended *event.Event) {
	c := Case{Test: ended.Test, From: r.from[ended.Run]}
	earlier, known := r.outcomes[c.key()]
	outcome := verify.Outcome{Flaky: ended.Flaky, Problems: ended.Problems}
	switch ended.Status {
	case event.Group, event.NotRun:
		r.groups[c.key()] = ended.Status == event.Group
		if ended.Replaces != "" {
			delete(r.outcomes, c.key())
		}
		return
	case event.Passed:
		outcome.Status = verify.Passed
	case event.Failed:
		outcome.Status = verify.Failed
	case event.Skipped:
		outcome.Status = verify.Skipped
	case event.Excluded:
		outcome.Status = verify.Excluded
	}
	if outcome.Problems == nil && ended.Flaky {
		outcome.Problems = earlier.Problems
	}
	// A script may run one test twice, and then the worse outcome counts.
	if known && ended.Replaces == "" && earlier.Status >= outcome.Status {
		return
	}
	r.set(c, outcome)
}

func (r *Results) set(c Case, outcome verify.Outcome) {
	earlier, known := r.outcomes[c.key()]
	if !known {
		r.cases = append(r.cases, c)
	} else if outcome.Status > earlier.Status {
		r.outdone[c.key()] = c.From
	}
	if outcome.Ran() && !earlier.Ran() && !c.Outside {
		r.executed[c.unitName()]++
	}
	r.outcomes[c.key()] = outcome
	r.heard[c.unitName()] = r.heard[c.unitName()] || !c.Outside
}

// settleCommands has each test run again in the way that gave its outcome.
func (r *Results) settleCommands() {
	for i, c := range r.cases {
		r.cases[i].From = cmp.Or(r.outdone[c.key()], c.From)
	}
}

// Finish takes the end of the run.
func (r *Results) Finish(done execute.Execution) {
	r.cases = slices.DeleteFunc(r.cases, func(c Case) bool { return !r.has(c) })
	r.settleCommands()
	r.stopped = done.LeftOut && len(done.Failures) > 0
	r.complete = done.Summary.NotRun == 0
	r.scriptFailed, r.invocations = done.ScriptFailed, done.Invocations
	for _, failure := range done.Failures {
		if !failure.ChecksCommand() && !slices.ContainsFunc(r.failed, failure.From.RepeatsAs) {
			r.failed = append(r.failed, failure.From)
		}
		r.died = r.died || failure.Problems[0].Kind == event.Crash && failure.Type == event.TestEnded
		if failure.Type == event.TestEnded {
			continue
		}
		c := caseOfFailure(&failure)
		isCheck := (failure.Check || failure.ChecksCommand()) && failure.Problems[0].Kind != event.Build
		r.complete = r.complete && isCheck && done.Summary.Passed > 0
		problems := slices.Clone(failure.Problems)
		if problems[0].Kind == event.Crash {
			problems[0].Message += "\n" + verify.WithoutNumbers(failure.Output) // the message is the same for any cause
		}
		r.set(c, verify.Outcome{Status: verify.Failed, Problems: slices.Concat(r.outcomes[c.key()].Problems, problems)})
	}
	r.complete = r.complete && !r.stopped && !r.died
}

// caseOfFailure returns the case that a failure is of.
func caseOfFailure(failure *collect.Failure) Case {
	return Case{Test: failure.Test, Outside: failure.Type != event.TestEnded, From: &failure.From}
}

// HasTests reports whether any test passed or failed.
func (r *Results) HasTests() bool { return len(r.executed) > 0 }

// isWhole reports whether the run got to all its tests.
func (r *Results) isWhole() bool { return r.complete && r.obstacle == "" }

// hasFailure is also true where a script hides its runner's status.
func (r *Results) hasFailure() bool { return r.scriptFailed || len(r.failed) > 0 }

func (r *Results) has(c Case) bool {
	_, known := r.outcomes[c.key()]
	return known
}

// passing returns the cases that passed.
func (r *Results) passing() []Case {
	return slices.DeleteFunc(slices.Clone(r.cases), func(c Case) bool { return !r.passes(c) })
}

func (r *Results) passes(c Case) bool { return r.outcomes[c.key()].Status == verify.Passed }

// of returns a case's outcome, and whether the run settles it.
func (r *Results) of(c Case) (verify.Outcome, bool) {
	if r.obstacle != "" {
		return untold(r.obstacle), true
	}
	if outcome, known := r.outcomes[c.key()]; known {
		return outcome, true
	}
	if c.Outside && c.unitName() == "" && r.scriptFailed && !r.wentThrough {
		return verify.Outcome{}, false // it may be a later step
	}
	if c.Outside && (r.executed[c.unitName()] > 0 || c.unitName() == "" && r.complete) {
		return verify.Outcome{Status: verify.Passed}, true
	}
	if r.groups[c.key()] {
		return verify.Outcome{Status: verify.Passed}, true // its parts speak for themselves
	}
	for parent := c; strings.Contains(parent.Name, "/"); {
		parent.Name = parent.Name[:strings.LastIndex(parent.Name, "/")]
		if outcome := r.outcomes[parent.key()]; outcome.Status == verify.Skipped || outcome.Status == verify.Failed {
			return outcome, true
		}
	}
	for _, scope := range []event.Test{c.Test, {File: c.File}} {
		cause, blamed := r.outcomes[Case{Test: scope, Outside: true}.key()]
		if blamed && cause.Status == verify.Failed && scope.Suite+scope.File != "" &&
			(!r.heard[c.unitName()] || cause.First().Kind == event.Setup) {
			return verify.Outcome{Status: verify.Broken, Problems: cause.Problems}, true
		}
	}
	return verify.Outcome{}, r.complete || r.heard[c.unitName()] && !r.stopped && !r.died
}

// told returns a case's outcome, or else why the run has none.
func (r *Results) told(c Case) verify.Outcome {
	if outcome, settled := r.of(c); settled {
		return outcome
	}
	return r.unsettled()
}

// unsettled explains a case that no run has reached.
func (r *Results) unsettled() verify.Outcome {
	for _, c := range r.cases {
		if cause := r.outcomes[c.key()]; c.Outside && cause.First().Kind != event.Crash && len(r.executed) == 0 {
			return verify.Outcome{Status: verify.Broken, Problems: cause.Problems}
		}
	}
	return untold("another failure kept it from running")
}

func untold(reason string) verify.Outcome {
	return verify.Outcome{Status: verify.Untold, Reason: reason}
}
