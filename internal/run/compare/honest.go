package compare

import (
	"cmp"
	"context"
	"slices"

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
func (b *Bench) Honest(ctx context.Context, stopped []Stopped, present Present) (verdicts []history.Verdict) {
	b.untilSure(func() { verdicts = b.verdicts(ctx, stopped, present) })
	return verdicts
}

func (b *Bench) verdicts(ctx context.Context, stopped []Stopped, present Present) []history.Verdict {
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
		s.Base = verify.Outcome{Status: verify.Failed, Problems: []event.Problem{{Kind: event.Kind(entry.Kind)}}}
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
	c.confirmFailure(ctx, c.base, all.found(report.Fixed).that(func(s *subject) bool { return s.Edited }))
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
	c.excuse(ctx, changed.found(report.Weakening), former, present, green)
	committed := all.that(func(s *subject) bool { return !drafts[s] })
	c.checkOldForms(ctx, committed)
	c.confirmFailure(ctx, c.oldTests, committed.found(report.Weakening))
	c.checkCopy(ctx, changed.found(report.Weakening, report.Respecified))

	for _, s := range all {
		f := c.conclude(s)
		switch {
		case drafts[s] && s.OldTests.First().Kind == event.Assertion:
			f.Finding, f.Why = report.Respecified, "it was changed after it failed, before any commit had it"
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
