package compare

import (
	"context"
	"maps"

	"fixloop/internal/event"
	"fixloop/internal/loop/verify"
	"fixloop/internal/report"
)

// judgeOthers finds out why tests pass, or no longer run.
func (c *comparison) judgeOthers(ctx context.Context, all subjects, old, now *Results) subjects {
	// The census may be an earlier one, and a finding rests only on runs of today.
	c.fill(ctx, c.base, all.that(func(s *subject) bool { return s.Base.Status == verify.Failed }))
	existed := all.that(func(s *subject) bool {
		return s.Base.Status != verify.Absent || !old.complete || old.heard[s.old.unitName()] && !s.Edited
	})
	c.fill(ctx, c.oldTests, existed)
	all = append(all, c.deadHooks(all, now)...)
	c.graft(ctx, c.oldTests, all)
	c.prune(ctx, c.oldTests, all, func(s *subject) bool {
		return s.Base.Status == verify.Failed || c.hasEditedHelpers(s, all)
	})
	c.tryOldConfiguration(ctx, all)

	passing := all.that(func(s *subject) bool {
		return s.Now.Status == verify.Passed && (s.Base.Status != verify.Failed || s.OldTests.Fails())
	})
	if len(c.names) > 0 {
		c.fill(ctx, c.newTests, passing)
	}
	for _, s := range passing {
		if s.Edited && s.NewTests.Status == verify.Absent && len(c.names) > 0 {
			s.NewTests.Status = verify.Broken // it is in a new file of the code, or has its cases from there
		}
	}
	c.graft(ctx, c.newTests, passing.that(func(s *subject) bool { return s.OldTests.Status == verify.Failed }))
	c.prune(ctx, c.newTests, all, func(s *subject) bool { return s.OldTests.Status == verify.Failed })
	c.proveApart(ctx, all)
	all = all.that(func(s *subject) bool { return !c.isHarmless(s, old, now) })
	c.doubtExamples(all.that(func(s *subject) bool { return s.found(report.Fixed) || s.hasEditedExample }))
	c.doubtChecks(all)

	c.checkOldForms(ctx, all)
	stillRun := all.that(func(s *subject) bool { return s.Now.Ran() })
	c.checkCode(ctx, c.newTests, stillRun.found(report.Weakening, report.Unproved))
	c.confirmFailure(ctx, c.oldTests, all.found(report.Weakening))
	c.confirmFailure(ctx, c.base, all.found(report.Fixed))
	byFailure := all.found(report.Weakening, report.Respecified, report.Fixed, report.Proves)
	c.checkCopy(ctx, byFailure.that(func(s *subject) bool {
		return !s.found(report.Proves) || throws(s.NewTests) || !c.oldTests.passesSomeOf(s.present.unitName())
	}))
	return all
}

// deadHooks returns the hooks of the old tests that fail only on the new code.
func (c *comparison) deadHooks(known subjects, now *Results) (hooks subjects) {
	listed := map[key]bool{}
	for _, s := range known {
		listed[s.old.key()] = true
	}
	for _, s := range known {
		hook := Case{Test: s.old.Unit(), Outside: true, From: s.old.From}
		if s.OldTests.Status == verify.Broken && s.OldTests.First().Kind == event.Setup && !listed[hook.key()] {
			listed[hook.key()] = true
			dead := &subject{old: hook, present: hook}
			dead.Edited = true
			dead.Base.Status = verify.Passed
			dead.OldTests = verify.Outcome{Status: verify.Failed, Problems: s.OldTests.Problems}
			dead.Now, _ = now.of(hook)
			hooks = append(hooks, dead)
		}
	}
	return hooks
}

// tryOldConfiguration runs the hidden tests that even the old tests' side leaves out, as a Makefile or a pom.xml can.
func (c *comparison) tryOldConfiguration(ctx context.Context, all subjects) {
	hidden := all.that(func(s *subject) bool { return s.Base.Ran() && !s.Now.Ran() && s.OldTests.Status < verify.Passed })
	files := maps.Clone(c.oldTests.files)
	for _, name := range c.code {
		if verify.MayConfigure(name) {
			files[name] = c.before[name]
		}
	}
	if len(differing(files, c.oldTests.files)) == 0 {
		return
	}
	configured := c.oldTests.on(newVariant("the old tests and configuration on the new code", files))
	c.fill(ctx, configured, hidden)
	for _, s := range hidden {
		s.grafted = append(s.grafted, c.oldTests.variant)
	}
}

// isHarmless reports whether the table would make too much of a subject.
func (c *comparison) isHarmless(s *subject, old, now *Results) bool {
	if s.old.Outside {
		return c.isMended(s)
	}
	// Its name holds a value of the code, and another has taken its place.
	return s.Now.Status == verify.Absent && s.OldTests.Status == verify.Absent &&
		now.executed[s.old.unitName()] >= old.executed[s.old.unitName()]
}

// isMended reports whether a file that did not load now does, and has lost no test by that.
func (c *comparison) isMended(s *subject) bool {
	didNotLoad := s.old.Outside && s.OldTests.Fails() && s.OldTests.First().Kind != event.Setup
	return didNotLoad && s.Now.Status == verify.Passed && !c.lostTests(s)
}

// lostTests marks a unit that does not build in its old form, and has fewer tests in its new one.
func (c *comparison) lostTests(s *subject) bool {
	before, after := 0, 0
	for _, name := range c.names {
		if name == c.name(s.OldTests.First().File) || name == c.name(s.old.File) {
			before += len(verify.TestHeadings(c.before[name].Text()))
			after += len(verify.TestHeadings(c.after[name].Text()))
		}
	}
	if after < before {
		s.Now.Status = verify.Absent
	}
	return after < before
}
