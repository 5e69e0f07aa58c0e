package history

import (
	"slices"
	"strings"

	"fixloop/internal/event"
	"fixloop/internal/loop/verify"
	"fixloop/internal/report"
)

// Reach says whether a run was asked for a test.
type Reach int

// The reaches. A run Probably includes a test that failed in a narrowing of it.
const (
	Unasked Reach = iota
	Probably
	Asked
)

// Stopped is an entry that did not fail in a run, and that no failure kept from running.
type Stopped struct {
	*Entry
	Status verify.Status
	// Now is the test as this run had it, perhaps in another place.
	Now   event.Test
	Reach Reach
	// HasSibling says that another row of its table has run.
	HasSibling bool
	// Files holds, for an entry with no Tree, the texts that are on record, by their paths from the root.
	Files map[string]string
}

// Version is the same for the entries that failed with the same files.
func (s Stopped) Version() string {
	var keys []string
	for _, variant := range s.Variants {
		keys = append(keys, variant.File, variant.Snapshot)
	}
	return s.Tree + strings.Join(keys, " ")
}

// Verdict is why a failure has stopped. The zero value leaves it as it is.
type Verdict struct {
	Closed, Fixed bool
	Weakened      *report.Weakened
	Review        *report.Judged
}

// Stopped returns the entries that a run may have closed, for a trial to judge.
func (h *History) Stopped(branch *Branch, run Run) (stopped []Stopped) {
	failing := map[string]bool{}
	for _, failure := range run.Failures {
		failing[keyOf(failure)] = true
	}
	for _, entry := range branch.Entries {
		if failing[entry.Key] || entry.Check || entry.checksCommand() || entry.Review != nil && !run.Strict && !run.verifies(entry) {
			continue
		}
		s := Stopped{Entry: entry, Files: h.filesOf(entry)}
		if run.covers(entry) {
			s.Reach = Asked
		} else if run.sharesScope(entry.Within) {
			s.Reach = Probably
		}
		settled := run.settleOther
		if entry.IsTest {
			settled = run.settleTest
		}
		isJudged := entry.Judged == run.Tree && run.Tree != "" && (entry.Weakened != nil || entry.Review != nil)
		if settled(&s) && !isJudged {
			stopped = append(stopped, s)
		}
	}
	return stopped
}

func (h *History) filesOf(entry *Entry) map[string]string {
	files := map[string]string{}
	for _, variant := range entry.Variants {
		for file, key := range map[string]string{entry.Test.File: variant.File, variant.SnapshotFile: variant.Snapshot} {
			if text, held := h.Texts[key]; held {
				files[file] = text
			}
		}
	}
	return files
}

func (run Run) settleTest(s *Stopped) bool {
	seen := run.Watch.outcomes[s.Key]
	namesakes := run.Watch.namesakes[verify.SteadyName(s.Test.Name)]
	s.Now = seen.test
	s.HasSibling = run.Watch.families[verify.Family(s.Test)]
	isWhole := run.Trusted && run.Summary.NotRun+run.Summary.Errors == 0
	switch {
	case seen.status == event.Passed, seen.status == event.Group && isWhole:
		s.Status = verify.Passed
		s.Reach = Asked
	case !run.Trusted:
		return false
	case seen.status == event.Skipped, seen.status == "" && run.Watch.parentSkipped(s.Test):
		s.Status = verify.Skipped
	case seen.status == event.Excluded:
		s.Status = verify.Excluded
	case seen.status != "", !run.nothingFailsToBuild():
		return false
	case !run.reachedAll():
		s.Reach = Unasked
	case len(namesakes) == 1 && s.Reach == Asked:
		s.Status = verify.Passed
		s.Now = namesakes[0]
	}
	return true
}

// settleOther looks at a failure that is no test, by what became of the tests that it stopped.
func (run Run) settleOther(s *Stopped) bool {
	tally := run.Watch.suites[s.Test.Suite]
	switch isBuild := s.Kind == report.Build; {
	case !run.Trusted, tally.executed == 0 && run.stepFailed():
		return false
	case isBuild && run.suiteFails(s.Entry), tally.executed > 0 && (isBuild || s.Reach == Asked):
		s.Status = verify.Passed
		s.Reach = Asked
	case !isBuild && (!run.nothingFailsToBuild() || run.Bailed && !run.Green):
		return false
	case len(tally.skipped) > 0:
		s.Status = verify.Skipped
	case s.Reach == Asked && (s.Test.Suite+s.Test.File == "" || !run.nothingFailsToBuild()):
		s.Status = verify.Passed
	}
	return true
}

