package python

import (
	"cmp"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/event"
)

// workerCrashed is the phase of the report that xdist makes up for a dead worker's test.
const workerCrashed = "???"

// snapshotsDiffer starts the error with which inline-snapshot repeats, at teardown, that an assertion has failed.
const snapshotsDiffer = "some snapshots in this test have incorrect values"

// test is one node id. Its Occurrence is that of its next or current run.
type test struct {
	event.Test
	tags map[string]string
	// due counts the times that it was collected and has not begun.
	due     int
	attempt *attempt
	// ran holds the lines of its last attempt, if they were measured.
	ran *record
}

// attempt gathers the reports on the phases of a running test.
type attempt struct {
	end      event.Event
	problems []event.Problem
	output   string
	subtests []event.Event
	// retrying says that a plugin has set the last failure aside to try again.
	retrying bool
	// earlier and earlierOutput are of the first failure that was set aside.
	earlier       []event.Problem
	earlierOutput string
}

func (a *attempt) fail(problems []event.Problem, output string) {
	a.problems = append(a.problems, problems...)
	a.output = cmp.Or(withoutNoise(output), a.output) // a later phase repeats the output of those before
}

func (r *run) identify(from item) event.Test {
	r.tellSecrets(from.Parameters, from.Name[max(0, strings.Index(from.Name, "[")):])
	identity := event.Test{Suite: r.suite(from.File), Name: from.Name, File: from.File, Selector: from.Name}
	if from.Module != "" {
		identity.Selector = from.Label
		if from.Discovered && from.Label != "" {
			identity.Selector = discoveredMark + from.Label
		}
		if !r.owns(from.File) {
			identity.Suite = from.Module
		}
	}
	if declaredIn := project.Abs(r.rootdir, from.DeclaredIn); r.owns(declaredIn) && from.Line > 0 {
		identity.File, identity.Line = declaredIn, from.Line
	}
	return identity
}

// tellSecrets has a secret parameter hidden before a name shows it, whether or not its test fails.
// The name has them in its part shown.
func (r *run) tellSecrets(parameters, shown string) {
	everywhere, inName := r.secrets.Parameters(parameters)
	for _, secret := range everywhere {
		r.emit(event.Event{Type: event.Variable, Text: secret})
	}
	for _, secret := range inName {
		r.emit(event.Event{Type: event.Variable, Text: secret, Test: event.Test{Name: shown}})
	}
}

func tags(of item) map[string]string {
	if len(of.Marks) == 0 {
		return nil
	}
	tags := map[string]string{}
	for _, mark := range of.Marks {
		tags[mark] = "true"
	}
	return tags
}

func (r *run) declare(from item) *test {
	if r.tests[from.ID] == nil {
		r.tests[from.ID] = &test{Test: r.identify(from), tags: tags(from)}
		r.order = append(r.order, r.tests[from.ID])
	}
	return r.tests[from.ID]
}

// test also knows the tests that a plugin made up after collection.
func (r *run) test(id string) *test {
	if known := r.tests[id]; known != nil {
		return known
	}
	file, within, _ := strings.Cut(id, "::")
	return r.declare(item{ID: id, File: project.Abs(r.rootdir, file), Name: cmp.Or(within, file)})
}

func (r *run) begin(t *test) *attempt {
	if t.attempt == nil {
		t.attempt = &attempt{}
		t.due = max(t.due-1, 0)
		r.emit(event.Event{Type: event.TestStarted, Test: t.Test})
	}
	return t.attempt
}

// protocolEnded finishes a test, unless a plugin has kept its result back to run it again.
func (r *run) protocolEnded(t *test) {
	switch a := t.attempt; {
	case a == nil:
	case a.retrying || a.end.Status == "" && a.problems == nil:
		a.retrying = true
		a.subtests = nil
	default:
		r.finish(t)
	}
}

func (r *run) phase(t *test, from record) {
	a := r.begin(t)
	if from.Subtest != "" {
		a.subtests = append(a.subtests, r.subtest(t, from))
		return
	}
	a.end.Seconds += from.Seconds
	a.retrying = a.retrying && from.When == "teardown"
	if from.Earlier != nil && a.earlier == nil {
		a.earlier = r.problems(record{Errors: from.Earlier}, "")
	}
	kind := map[string]event.Kind{"setup": event.Setup, "teardown": event.Setup, workerCrashed: event.Crash}[from.When]
	switch from.Outcome {
	case "passed", "skipped":
		if from.When == "call" || from.When == "setup" && from.Outcome == "skipped" {
			a.end.Status, a.end.Label, a.end.Text = status(from)
		}
	case "failed":
		r.failed(t, from, kind)
	default: // "rerun" or "retried"
		if a.earlier == nil {
			a.earlier = r.problems(from, kind)
			a.earlierOutput = withoutNoise(from.Output)
		}
		a.retrying = true
		a.problems = nil
		a.subtests = nil
		a.end.Status = ""
	}
}

