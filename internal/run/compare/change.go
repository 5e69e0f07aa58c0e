package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/loop/verify"
	"fixloop/internal/report"
	"fixloop/internal/run/reporter"
	"fixloop/internal/run/trial"
)

// Change judges what became of each test between a base and the tree that a run has just tested.
func (b *Bench) Change(ctx context.Context, base, present trial.Tree, now *Results) (Effect, error) {
	// A file that was edited during the run must not come into the base as it is now.
	latest, err := trial.Record(ctx, b.Plan.Root)
	var versions []trial.Variant
	if err == nil {
		versions, err = trial.Variants(ctx, base, present, latest)
	}
	if err != nil {
		return Effect{}, fmt.Errorf("cannot read the base: %w", err)
	}
	for _, from := range now.from {
		if from.Origin != nil && from.Origin.Script == "" {
			from.Origin.Script = reporter.ScriptDigest(from.Origin)
		}
	}
	b.changed = differing(versions[0], versions[1])
	l := b.layout(present.Top)
	b.findHelpers(ctx, l, versions[0], versions[1], now.passing())
	isChanged := len(versions[0]) > 0
	unreached := isChanged && b.reachRest(ctx, now)
	b.noteOnlyCall(now)
	old := now
	onBase := newBase(versions[0])
	if isChanged {
		old = b.census(ctx, onBase, base, now)
	}
	for _, c := range slices.Concat(old.cases, now.cases) {
		l.declaring[l.name(c.File)] = l.declaring[l.name(c.File)] || !c.Outside
	}
	var effect Effect
	b.untilSure(func() {
		onBase.forgetNarrowed()
		c := b.comparing(l, onBase, versions[1], now)
		c.commit = base.Commit
		if !isChanged {
			c.base.variant = c.present
		}
		effect = c.effect(ctx, old, now, unreached)
	})
	return effect, context.Cause(ctx)
}

func (c *comparison) effect(ctx context.Context, old, now *Results, unreached bool) Effect {
	all := c.gather(ctx, old, now)
	c.runOldTestsWhole(ctx, all)
	failing := all.that(func(s *subject) bool { return s.Now.Status == verify.Failed || s.Now.Flaky })
	others := all.that(func(s *subject) bool { return s.Now.Status != verify.Failed && !s.Now.Flaky })
	others = c.judgeFailing(ctx, failing, others, old)
	others = c.judgeOthers(ctx, others, old, now)

	effect := Effect{Notes: c.unchecked(others, old), Unreached: unreached}
	isOld := !unreached && len(failing.found(report.Regression, report.Failing)) == 0
	if isOld && len(now.skipped) > 0 {
		effect.Notes = append(effect.Notes, "a failure stops the script, so the change is not checked against all of: "+
			clip.Ends(strings.Join(slices.Compact(now.skipped), ", "), reasonSize))
	}
	effect.Unchecked = len(effect.Notes) > 0
	if isOld && (!now.complete || len(failing) > 0 && c.base.variant != c.present && len(c.Plan.JUnit) > 0) {
		const note = "a failure may have kept some tests or steps from running, so the change is not checked against those"
		effect.Notes = append(effect.Notes, note)
	}
	for _, s := range slices.Concat(failing, others) {
		if s.finding() != "" {
			effect.findings = append(effect.findings, c.conclude(s))
		}
	}
	effect.findings = append(effect.findings, c.lostUnseen(old)...)
	return effect
}

// gather returns the tests that fail, that failed, that no longer run, or whose side of the project has changed.
func (c *comparison) gather(ctx context.Context, old, now *Results) (all subjects) {
	concerned := c.concerned(slices.Concat(now.cases, old.cases))
	editedExamples := c.editedExamples(old.cases)
	formerly := map[key]Case{}
	var gone []Case
	for _, was := range slices.Concat(old.cases, c.unlisted(ctx, old, now)) {
		if _, isListed := formerly[was.key()]; !isListed && !now.has(was) {
			gone = append(gone, was)
		}
		formerly[was.key()] = was
	}
	// A test that has moved to another file or package is still the same test.
	departed := map[string][]Case{}
	for _, was := range gone {
		departed[was.Name] = append(departed[was.Name], was)
	}
	moved := map[key]bool{}
	for _, is := range now.cases {
		was, existed := formerly[is.key()]
		if namesakes := departed[is.Name]; !existed && len(namesakes) > 0 && !is.Outside && !namesakes[0].Outside {
			was, departed[is.Name] = namesakes[0], namesakes[1:]
			moved[was.key()] = true
		} else if !existed {
			was = is
		}
		s := &subject{old: was, present: is}
		s.Now = now.outcomes[is.key()]
		s.Base, _ = old.of(was)
		if old.groups[was.key()] && !s.Now.Ran() {
			continue // its parts speak for it
		}
		differs := s.Now.Status != s.Base.Status && (s.Now.Ran() || s.Base.Ran())
		isConcerned := concerned[is.unitName()] && (s.Now.Ran() || s.Base.Status == verify.Untold)
		s.hasEditedExample = editedExamples[was.key()] && s.Now.Status == verify.Passed
		if differs || isConcerned || s.hasEditedExample || s.Now.Fails() || s.Now.Flaky || c.checkedBy[is.key()] != "" {
			all = append(all, s)
		}
	}
	gone = slices.DeleteFunc(gone, func(was Case) bool {
		return old.told(was).Status < verify.Passed || moved[was.key()] || was.unitName() == ""
	})
	all = append(all, c.notRunning(ctx, gone, old, now)...)
	for _, s := range all {
		if s.Now.Status != verify.Failed {
			c.describe(s, now)
			s.Edited = s.Edited || s.Base.Status == verify.Absent && slices.Contains(c.names, c.name(s.present.File))
		}
	}
	return all
}

// unlisted returns the old tests that the base did not get to, as far as they run on the new code.
func (c *comparison) unlisted(ctx context.Context, old, now *Results) []Case {
	if old.isWhole() || len(c.names) == 0 {
		return nil
	}
	listed := c.askWhole(ctx, c.oldTests.variant)
	listed.inherit(now)
	return slices.DeleteFunc(slices.Clone(listed.cases), func(was Case) bool {
		return was.Outside || !listed.outcomes[was.key()].Ran() || old.told(was).Status < verify.Broken
	})
}

// notRunning returns the tests that are gone from the present run, and that no failure has kept from running.
// Where that run cannot tell, a trial looks for the ones that failed before or whose file was edited.
func (c *comparison) notRunning(ctx context.Context, gone []Case, old, now *Results) (all subjects) {
	sought := slices.DeleteFunc(slices.Clone(gone), func(was Case) bool {
		_, settled := now.of(was)
		suspected := old.outcomes[was.key()].Fails() || slices.Contains(c.names, c.name(was.File))
		return settled || was.Outside || !suspected
	})
	c.settle(ctx, c.control, sought, func(Case) bool { return true })
	for _, was := range gone {
		outcome, settled := now.of(was)
		if !settled {
			outcome, settled = c.control.settled[was.key()]
			settled = settled && outcome.Status <= verify.Skipped
		}
		if settled && !outcome.Fails() {
			s := &subject{old: was, present: was}
			s.Base, s.Now = old.told(was), outcome
			all = append(all, s)
		}
	}
	return all
}