// settle applies the verdict on an entry that did not fail in this run, and reports whether it is closed.
func (u *update) settle(entry *Entry) (closed bool) {
	if !u.run.Watch.keys[entry.Key] {
		return false // another run added it while this one was going
	}
	verdict := u.run.Verdicts[entry.Key]
	if entry.Check || entry.checksCommand() {
		verdict = u.settleCheck(entry)
	}
	if verdict.Weakened != nil {
		verdict.Weakened.ID = entry.ID
	}
	if verdict.Review != nil {
		verdict.Review.ID = entry.ID
	}
	switch {
	case verdict.Closed && verdict.Review != nil:
		u.review = append(u.review, *verdict.Review)
	case verdict.Review != nil && verdict.Review.Finding == report.Unknown && entry.Weakened != nil:
	case verdict.Weakened != nil || verdict.Review != nil:
		if verdict.Review != nil && !u.run.Strict {
			u.review = append(u.review, *verdict.Review)
		}
		entry.Weakened, entry.Review = verdict.Weakened, verdict.Review
		entry.Judged = u.run.Tree
	case verdict.Fixed && !u.run.Watch.outcomes[entry.Key].flaky:
		u.changes.Fixed++
		if !entry.IsTest {
			u.changes.FixedOutside++
		}
	case !verdict.Closed && !entry.isChanged():
		u.changes.Due++
	}
	if entry.Review != nil && u.run.Strict && !verdict.Closed {
		blocking := *entry.Review
		blocking.Blocks = true
		u.review = append(u.review, blocking)
	}
	return verdict.Closed
}

// checksCommand reports whether an entry belongs to no test, file or suite.
func (e *Entry) checksCommand() bool {
	return !e.IsTest && e.Kind != report.Build && e.Test.Suite+e.Test.Name+e.Test.File == ""
}

// isChanged reports whether an entry waits for a person, and no longer for a fix.
func (e *Entry) isChanged() bool { return e.Weakened != nil || e.Review != nil }

// settleCheck closes a check once all that it judges has run and passed. A failing test may have hidden it.
func (u *update) settleCheck(entry *Entry) Verdict {
	run := u.run
	origin := u.branch.Invocations[entry.Invocation].Origin
	repeated := run.sharesScope(entry.Scopes) || entry.Check && (run.sharesScope(entry.Within) || run.covers(entry))
	passed := run.Green
	if !entry.checksCommand() && run.Trusted {
		passed = passed || run.Watch.suites[entry.Test.Suite].executed > 0 && !run.suiteFails(entry)
	}
	// A threshold that is no longer asked for has not been met.
	dropped := origin != nil && origin.Threshold != nil && !run.Threshold
	return Verdict{Closed: repeated && passed, Fixed: repeated && passed && !dropped}
}

func (run Run) verifies(entry *Entry) bool { return run.InChange != nil && run.InChange(entry) }

// covers reports whether this run was asked for all that the one which saw the failure was.
func (run Run) covers(entry *Entry) bool {
	return run.Rerun && !run.Reflagged && entry.isRerun() || run.sharesScope(entry.Scopes)
}

func (run Run) sharesScope(scopes []string) bool {
	return slices.ContainsFunc(run.Scopes, func(scope string) bool { return slices.Contains(scopes, digest(scope)) })
}

// reachedAll reports whether no failure of this run can have kept a test from running.
func (run Run) reachedAll() bool {
	stops := func(f Failure) bool { return !f.Check && (run.Bailed || !f.IsTest || f.Kind == report.Crash) }
	return run.Summary.NotRun == 0 && !slices.ContainsFunc(run.Failures, stops)
}

func (run Run) suiteFails(entry *Entry) bool {
	return slices.ContainsFunc(run.Failures, func(f Failure) bool { return f.Suite == entry.Test.Suite })
}

// stepFailed reports whether a compiler or a linter ended the script, which may not have got to its tests.
func (run Run) stepFailed() bool {
	return slices.ContainsFunc(run.Failures, func(f Failure) bool { return f.Check && f.Kind == report.Build })
}

func (run Run) nothingFailsToBuild() bool {
	return len(run.Failures) == 0 || run.Failures[0].Kind != report.Build // builds sort first
}