func (r *run) failed(t *test, from record, kind event.Kind) {
	a := t.attempt
	switch {
	case from.Scope != "" && from.Scope != "function":
		r.failScope(r.scope(t, from.Scope), from, kind)
		if from.When == "setup" {
			a.end.Status = event.NotRun
		}
	case from.When == "call" && from.Errors == nil && len(a.subtests) > 0 && strings.Contains(from.Text, "failed subtest"):
		a.end.Status = event.Passed // it has no failure of its own
	case a.problems != nil && len(from.Errors) == 1 && strings.HasPrefix(from.Errors[0].Message, snapshotsDiffer):
	default:
		a.fail(r.problems(from, kind), from.Output)
	}
	if from.When == workerCrashed {
		r.finish(t)
	}
}

// scope is what shares a fixture with a test. It is empty for a package or the session.
func (r *run) scope(t *test, scope string) event.Test {
	if scope != "class" && scope != "module" {
		return event.Test{}
	}
	shared := event.Test{Suite: t.Suite, File: project.Abs(r.launch.Root, t.Suite)}
	function, _, _ := strings.Cut(t.Name, "[")
	if end := strings.LastIndex(function, "::"); scope == "class" && end > 0 {
		shared.Selector = function[:end]
	}
	return shared
}

func (r *run) subtest(parent *test, from record) event.Event {
	ended := event.Event{Type: event.TestEnded, Test: parent.Test, Tags: parent.tags, Seconds: from.Seconds}
	r.tellSecrets(from.Subtest, r.portable(from.Subtest))
	ended.Test.Name += " " + r.portable(from.Subtest)
	if from.Outcome == "passed" || from.Outcome == "skipped" {
		ended.Status, ended.Label, ended.Text = status(from)
	} else {
		ended.Status = event.Failed
		ended.Problems = r.problems(from, "")
		ended.Output = withoutNoise(from.Output)
	}
	return ended
}

func status(from record) (event.Status, event.Label, string) {
	switch {
	case from.Outcome == "skipped" && from.Xfail:
		return event.Skipped, event.Incomplete, strings.TrimPrefix(from.Text, "reason: ")
	case from.Outcome == "skipped":
		return event.Skipped, "", skipReason(from)
	case from.Xfail:
		return event.Passed, event.Warning, strings.TrimSuffix("passed although marked xfail: "+from.Text, ": ")
	}
	return event.Passed, "", ""
}

func skipReason(from record) string { return strings.TrimPrefix(from.Text, "Skipped: ") }

// finish emits the end of a test, and returns it.
func (r *run) finish(t *test) event.Event {
	a := t.attempt
	seen := map[string]int{}
	for i, subtest := range a.subtests {
		subtest.Test.Occurrence = seen[subtest.Test.Name]
		seen[subtest.Test.Name]++
		r.emit(subtest)
		if t.ran != nil && i < len(t.ran.Rows) && t.ran.Rows[i] != nil {
			r.emitLines(subtest.Test, t.ran.Lines, t.ran.Rows[i])
		}
	}
	end := a.end
	switch {
	case a.problems != nil:
		end = event.Event{Status: event.Failed, Seconds: end.Seconds, Problems: a.problems, Output: a.output}
	case end.Status == event.Passed && a.subtests != nil:
		end.Status = event.Group
	case end.Status == event.Passed && a.earlier != nil:
		end.Flaky = true
		end.Problems = a.earlier
		end.Output = a.earlierOutput
	}
	end.Type = event.TestEnded
	end.Test = t.Test
	end.Tags = t.tags
	r.emit(end)
	if t.ran != nil && (end.Status == event.Passed || end.Status == event.Failed) {
		r.emitLines(t.Test, append(t.ran.Rows, t.ran.Lines)...)
	}
	t.attempt, t.ran = nil, nil
	t.Occurrence++
	return end
}
