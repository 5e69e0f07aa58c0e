package junit

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

const (
	// A suite holds its failures back, since what follows may add to them, up to these sizes.
	mostHeld      = 500
	mostHeldBytes = 4 << 20
	// suiteOutputLimit is small because that output may all be other tests'.
	suiteOutputLimit = 2000
)

// results turns the suites and cases of any number of files into events.
type results struct {
	project *codebase
	emit    func(event.Event)
	// task is the build tool's name for what wrote the current file, if that is known.
	task string
	// onlyJVM refuses <testsuites>, the root of the runners that fixloop hears by other means.
	onlyJVM bool
	// triesLogged says that Maven's log lists the tries of tests, which tells more of them than a report.
	triesLogged bool
	// began, if set, is when the run did. Gradle restores older reports from its cache.
	began time.Time
	// stamp is the timestamp of the last suite that was read.
	stamp string
	// seen counts tests by a short hash of their names, so that a million take 10 MB.
	seen map[[6]byte]uint16
	// misfiled has the tests that Surefire may repeat in another file.
	misfiled map[testKey]*event.Event
}

func newResults(root string, emit func(event.Event)) *results {
	return &results{
		project: newProject(root), emit: emit, seen: map[[6]byte]uint16{}, misfiled: map[testKey]*event.Event{},
	}
}

// suite is a <testsuite> or <testsuites> that is being read.
type suite struct {
	element
	parent     *suite
	name, file string
	output     string
	// red counts the failures within, at any depth; errors those written as <error>.
	red, errors int
	// reruns is how often Surefire repeats a failed test, where a property says so.
	reruns int
	// casesHaveOutput says that the writer tells the tests' output apart.
	casesHaveOutput bool
	ranByJUnit4     bool
	held            []*event.Event
	heldBytes       int
	lastPassed      event.Test
	tree            goTree
	// tried has the tests that Gradle may repeat.
	tried map[testKey]*event.Event
	// replayed counts by class the passes of a suite that came from a cache.
	replayed map[string]int
}

func newSuite(e element, parent *suite) *suite {
	return &suite{
		element: e, parent: parent, name: cmp.Or(e.attr("name"), parent.name),
		file: cmp.Or(e.attr("file"), e.attr("filepath"), parent.file), replayed: map[string]int{},
		tried: map[testKey]*event.Event{},
	}
}

func (r *results) addCase(c *testcase, s *suite) {
	e := r.eventOf(c, s)
	s.casesHaveOutput = s.casesHaveOutput || c.output != ""
	if len(e.Problems) > 0 {
		s.red++
	}
	s.ranByJUnit4 = s.ranByJUnit4 || len(c.failures) > 0 && strings.Contains(c.failures[0].body, "at org.junit.runners.")
	if slices.ContainsFunc(c.failures, func(d detail) bool { return d.element == "error" }) {
		s.errors++
	}
	switch {
	case e.Status == event.Failed && e.Test.Suite == "fixloop" && e.Test.Name == "the run":
		r.emit(event.Event{Type: event.Error, Text: e.Problems[0].Message})
	case e.Status == event.Failed && asSuiteFailure(&e, c):
		r.hold(&e, s)
	case r.mergeRepeat(&e, c, s):
	default:
		r.addTest(&e, s)
	}
}

func (r *results) addTest(e *event.Event, s *suite) {
	if s.name == "pytest" && s.lastPassed.Suite == e.Test.Suite && s.lastPassed.Name == e.Test.Name && e.Test.Name != "" {
		// pytest-rerunfailures writes each failed try as an empty testcase.
		e.Test.Occurrence = s.lastPassed.Occurrence
		e.Replaces = event.Passed
		e.Flaky = e.Status == event.Passed
	} else {
		e.Test.Occurrence = r.occurrence(e.Test)
	}
	s.lastPassed = (event.Test{})
	if e.Status == event.Passed {
		s.lastPassed = e.Test
	}
	if e.Status == event.Passed && r.isRestored(s) {
		s.replayed[e.Test.Suite]++
	}
	r.remember(e, s)
	s.tree.place(e, s.held, r.emit)
	if e.Status == event.Failed {
		r.hold(e, s)
	} else {
		r.emit(*e)
	}
}

