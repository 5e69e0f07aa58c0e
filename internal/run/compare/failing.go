package compare

import (
	"context"
	"slices"

	"fixloop/internal/event"
	"fixloop/internal/loop/verify"
	"fixloop/internal/report"
)

// A failure that the base lacks is repeated. If it turns out to be flaky, the base is repeated too.
const repeatsNow, repeatsOfBase = 2, 10

// judgeFailing tells the failures that the change brought from those that were there.
// It returns the other subjects, less those that this accounts for.
func (c *comparison) judgeFailing(ctx context.Context, failing, others subjects, old *Results) subjects {
	// A runner may refuse to be asked for a package that the base lacks.
	c.fill(ctx, c.base, failing.that(func(s *subject) bool {
		return !old.complete || old.heard[s.old.unitName()] || s.old.unitName() == "" || old.has(s.old)
	}))
	for _, s := range failing {
		if from := s.present.From; s.old.Outside && from.Runner == "" && from.Origin != nil && from.Origin.Threshold != nil {
			s.Base = untold("a trial does not measure coverage")
		} else if s.old.Outside && s.Base.Status == verify.Absent {
			s.Base.Status = verify.Passed // a build or a hook is no new test
		}
	}
	others = c.followRows(ctx, failing, others)
	suspected := failing.found(report.Regression).that(func(s *subject) bool { return !s.Now.Flaky && !s.old.Outside })
	previous := map[*subject]verify.Outcome{}
	for range repeatsNow {
		again := c.repeat(ctx, c.control, c.newTests.cases(suspected))
		for _, s := range suspected {
			outcome, _ := again.of(s.present)
			earlier, repeated := previous[s]
			previous[s] = outcome
			switch {
			case outcome.Status == verify.Passed:
				s.Now.Flaky = true
			case !repeated || outcome.Status != verify.Failed || s.Base.Status != verify.Failed:
			case !verify.Alike(earlier.Problems, outcome.Problems, false):
				s.Unsteady = true
			case verify.Alike(s.Base.Problems, outcome.Problems, false):
				c.checkNarrowing(ctx, c.control, s.present, outcome, s.Now)
				s.Base = untold("it fails in another way in a copy of the project: " + outcome.Gist())
			}
		}
		suspected = suspected.that(func(s *subject) bool { return !s.Now.Flaky })
	}
	for range repeatsOfBase {
		doubted := failing.that(func(s *subject) bool {
			return s.Now.Flaky && s.Base.Ran() && !s.Base.Flaky && c.base.variant != c.present
		})
		again := c.repeat(ctx, c.base.variant, c.base.cases(doubted))
		for _, s := range doubted {
			outcome, _ := again.of(s.old)
			s.Base.Flaky = outcome.Flaky || outcome.Ran() && outcome.Status != s.Base.Status
		}
	}
	c.checkCode(ctx, c.base, failing.found(report.Preexisting, report.Flaky))
	return others
}

// followRows finds the old failures that have another number, because a row was added or removed above them.
func (c *comparison) followRows(ctx context.Context, failing, others subjects) subjects {
	all := slices.Concat(failing, others)
	formerly := others.that(func(s *subject) bool { return s.Base.Status == verify.Failed })
	if len(c.names) == 0 || len(failing) == 0 {
		return others
	}
	c.fill(ctx, c.base, formerly)
	type row struct {
		Case
		verify.Outcome
	}
	unclaimed := map[event.Identity][]row{}
	for _, s := range all {
		if s.Base.Status == verify.Failed && !s.old.Outside && !s.found(report.Preexisting) {
			unclaimed[s.old.family()] = append(unclaimed[s.old.family()], row{s.old, s.Base})
		}
	}
	claimed := map[key]bool{}
	for _, s := range failing.found(report.Regression, report.Failing) {
		for _, was := range unclaimed[s.present.family()] {
			if !claimed[was.key()] && verify.Alike(was.Problems, s.Now.Problems, false) {
				claimed[was.key()] = true
				s.old, s.Base = was.Case, was.Outcome
				break
			}
		}
	}
	return others.that(func(s *subject) bool { return !claimed[s.old.key()] })
}
