package collect

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"fixloop/internal/event"
	"fixloop/internal/report"
)

var (
	start = event.Event{Type: event.RunStarted}
	end   = event.Event{Type: event.RunEnded}
	empty = event.Event{Type: event.RunEnded, Empty: true, Exit: 5}
	began = event.Event{Type: event.TestStarted, Test: event.Test{Name: "b"}}
	build = event.Event{Type: event.Failure, Problems: []event.Problem{{Kind: event.Build, File: "a.go", Message: "bad"}}}
)

func ended(name string, status, replaces event.Status) event.Event {
	return event.Event{Type: event.TestEnded, Test: event.Test{Name: name}, Status: status, Replaces: replaces}
}

func judge(code int, allowEmpty bool, events []event.Event) (report.Result, Outcome) {
	c := New(Observer{})
	for _, e := range events {
		c.Add(&e)
	}
	c.CommandEnded(Exit{Code: code})
	result, _ := Verdict(c.Summary(), c.Outcome().Errors, allowEmpty)
	return result, c.Outcome()
}

func TestVerdict(t *testing.T) {
	pass, fail := ended("a", event.Passed, ""), ended("a", event.Failed, "")
	other := func(e event.Event) event.Event {
		e.Run = "other"
		return e
	}
	for name, tc := range map[string]struct {
		events     []event.Event
		code       int
		allowEmpty bool
		want       report.Result
		failures   int
	}{
		"green":                       {[]event.Event{start, pass, end}, 0, false, report.Passed, 0},
		"a failure with status 0":     {[]event.Event{start, fail, end}, 0, false, report.Failed, 1},
		"no end":                      {[]event.Event{start, pass}, 0, false, report.Failed, 1},
		"death in a test":             {[]event.Event{start, pass, began}, 0, false, report.Failed, 1},
		"a test with no result":       {[]event.Event{start, pass, began, end}, 0, false, report.Error, 0},
		"an unexplained status":       {[]event.Event{start, pass, end}, 1, false, report.Failed, 1},
		"a status that a script hid":  {[]event.Event{start, pass, {Type: event.RunEnded, Exit: 1}}, 0, false, report.Failed, 1},
		"a second run with no end":    {[]event.Event{start, pass, end, other(start)}, 0, false, report.Failed, 1},
		"all skipped":                 {[]event.Event{start, ended("a", event.Skipped, ""), end}, 0, false, report.Error, 0},
		"empty, allowed":              {[]event.Event{start, empty}, 5, true, report.Passed, 0},
		"empty excuses no other step": {[]event.Event{start, pass, end, other(start), other(empty)}, 1, true, report.Failed, 1},
		"no results, allowed empty":   {nil, 0, true, report.Error, 0},
		"one cause twice":             {[]event.Event{start, build, build, end}, 1, false, report.Failed, 1},
		"passed on a retry":           {[]event.Event{start, fail, ended("a", event.Passed, event.Failed), end}, 0, false, report.Passed, 0},
		"a retry excuses no status":   {[]event.Event{start, fail, ended("a", event.Passed, event.Failed), end}, 1, false, report.Failed, 1},
		"an unknown status":           {[]event.Event{start, pass, ended("b", "exploded", ""), end}, 0, false, report.Error, 0},
	} {
		if got, outcome := judge(tc.code, tc.allowEmpty, tc.events); got != tc.want || len(outcome.Failures) != tc.failures {
			t.Errorf("%s: got %s with %d failures, want %s with %d", name, got, len(outcome.Failures), tc.want, tc.failures)
		}
	}
}

func TestACrashFailsATestOnlyIfItRanAlone(t *testing.T) {
	crashed := func() event.Event { return event.Event{Type: event.Crashed, Problems: crash("killed")} }
	_, alone := judge(0, false, []event.Event{start, began, crashed(), end})
	if alone.Summary.Failed != 1 || alone.Failures[0].Test != began.Test || alone.Failures[0].Problems[0].Message != "killed" {
		t.Errorf("with one test running: %+v", alone)
	}
	other := event.Event{Type: event.TestStarted, Test: event.Test{Suite: "S", Name: "a"}}
	_, both := judge(0, false, []event.Event{start, other, began, crashed(), end})
	if got := both.Summary; got.Failed != 0 || got.Errors != 1 || got.NotRun != 2 {
		t.Fatalf("with two tests running: %+v", got)
	}
	if hints := both.Failures[0].Problems[0].Hints; !slices.Equal(hints, []string{"b was running", "S: a was running"}) {
		t.Errorf("the hints are %q", hints)
	}
}

func TestFailuresPastTheLimitAreCountedAndHideNoBuild(t *testing.T) {
	c := New(Observer{})
	c.limits.mostListed = 1
	for _, e := range []event.Event{start, ended("a", event.Failed, ""), ended("b", event.Failed, ""), build, end} {
		c.Add(&e)
	}
	got := c.Outcome()
	if got.Summary.Failed != 2 || len(got.Notes) != 1 || len(got.Failures) != 2 || got.Failures[1].Type != event.Failure {
		t.Errorf("got %+v", got)
	}
}

func TestGreenNeedsEveryCondition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	greens := 0
	for range 20_000 {
		var events []event.Event
		seen := map[string]bool{}
		for i := range random.IntN(5) {
			kind := []string{"pass", "pass", "fail", "skip", "build", "began", "end", "end"}[random.IntN(8)]
			seen[kind] = true
			events = append(events, map[string]event.Event{
				"pass": ended(strconv.Itoa(i), event.Passed, ""), "fail": ended(strconv.Itoa(i), event.Failed, ""),
				"skip": ended(strconv.Itoa(i), event.Skipped, ""), "build": build, "began": began, "end": end,
			}[kind])
		}
		code := random.IntN(2)
		got, _ := judge(code, false, events)
		deserved := code == 0 && seen["pass"] && seen["end"] && !seen["fail"] && !seen["build"] && !seen["began"]
		if (got == report.Passed) != deserved {
			t.Fatalf("%v with status %d gives %s", seen, code, got)
		} else if deserved {
			greens++
		}
	}
	if greens == 0 {
		t.Fatal("no green run was tried")
	}
}

func TestOverlappingSelections(t *testing.T) {
	pass, fail := ended("a", event.Passed, ""), ended("a", event.Failed, "")
	retried, group := ended("a", event.Passed, event.Failed), ended("a", event.Group, event.Passed)
	for name, tc := range map[string]struct {
		first, second  []event.Event
		passed, failed int
	}{
		"a pass in both":           {[]event.Event{pass}, []event.Event{pass}, 1, 0},
		"twice in one":             {[]event.Event{pass, pass}, nil, 2, 0},
		"a failure, then a pass":   {[]event.Event{fail}, []event.Event{pass}, 1, 1},
		"a pass, then a failure":   {[]event.Event{pass}, []event.Event{fail}, 1, 1},
		"a pass, then a retry":     {[]event.Event{pass}, []event.Event{fail, retried}, 1, 0},
		"a pass that is withdrawn": {[]event.Event{pass, group}, []event.Event{pass, group}, 0, 0},
	} {
		c := New(Observer{})
		for i, events := range [][]event.Event{tc.first, tc.second} {
			c.Select(strconv.Itoa(i))
			for _, e := range append(events, end) {
				c.Add(&e)
			}
			c.CommandEnded(Exit{})
		}
		if got := c.Summary(); got.Passed != tc.passed || got.Failed != tc.failed {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