// isRestored reports whether a Gradle task's suite ran before the run began.
func (r *results) isRestored(s *suite) bool {
	if r.began.IsZero() || !strings.HasPrefix(r.task, ":") {
		return false
	}
	ran, err := gradleTime(s.attr("timestamp"))
	return err == nil && ran.Before(r.began)
}

func (r *results) occurrence(test event.Test) int {
	sum := sha256.Sum256([]byte(test.Suite + "\x00" + test.Name))
	key := [6]byte(sum[:])
	earlier := r.seen[key]
	r.seen[key] = min(earlier, math.MaxUint16-1) + 1
	return int(earlier)
}

func (r *results) eventOf(c *testcase, s *suite) event.Event {
	e := event.Event{Type: event.TestEnded, Status: statusOf(c), Seconds: seconds(c.attr("time"))}
	e.Assertions = number(c.attr("assertions"))
	e.Test = event.Test{Suite: strings.TrimSpace(cmp.Or(c.class(), s.name)), Name: strings.TrimSpace(c.attr("name"))}
	if e.Test.Suite == e.Test.Name && strings.Contains(e.Test.Name, " ") {
		e.Test.Suite = strings.TrimPrefix(s.name, "undefined") // jest-junit's default repeats the name
	}
	e.Test.Suite = r.project.realClass(e.Test.Suite, s.name, e.Test.Name)
	e.Test.File = r.project.testFile(cmp.Or(c.attr("file"), s.file), e.Test.Suite, s.name)
	if e.Test.File != "" {
		e.Test.Line = cmp.Or(number(c.attr("line")), r.project.testLine(e.Test))
	}
	details := c.failures
	if slices.ContainsFunc(details, detail.saysAnything) {
		details = slices.DeleteFunc(slices.Clone(details), func(d detail) bool { return !d.saysAnything() })
	}
	switch {
	case e.Status == event.Skipped && c.skipped != nil:
		e.Text = strings.TrimSpace(cmp.Or(c.skipped.message, c.skipped.body))
		if c.skipped.class == "pytest.xfail" || c.skipped.class == "todo" {
			e.Label = event.Incomplete
		}
	case len(details) == 0 && len(c.retries) > 0:
		details = []detail{r.settleFlake(&e, c, s)}
	}
	for _, d := range details {
		e.Problems = append(e.Problems, r.project.problems(d, e.Test, c.output)...)
	}
	if e.Status == event.Failed && len(e.Problems) == 0 {
		e.Problems = []event.Problem{{Kind: event.Assertion, Message: "the report marks this test as failed, and gives no reason"}}
	}
	if len(e.Problems) > 0 {
		e.Output = testOutput(c.output)
		if r.task != "" {
			e.Test.Selector = r.selectorOf(&e, s).String()
		}
	}
	return e
}

// selectorOf chooses as little around a failed test as the build tool can.
func (r *results) selectorOf(e *event.Event, s *suite) selector {
	method := methodOf(e.Test.Name)
	if r.project.declaration(e.Test.File, method) == 0 {
		method = r.project.testOnStack(e.Test.File, e.Problems[0].Trace) // the name is a display name
	}
	if method != "" && strings.HasPrefix(e.Test.Name, method+"[") {
		method += "*" // JUnit 4 takes the parameters for a part of the name
	}
	switch {
	case r.project.classFile(e.Test.Suite) != "":
		return selector{task: r.task, class: e.Test.Suite, method: method}
	case strings.HasPrefix(e.Test.Suite, s.name+shownIn):
		return selector{task: r.task, class: s.name + "*", method: method} // with those nested in it
	case r.project.classFile(s.name) != "":
		return selector{task: r.task, class: s.name, method: method}
	}
	return selector{task: r.task}
}

