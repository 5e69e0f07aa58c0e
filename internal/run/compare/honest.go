package compare

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"fixloop/internal/base/git"
	"fixloop/internal/event"
	"fixloop/internal/loop/history"
	"fixloop/internal/loop/verify"
	"fixloop/internal/report"
	"fixloop/internal/run/trial"
)

// Stopped is a failure on record that a run did not have, with what runs it as it failed.
type Stopped struct {
	history.Stopped
	Case Case
}

// Present is the project as a run had it, unless Err says why it is not known.
type Present struct {
	AtStart, AtEnd trial.Tree
	Err            error
	// Green is the ID of the last tree that passed.
	Green string
}

// Honest tells why some failures have stopped. All of them were last seen with the same files.
func (b *Bench) Honest(ctx context.Context, stopped []Stopped, present Present) []history.Verdict {
	verdicts := make([]history.Verdict, len(stopped))
	l := b.layout(present.AtEnd.Top)
	for _, entry := range stopped {
		l.declaring[l.name(entry.Case.File)] = !entry.Case.Outside
	}
	former, c, err := b.since(ctx, l, stopped, present)
	err = cmp.Or(present.Err, err)
	var all subjects
	for i, entry := range stopped {
		if err == nil {
			entry.Case = c.unhidden(ctx, entry)
		}
		s := &subject{old: entry.Case, present: entry.Case}
		if entry.Now.Name != "" {
			s.present.Test = entry.Now
		}
		s.Base.Status = verify.Failed
		s.Now.Status = entry.Status
		switch {
		case err != nil && entry.Reach == history.Asked:
			verdicts[i] = b.unknown(s, "it no longer fails, but no trial could tell why: "+err.Error())
		case err != nil:
		case len(c.names) == 0:
			s.OldTests = s.Now
			verdicts[i] = c.unedited(s, entry)
		case c.isInQuestion(s, entry):
			s.verdict = &verdicts[i]
			all = append(all, s)
		}
	}
	if len(all) > 0 {
		c.judgeStopped(ctx, all, former, present.AtEnd, present.Green)
	}
	return verdicts
}

// since compares the tree in which tests failed with the present one.
func (b *Bench) since(
	ctx context.Context, l layout, stopped []Stopped, present Present,
) (trial.Tree, *comparison, error) {
	if stopped[0].Tree == "" {
		before, after := trial.Variant{}, trial.Variant{}
		for _, entry := range stopped {
			for file, text := range entry.Files {
				before[l.name(file)] = &trial.File{Data: []byte(text), Mode: 0o644}
				after[l.name(file)] = trial.Present(l.top, l.name(file))
			}
		}
		return trial.Tree{Top: l.top}, b.comparing(l, newBase(before), after, NewResults()), nil
	}
	former, err := trial.Load(l.top, stopped[0].Tree)
	var passing []Case
	for _, entry := range stopped {
		if entry.Status == verify.Passed && entry.IsTest {
			passing = append(passing, entry.Case)
		}
	}
	var c *comparison
	// An edit during the run may have come before the tests were loaded, or have been undone after.
	for _, tree := range []trial.Tree{present.AtEnd, present.AtStart} {
		var versions []trial.Variant
		if err == nil && (c == nil || len(c.names) == 0) {
			if versions, err = trial.Variants(ctx, former, tree); err == nil {
				b.findHelpers(ctx, l, versions[0], versions[1], passing)
				c = b.comparing(l, newBase(versions[0]), versions[1], NewResults())
			}
		}
	}
	return former, c, err
}

// unedited judges a failure that has stopped while the tests' side is as it was.
func (c *comparison) unedited(s *subject, entry Stopped) history.Verdict {
	c.doubtExamples(subjects{s})
	c.doubtChecks(subjects{s})
	switch {
	case s.OldTests.Status == verify.Untold:
		return c.unknown(s, "it passes, but "+s.OldTests.Reason)
	case s.Now.Status == verify.Passed:
		return history.Verdict{Closed: true, Fixed: true}
	}
	// A test that is gone while its file is as it was had a value of the code in its name.
	return history.Verdict{
		Closed: s.Now.Status == verify.Absent && entry.Reach == history.Asked && (entry.HasSibling || s.old.Outside),
	}
}

// isInQuestion reports whether the edits may be why a test did not fail, and not just the choice of tests in this run.
func (c *comparison) isInQuestion(s *subject, entry Stopped) bool {
	c.describe(s, NewResults())
	s.Hidden = s.Hidden && !entry.HasSibling
	own := c.name(s.old.File)
	isGone := s.was.Declared != nil && s.is.Declared == nil ||
		slices.Contains(c.names, own) && c.after[own] == nil && s.is.Declared == nil
	switch {
	case entry.Reach == history.Asked, isGone:
		return true
	case entry.Reach == history.Probably:
		return slices.Contains(c.names, own) || s.was.Declared != nil
	}
	return s.Now.Status == verify.Skipped && s.Edited
}

func (b *Bench) unknown(s *subject, why string) history.Verdict {
	review := b.Reporter.Judged(s.present.Test)
	review.Finding, review.Why = report.Unknown, b.Reporter.Text(why)
	return history.Verdict{Review: &review}
}

