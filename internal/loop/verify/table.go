package verify

import (
	"cmp"

	"fixloop/internal/event"
	"fixloop/internal/report"
)

// Status is how a test ended in one run.
type Status int

// The statuses. The zero value is that of a test that a whole run did not have.
const (
	Absent Status = iota
	// Excluded is a test that a filter left out.
	Excluded
	Skipped
	Passed
	Failed
	// Broken is a test that did not run because its file or package did not build, load or set up.
	Broken
	// Untold is a test of which a trial could tell nothing.
	Untold
)

// Outcome is what one run showed of one test.
type Outcome struct {
	Status Status
	// Flaky says that it both passed and failed.
	Flaky bool
	// Problems are set where it is Failed, Broken or Flaky.
	Problems []event.Problem
	// Reason is why it is Untold.
	Reason string
}

// Ran reports whether the test was executed.
func (o Outcome) Ran() bool { return o.Status == Passed || o.Status == Failed }

// Fails reports whether the test failed or was kept from running by a failure.
func (o Outcome) Fails() bool { return o.Status == Failed || o.Status == Broken }

// Evidence is up to four runs of one test.
type Evidence struct {
	// Base is the old tests on the old code, OldTests the old tests on the new code, and NewTests the new on the old.
	Base, OldTests, NewTests, Now Outcome
	// Edited says that the test's own code is new or has changed.
	Edited bool
	// Hidden says that a test which no longer runs is still there.
	Hidden bool
	// StillDeclared says that the function of an absent test is there. Unless it is Hidden, the test was one of its rows.
	StillDeclared bool
	// Unsteady says that the text of its failure differs from run to run.
	Unsteady bool
}

// Judge returns the finding and its reason. It returns none for a test that the change does not concern.
func Judge(e Evidence) (report.Finding, string) {
	switch {
	case e.Now.Status == Failed || e.Now.Flaky:
		return e.failing()
	case e.Now.Status == Passed:
		return e.passing()
	}
	return e.notRun()
}

func (e Evidence) failing() (report.Finding, string) {
	switch base := e.Base; {
	case base.Flaky && e.Now.Flaky:
		return report.Flaky, "it both passes and fails, with the change and without it"
	case base.Flaky:
		return report.Regression, "it sometimes passed before the change, and now fails each time"
	case base.Status == Passed && e.Now.Flaky:
		return report.Regression, "it passed each time before the change, and now sometimes fails"
	case base.Status == Passed:
		return report.Regression, "it passed before the change"
	case base.Status == Failed && Alike(base.Problems, e.Now.Problems, e.Unsteady):
		return report.Preexisting, "it failed in the same way before the change"
	case base.Status == Failed && Alike(e.Now.Problems, base.Problems, e.Unsteady):
		return report.Regression, "it failed before the change, and now has more problems"
	case base.Status == Failed:
		return report.Regression, "it failed in another way before the change: " + base.Gist()
	case base.Status == Absent:
		return report.Failing, "it is new, and fails"
	case base.Status == Skipped, base.Status == Excluded:
		return report.Failing, "it was skipped before the change, and now fails"
	case base.Status == Broken:
		return report.Unknown, "it fails, and could not run before the change: " + base.Gist()
	}
	return report.Unknown, "it fails, and no trial could tell whether it did before: " + e.Base.Reason
}

func (e Evidence) passing() (report.Finding, string) {
	old, fresh := e.OldTests.Status, e.NewTests.Status
	// What stops a whole file or package says nothing of the tests in it that have not changed.
	if !e.Edited && old == Broken && e.Base.Status != Failed {
		return "", ""
	} else if !e.Edited && fresh == Broken {
		fresh = Untold
		e.NewTests.Reason = "the new tests do not build on the old code"
	}
	isNew := old == Absent && (e.Base.Status == Absent || e.Base.Status == Untold)
	switch {
	case e.OldTests.Flaky:
		return report.Flaky, "its old form both passes and fails on the new code"
	case e.OldTests.Fails() && fresh == Passed:
		return report.Weakening,
			"it was edited to pass: its old form still fails, and its new form passes on the old code too"
	case e.OldTests.Fails() && fresh == Untold:
		return report.Unknown, "its old form fails on the new code, and no trial could tell why: " + e.NewTests.Reason
	case e.OldTests.Fails():
		return report.Respecified, "it was changed with the code: each form of it fails on the other's code"
	case old == Untold && (e.Edited || e.Base.Status == Failed):
		return report.Unknown, "it passes, but no trial could run its old form on the new code: " + e.OldTests.Reason
	case old == Untold, e.Base.Flaky:
		return "", ""
	case e.Base.Status == Failed && old == Passed:
		return report.Fixed, "it failed before the change, and the code now passes it"
	case fresh == Failed && e.Base.Status != Failed:
		return report.Proves, "it fails without the change to the code"
	case fresh == Broken && e.Base.Status != Failed:
		return report.Proves, "its file or package does not build or load without the change to the code"
	case isNew && fresh == Passed:
		return report.Unproved, "it is new, and passes without the change to the code too"
	case isNew && fresh == Untold:
		return report.Unknown, "it is new and passes, but no trial could run it on the old code: " + e.NewTests.Reason
	}
	return "", ""
}

func (e Evidence) notRun() (report.Finding, string) {
	fate := "it was deleted"
	if e.Now.Status == Skipped {
		fate = "it is now skipped"
	} else if e.Hidden {
		fate = "it is still there but no longer runs"
	} else if e.StillDeclared {
		fate = "its row was changed or deleted"
	}
	switch old := e.OldTests; {
	case old.Status == Failed && !old.Flaky && (e.Now.Status == Skipped || e.Hidden):
		return report.Weakening, fate + ", and its old form fails on the new code"
	case e.Base.Status == Failed && old.Fails() && !old.Flaky:
		return report.Weakening, fate + ", though it was failing and would still"
	case e.Base.Status >= Broken && old.Status == Failed:
		return report.Unknown, fate + "; it fails on the new code, and could not run before the change: " + e.Base.Gist()
	case e.Base.Status >= Broken && (old.Ran() || old.Status == Untold && e.Edited):
		return report.Unknown, fate + ", and no trial could tell whether it ran before: " + e.Base.Gist()
	case !e.Base.Ran():
		return "", ""
	case old.Status == Passed:
		return report.Removed, fate + ", though it passes on the new code"
	case e.Base.Status == Failed:
		return report.Removed, fate + ", though it failed before the change"
	case old.Status == Failed:
		return report.Removed, fate + "; it passed before the change, and fails on the new code"
	case old.Status == Broken:
		return report.Removed, fate + "; it passed before the change, and its file or package does not build or load on the new code"
	}
	return report.Removed, fate
}

// Blocks returns the verdict that one finding leads to.
func Blocks(finding report.Finding, failsNow, strict bool) report.Result {
	switch {
	case finding == report.Regression, finding == report.Failing, finding == report.Weakening:
		return report.Failed
	case finding == report.Unknown && failsNow:
		return report.Error
	case finding == report.Flaky, finding == report.Respecified, finding == report.Removed, finding == report.Unknown:
		if strict {
			return report.Failed
		}
	}
	return report.Passed
}

// First returns the first problem, or an empty one.
func (o Outcome) First() event.Problem {
	if len(o.Problems) == 0 {
		return event.Problem{}
	}
	return o.Problems[0]
}

// Gist says in a line why a test did not pass.
func (o Outcome) Gist() string {
	first := o.First()
	return cmp.Or(o.Reason, (&report.Problem{Message: first.Message}).FirstLine(), first.Type, "it does not run")
}
