package history

import (
	"cmp"
	"slices"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
	"fixloop/internal/report"
)

// The ways to weaken a test.
const (
	deleted  = "deleted"
	renamed  = "renamed"
	skipped  = "skipped"
	hidden   = "hidden"
	edited   = "edited"
	snapshot = "snapshot"
)

// focus matches the calls that make a file run only some of its tests.
var focus = lazy.Compile(`\b(?:\w+\.only|fit|fdescribe)\s*[(.]|\bonly:\s*true`)

// settle judges an entry that did not fail in this run, and reports whether it is closed.
func (u *update) settle(entry *Entry) (closed bool) {
	if !u.run.Watch.keys[entry.Key] {
		return false // another run added it while this one was going
	}
	var fixed bool
	switch {
	case entry.IsTest:
		closed, fixed = u.settleTest(entry)
	case entry.Check || entry.checksCommand():
		closed, fixed = u.settleCheck(entry)
	default:
		closed = u.settleOther(entry)
		fixed = closed
	}
	switch {
	case fixed:
		u.changes.Fixed++
	case !closed && entry.Weakened == nil:
		u.changes.Due++
	}
	return closed
}

func (u *update) settleTest(entry *Entry) (closed, fixed bool) {
	seen := u.run.Watch.outcomes[entry.Key]
	test := entry.Test
	if seen.test.File != "" {
		test.File = u.sources.Path(seen.test.File)
		test.Line = cmp.Or(seen.test.Line, test.Line)
	}
	now := u.sources.Test(test)
	gone := len(entry.Variants) > 0 && (!now.Found || newest(entry).Named && !now.Named)
	changed := len(entry.Variants) > 0 && !gone && !entry.failedAs(now)

	switch {
	case seen.status == event.Passed, seen.status == event.Group && u.run.Trusted && u.run.Summary.NotRun+u.run.Summary.Errors == 0:
		if changed && onlyAddsRows(u.Texts[newest(entry).Body], now.Text, test.Name) {
			now.Digest = newest(entry).Digest
			changed = false
		}
		if changed {
			u.weaken(entry, edited, "its own code was edited", now)
		} else if !gone && !u.snapshotKept(entry, now) {
			u.weaken(entry, snapshot, "its snapshot was changed", now)
		} else {
			return true, !seen.flaky
		}
	case seen.status == event.Skipped, seen.status == "" && u.run.Watch.parentSkipped(entry.Test):
		if (u.covers(entry) || u.sharesScope(entry.Within)) && u.run.Trusted || changed {
			u.weakenUnlessFocused(entry, skipped, "it is now skipped", now)
		}
	case seen.status != "" && seen.status != event.Excluded, !u.run.Trusted:
	case (gone || !newest(entry).Named) && u.moved(entry):
		return true, true
	case gone && u.nothingFailsToBuild():
		u.weakenGone(entry)
	case !u.complete(entry), !u.covers(entry) && (!u.sharesScope(entry.Within) || !u.fileChanged(entry)):
	case changed:
		u.weakenUnlessFocused(entry, hidden, "its code was edited, and it no longer runs", now)
	default:
		u.weakenUnlessFocused(entry, hidden, "it no longer runs: it was removed, or the project's configuration leaves it out", now)
	}
	return false, false
}

// checksCommand reports whether an entry belongs to no test, file or suite.
func (e *Entry) checksCommand() bool {
	return !e.IsTest && e.Kind != report.Build && e.Test.Suite+e.Test.Name+e.Test.File == ""
}

// settleCheck closes a check once all that it judges has run and passed. A failing test may have hidden it.
func (u *update) settleCheck(entry *Entry) (closed, fixed bool) {
	origin := u.branch.Invocations[entry.Invocation].Origin
	repeated := u.sharesScope(entry.Scopes) || entry.Check && (u.sharesScope(entry.Within) || u.covers(entry))
	passed := u.run.Green
	if !entry.checksCommand() && u.run.Trusted {
		passed = passed || u.run.Watch.suites[entry.Test.Suite].executed > 0 && !u.suiteFails(entry)
	}
	// A threshold that is no longer asked for has not been met.
	dropped := origin != nil && origin.Threshold != nil && !u.run.Threshold
	return repeated && passed, repeated && passed && !dropped
}