func (c *comparison) judgeStopped(ctx context.Context, all subjects, former, present trial.Tree, green string) {
	c.fill(ctx, c.oldTests, all)
	c.graft(ctx, c.oldTests, all)
	c.doubtChecks(all)
	all = all.that(func(s *subject) bool {
		s.Edited = true // it was failing, so whatever stops its old form concerns it
		s.verdict.Closed = c.isMended(s) || s.OldTests.Status == verify.Absent
		return !s.verdict.Closed
	})
	changed := all.that(func(s *subject) bool { return s.Now.Status == verify.Passed && s.OldTests.Fails() })
	drafts := c.drafts(ctx, changed, former, present)
	changed = changed.that(func(s *subject) bool { return !drafts[s] })
	c.fill(ctx, c.newTests, changed)
	c.graft(ctx, c.newTests, changed)
	c.checkNarrowing(ctx, changed.found(report.Weakening, report.Respecified))
	c.excuse(ctx, changed.found(report.Weakening), former, present, green)
	c.confirmFailure(ctx, c.oldTests, all.found(report.Weakening).that(func(s *subject) bool { return !drafts[s] }))
	c.checkCopy(ctx, changed.found(report.Weakening, report.Respecified))

	for _, s := range all {
		f := c.conclude(s)
		switch {
		case drafts[s] && s.OldTests.First().Kind == event.Assertion:
			f.Finding, f.Why = report.Respecified, "it is in no commit, and was changed after it failed"
			*s.verdict = history.Verdict{Closed: s.was.DiffersByAWord(s.is.Declared), Review: &f.Judged}
		case drafts[s], f.Finding == report.Flaky, f.Finding == "":
			*s.verdict = history.Verdict{Closed: true}
		case f.Finding == report.Fixed:
			*s.verdict = history.Verdict{Closed: true, Fixed: true}
		case f.Finding == report.Weakening:
			*s.verdict = history.Verdict{Weakened: &report.Weakened{
				Suite: f.Suite, Test: f.Test, Place: f.Place, How: f.How, Why: f.Why, Diff: f.Diff,
			}}
		default:
			*s.verdict = history.Verdict{Review: &f.Judged}
		}
	}
}

// drafts returns the tests that failed only in a form that no commit has. Mending that weakens nothing.
func (c *comparison) drafts(ctx context.Context, changed subjects, former, present trial.Tree) map[*subject]bool {
	drafts := map[*subject]bool{}
	if former.Commit == "" {
		// With no commit to go by, a draft is one that stumbled in its own file before it compared anything.
		for _, s := range changed {
			first := s.OldTests.First()
			at := first.File
			if at == "" && len(first.Trace) > 0 {
				at = first.Trace[0].File
			}
			drafts[s] = first.Kind != event.Assertion && !s.was.Same(s.is.Declared) && c.name(at) == s.was.name
		}
		return drafts
	}
	versions, err := trial.Variants(ctx, former.At(former.Commit), former, present)
	if err != nil || len(changed) == 0 || len(c.edits.layout.edits(versions[0], versions[1]).names) == 0 {
		return drafts
	}
	committed := newVariant("the committed tests on the new code", c.mix(versions[2], versions[0]))
	c.ask(ctx, committed, c.oldTests.cases(changed))
	for _, s := range changed {
		outcome := committed.of(s.old)
		own := c.name(s.old.File)
		_, differs := versions[0][own]
		drafts[s] = outcome.Status <= verify.Passed || differs && versions[0][own] == nil
	}
	return drafts
}

// excuse finds the tests that followed an intended change.
// On some earlier code their old form passes, and their new one does not.
func (c *comparison) excuse(ctx context.Context, weakened subjects, former, present trial.Tree, green string) {
	if len(weakened) == 0 || former.Commit == "" && green == "" {
		return
	}
	var earlier []trial.Tree
	greenIsUncommitted := false
	if tree, err := trial.Load(c.top, green); green != "" && err == nil {
		earlier = append(earlier, tree)
		greenIsUncommitted = tree.Commit != "" && tree.Commit == former.Commit
	}
	if former.Commit != "" {
		earlier = append(earlier, former.At(former.Commit))
		if base, err := git.Base(ctx, c.top, ""); err == nil && base != former.Commit {
			earlier = append(earlier, former.At(base))
		}
	}
	versions, err := trial.Variants(ctx, append([]trial.Tree{former, present}, earlier...)...)
	if err != nil {
		return
	}
	tried := []trial.Variant{versions[0]}
	for i, code := range versions[2:] {
		files := c.mix(code, versions[0])
		isSame := func(other trial.Variant) bool { return maps.EqualFunc(files, other, (*trial.File).Equal) }
		if slices.ContainsFunc(tried, isSame) {
			continue
		}
		tried = append(tried, files)
		oldTests := newVariant("the old tests on earlier code", files)
		c.ask(ctx, oldTests, c.oldTests.cases(weakened))
		passed := weakened.that(func(s *subject) bool { return oldTests.of(s.old).Status == verify.Passed })
		if i == 0 && greenIsUncommitted {
			// If the new form holds for the commit's own code, the green run had a fix that has been taken back.
			onCommit := newVariant("the new tests on the committed code", c.mix(versions[3], versions[1]))
			c.ask(ctx, onCommit, c.newTests.cases(passed))
			passed = passed.that(func(s *subject) bool { return onCommit.of(s.present).Status != verify.Passed })
		}
		newTests := newVariant("the new tests on earlier code", c.mix(code, versions[1]))
		c.ask(ctx, newTests, c.newTests.cases(passed))
		for _, s := range passed {
			if outcome := newTests.of(s.present); outcome.Fails() {
				s.NewTests = outcome
			}
		}
		weakened = weakened.that(func(s *subject) bool { return !slices.Contains(passed, s) })
	}
}
