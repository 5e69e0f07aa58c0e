package compare

import (
	"cmp"
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/event"
	"fixloop/internal/loop/verify"
	"fixloop/internal/report"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/reporter"
)

// Effect is what a change did.
type Effect struct {
	findings []Finding
	// Notes say what was not checked, and Unchecked that some edits of the tests are among that.
	Notes     []string
	Unchecked bool
	// Unreached says that a failure may have kept tests or steps from running, and no trial could get past it.
	Unreached bool
}

// Identified gives each failure of the report its own finding, with its id and place.
func (e Effect) Identified(failures []*reporter.Finding) (identified []Finding) {
	listed := map[key][]*reporter.Finding{}
	for _, failure := range failures {
		k := caseOfFailure(failure.Origin).key()
		listed[k] = append(listed[k], failure)
	}
	for _, f := range e.findings {
		own := listed[f.key]
		if len(own) == 0 {
			identified = append(identified, f)
		}
		for _, failure := range own {
			f.ID, f.Test, f.Place = failure.ID, failure.Test, failure.Place
			identified = append(identified, f)
		}
	}
	return identified
}

// Finding is what a change did to one case.
type Finding struct {
	key key
	report.Judged
	FailsNow bool
	// How is as in report.Weakened.
	How string
}

func (c *comparison) conclude(s *subject) Finding {
	finding, why := verify.Judge(s.Evidence)
	f := Finding{key: s.present.key(), FailsNow: s.Now.Status == verify.Failed}
	f.Judged = c.Reporter.Judged(s.present.Test)
	if f.FailsNow && c.present.whole.late[f.key] {
		var said string
		f.Place, said = c.lateFailure(s)
		why += "; the run stopped before it, and in a trial: " + said
	}
	if finding == report.Regression && !s.old.Outside &&
		!c.find(c.before, s.old, false).Same(c.find(c.after, s.present, true).Declared) {
		why += "; its function was edited too"
	}
	f.Finding, f.Why = finding, c.Reporter.Text(why)
	if !f.FailsNow {
		f.Place = cmp.Or(c.placeOf(s), f.Place)
	}
	if c.hasOtherName(s) {
		f.Why = strings.Replace(f.Why, report.Deleted, report.Renamed, 1)
	}
	if finding != report.Weakening && finding != report.Respecified {
		return f
	}
	var name string
	name, f.Diff = c.edit(s, c.Reporter.Source)
	f.How = c.how(s, name)
	if f.File == "" && name != "" {
		f.Place = c.Reporter.Place(c.top+"/"+name, 0)
	} else if name != "" && name != s.was.name {
		f.Why += "; see " + c.Reporter.Path(c.top+"/"+name)
	}
	return f
}

// lateFailure tells of a failure that the report lacks, by its first problem that the base did not have.
func (c *comparison) lateFailure(s *subject) (report.Place, string) {
	problems := s.Now.Problems
	isNew := func(p event.Problem) bool { return !verify.Alike(s.Base.Problems, []event.Problem{p}, false) }
	problems = problems[max(0, slices.IndexFunc(problems, isNew)):]
	said := verify.Outcome{Problems: problems}.Gist()
	if len(problems) == 0 {
		return report.Place{}, said
	} else if s.present.Outside && problems[0].Kind == event.Crash {
		lines := strings.Split(strings.TrimSpace(problems[0].Message), "\n")
		said = "it fails with an output that ends in: " + clip.Ends(lines[len(lines)-1], reasonSize)
	}
	return c.whereFails(s, problems), said
}

// whereFails returns the place that `fixloop test` would give for a failure.
func (c *comparison) whereFails(s *subject, problems []event.Problem) report.Place {
	return c.Reporter.Failure(&collect.Failure{Event: event.Event{Test: s.present.Test, Problems: problems}}).Place
}