func statusOf(c *testcase) event.Status {
	switch status := strings.ToLower(c.attr("status")); {
	case c.skipped != nil && c.skipped.class == "todo": // node:test writes a todo's failure too
		return event.Skipped
	case len(c.failures) > 0, slices.ContainsFunc(c.retries, func(d detail) bool { return strings.HasPrefix(d.element, "rerun") }):
		return event.Failed
	case c.skipped != nil, slices.Contains([]string{"notrun", "disabled", "skipped", "ignored", "pending"}, status),
		c.attr("result") == "skipped", c.attr("result") == "suppressed":
		return event.Skipped
	case slices.Contains([]string{"fail", "failed", "failure", "error"}, status):
		return event.Failed
	}
	return event.Passed
}

var (
	// Writers invent these tests for what fails around a whole class or file.
	suiteHooks  = []string{"", "initializationError", "classMethod", "executionError", "failed to execute tests", "TestMain"}
	mochaHook   = lazy.Compile(`"(?:before|after) all" hook`)
	loadFailure = lazy.Compile(`^collection failure$|Test suite failed to run|\[(?:build|setup) failed\]`)
	ownNonTest  = lazy.Compile(`^(build|setup|crash|exception|timeout|race|assertion) failure(?: in |$)`)
)

// asSuiteFailure turns a failed case that is no real test into a failure of its suite.
func asSuiteFailure(e *event.Event, c *testcase) bool {
	first := &e.Problems[0]
	name := e.Test.Name
	said := detail{}
	if len(c.failures) > 0 {
		said = c.failures[0]
	}
	namesFile := isDoctest(said) || name == path.Base(e.Test.File) // as a text file of doctests does
	own := ownNonTest().FindStringSubmatch(name)
	switch {
	case own != nil:
		first.Kind = event.Kind(own[1])
	case loadFailure().MatchString(said.message), loadFailure().MatchString(c.class()), name == "TestMain" && loadFailure().MatchString(said.body):
		first.Kind = event.Build
		if said.message == "collection failure" {
			e.Test.Suite = name // pytest's name for the module
		}
	case slices.Contains(suiteHooks, name), mochaHook().MatchString(name),
		name == c.class() && className().MatchString(name) && strings.Contains(name, ".") && !namesFile:
		first.Kind = event.Setup
	default:
		return false
	}
	e.Type = event.Failure
	e.Status = ""
	e.Test.Name = ""
	return true
}

func (r *results) hold(e *event.Event, s *suite) {
	s.held = append(s.held, e)
	s.heldBytes += len(e.Output)
	for _, problem := range e.Problems {
		s.heldBytes += len(problem.Message)
	}
	if len(s.held) >= mostHeld || s.heldBytes >= mostHeldBytes {
		r.release(s)
	}
}

func (r *results) release(s *suite) {
	shared := ""
	if !s.casesHaveOutput && s.output != "" {
		shared = "(printed by the whole suite)\n" + clip.Tail(plain(s.output), suiteOutputLimit)
	}
	for _, e := range s.held {
		e.Output = cmp.Or(e.Output, shared)
		r.emit(*e)
	}
	s.held = nil
	s.heldBytes = 0
}

// endSuite believes a header only where it admits a failure that no case shows:
// its counts are often wrong, but a file that did not load may leave no other trace.
func (r *results) endSuite(s *suite, whole bool) {
	r.stamp = s.attr("timestamp")
	failures := number(s.attr("failures"))
	errors := number(s.attr("errors"))
	unexplained := s.red == 0 && failures+errors > 0 || strings.HasPrefix(s.name, "rspec") && s.errors == 0 && errors > 0
	if whole && unexplained {
		s.red++
		s.errors++
		s.held = append(s.held, &event.Event{
			Type: event.Failure, Test: event.Test{Suite: s.name, File: r.project.testFile(s.file, s.name, "")},
			Problems: []event.Problem{{Kind: event.Setup, Message: fmt.Sprintf(
				`the report counts failures="%d" errors="%d" here, more than its tests show: something failed outside them, such as loading a file`,
				failures, errors)}},
		})
	}
	r.release(s)
	for _, class := range slices.Sorted(maps.Keys(s.replayed)) {
		whole := event.Test{Suite: class, Selector: selector{task: r.task}.String()}
		r.emit(event.Event{Type: event.Cached, Test: whole, Replayed: s.replayed[class]})
	}
	s.parent.red += s.red
	s.parent.errors += s.errors
}