// settleOther judges a failure that is no test, by what became of the tests that it stopped.
func (u *update) settleOther(entry *Entry) (fixed bool) {
	tally := u.run.Watch.suites[entry.Test.Suite]
	replacedByOther := entry.Kind == report.Build && u.suiteFails(entry)
	_, exists := u.sources.File(entry.Test.File)
	switch {
	case !u.run.Trusted:
	case entry.Test.File != "" && !exists:
		u.weaken(entry, deleted, "its file was deleted or renamed", Code{})
	case u.sources.CountTests(entry.Test.File) < entry.Declared:
		u.weaken(entry, hidden, "its file now has fewer tests", Code{})
	case replacedByOther, tally.executed > 0 && (entry.Kind == report.Build || u.covers(entry)):
		return true
	case !u.covers(entry), entry.Kind != report.Build && (!u.nothingFailsToBuild() || u.run.Bailed && !u.run.Green):
	case len(tally.skipped) > 0:
		u.weaken(entry, skipped, "its tests are now skipped", Code{})
	default:
		return true
	}
	return false
}

// covers reports whether this run was asked for all that the one which saw the failure was.
func (u *update) covers(entry *Entry) bool {
	return u.run.Rerun && !u.run.Reflagged || u.sharesScope(entry.Scopes)
}

func (u *update) sharesScope(scopes []string) bool {
	return slices.ContainsFunc(u.run.Scopes, func(scope string) bool { return slices.Contains(scopes, digest(scope)) })
}

func (u *update) fileChanged(entry *Entry) bool {
	file, _ := u.sources.File(entry.Test.File)
	return len(entry.Variants) > 0 && u.keep(file) != newest(entry).File
}

// complete reports whether no failure of this run can have kept the entry's test from running.
func (u *update) complete(entry *Entry) bool {
	if u.run.Summary.NotRun+u.run.Summary.Errors > 0 {
		return false
	}
	// Failures that were reported together with this one before do not stop the runner.
	return len(u.seenBefore) == 0 || !u.run.Bailed && len(u.seenBefore) == 1 && u.seenBefore[0].Equal(entry.Seen)
}

func (u *update) suiteFails(entry *Entry) bool {
	return slices.ContainsFunc(u.run.Failures, func(f Failure) bool { return f.Suite == entry.Test.Suite })
}

func (u *update) nothingFailsToBuild() bool {
	return len(u.run.Failures) == 0 || u.run.Failures[0].Kind != report.Build // builds sort first
}

// moved reports whether the very same test passed in another suite, file or line.
func (u *update) moved(entry *Entry) bool {
	return slices.ContainsFunc(u.run.Watch.namesakes[steadyName(entry.Test)], func(other event.Test) bool {
		other.File = u.sources.Path(other.File)
		there := u.sources.Test(other)
		return there.Line > 0 && entry.failedAs(there)
	})
}

func (u *update) weakenUnlessFocused(entry *Entry, how, why string, now Code) {
	file, _ := u.sources.File(entry.Test.File)
	if len(focus().FindAllString(file, -1)) > len(focus().FindAllString(u.Texts[newest(entry).File], -1)) {
		how, why = hidden, "it is hidden by .only"
	}
	u.weaken(entry, how, why, now)
}

func (u *update) weaken(entry *Entry, how, why string, now Code) {
	entry.Weakened = &report.Weakened{
		ID: entry.ID, Suite: entry.Test.Suite, Test: entry.Test.Name, How: how, Why: why,
		Place: report.Place{File: cmp.Or(now.File, entry.Test.File), Line: now.Line},
		Diff:  u.editOf(entry, how, now),
	}
}

// failedAs reports whether the test has been seen to fail with this code.
func (e *Entry) failedAs(code Code) bool {
	return slices.ContainsFunc(e.Variants, func(v Variant) bool { return v.Digest == code.Digest })
}

func newest(entry *Entry) Variant {
	if len(entry.Variants) == 0 {
		return Variant{}
	}
	return entry.Variants[len(entry.Variants)-1]
}