// placeOf returns the line among the tests at which one failed in a trial, if that line still stands.
// Otherwise it is the line with the test's name, where the file differs.
func (c *comparison) placeOf(s *subject) report.Place {
	for _, in := range []column{c.newTests, c.oldTests, c.base} {
		if outcome := in.outcome(s); outcome.Status == verify.Failed && len(outcome.Problems) > 0 && s.grafted == nil {
			at := c.whereFails(s, outcome.Problems)
			name := c.name(at.File)
			if (c.declaring[name] || c.isTest(name)) && name != "" && in.files[name].Equal(c.after[name]) {
				return at
			}
		}
	}
	if at := cmp.Or(s.is, s.was); at.Declared != nil {
		return c.Reporter.Place(c.top+"/"+at.name, at.HeadingLine)
	}
	return report.Place{}
}

// hasOtherName reports whether a test is gone, and its body still stands in its file.
func (c *comparison) hasOtherName(s *subject) bool {
	return !s.Now.Ran() && s.was.Declared != nil && s.is.Declared == nil &&
		s.was.IsRenamed(c.before[s.was.name].Text(), c.after[s.was.name].Text())
}

// how names the way in which a test was changed, given the file that has the edit.
func (c *comparison) how(s *subject, edited string) string {
	switch {
	case s.Now.Status == verify.Skipped:
		return report.Skipped
	case s.Hidden:
		return report.Hidden
	case c.hasOtherName(s):
		return report.Renamed
	case s.Now.Status != verify.Passed:
		return report.Deleted
	case verify.IsSnapshot(edited):
		return report.Snapshot
	}
	return report.Edited
}

// lostUnseen names the files that have lost tests, where the old tests run on neither code.
func (c *comparison) lostUnseen(old *Results) (findings []Finding) {
	if old.obstacle == "" || len(c.names) == 0 || c.oldTests.whole.obstacle == "" {
		return nil
	}
	var kept []string
	for _, name := range c.names {
		kept = append(kept, verify.TestHeadings(c.after[name].Text())...)
	}
	isKept := func(heading string) bool { return slices.Contains(kept, heading) }
	for _, name := range c.names {
		if lost := slices.DeleteFunc(verify.TestHeadings(c.before[name].Text()), isKept); len(lost) > 0 {
			file := c.top + "/" + name
			f := Finding{Judged: c.Reporter.Judged(event.Test{Suite: c.Reporter.Path(file), File: file})}
			f.Finding = report.Unknown
			f.Why = c.Reporter.Text("it has lost tests, such as `" + strings.TrimSpace(lost[0]) + "`, that no trial could run")
			findings = append(findings, f)
		}
	}
	return findings
}

// unchecked says once what kept tests from being judged.
func (c *comparison) unchecked(all subjects, old *Results) (notes []string) {
	if old.obstacle != "" {
		notes = append(notes, "the base could not be run, so no test is compared with its outcome there: "+old.obstacle)
	}
	if listed := c.oldTests.whole; listed != nil && !old.isWhole() && listed.cut && !c.present.whole.cut {
		notes = append(notes, "a failure of the old tests stops the script, so tests that were lost after it are not found")
	}
	for _, s := range all {
		if s.Edited || s.Now.Status != verify.Passed {
			continue
		}
		if s.OldTests.Status == verify.Untold && old.obstacle == "" {
			return append(notes, "some old tests could not be run on the new code: "+s.OldTests.Reason)
		} else if s.OldTests.Status == verify.Broken && c.hasEditedHelpers(s, all) {
			return append(notes, "the old tests of "+s.old.unitName()+" do not run on the new code,"+
				" so the edits beside its tests are not checked: "+s.OldTests.Gist())
		}
	}
	return notes
}

// hasEditedHelpers reports whether more has changed for a subject's unit than the tests that are judged.
func (c *comparison) hasEditedHelpers(s *subject, all subjects) bool {
	return slices.ContainsFunc(c.names, func(name string) bool {
		if c.declaring[name] && name != c.name(s.old.File) && c.ownUnits(name, []Case{s.old}) == nil {
			return false
		}
		var was, is []*verify.Declared
		for _, other := range all {
			if other.was.name == name {
				was = append(was, other.was.Declared)
			}
			if other.is.name == name {
				is = append(is, other.is.Declared)
			}
		}
		return c.before[name] != nil &&
			(c.after[name] == nil || c.read(name, c.before[name]).Without(was) != c.read(name, c.after[name]).Without(is))
	})
}
