package compare

import (
	"context"
	"slices"

	"fixloop/internal/base/git"
	"fixloop/internal/event"
	"fixloop/internal/loop/verify"
	"fixloop/internal/run/trial"
)

// This file finds the edits of a failing test that weaken nothing.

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
	if err != nil {
		return drafts
	}
	changed = changed.that(func(s *subject) bool {
		drafts[s] = c.isDraftExample(s.old, versions[0])
		return !drafts[s]
	})
	if len(changed) == 0 || len(c.edits.layout.edits(versions[0], versions[1]).names) == 0 {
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

// excuse finds the tests that followed an intended change, since the last green run, the last commit or the base.
func (c *comparison) excuse(ctx context.Context, weakened subjects, former, present trial.Tree, green string) {
	if len(weakened) == 0 {
		return
	}
	if tree, err := trial.Load(c.top, green); green != "" && err == nil {
		weakened = c.excuseBy(ctx, weakened, former, present, tree)
	}
	if former.Commit == "" {
		return
	}
	weakened = c.excuseBy(ctx, weakened, former, present, former.At(former.Commit))
	if base, err := git.Base(ctx, c.top, ""); err == nil && base != former.Commit {
		c.excuseBy(ctx, weakened, former, present, former.At(base))
	}
}

// excuseBy excuses the tests whose old form passes on some earlier code, where their new form does not.
// It returns those of which that code says nothing.
func (c *comparison) excuseBy(ctx context.Context, weakened subjects, former, present, earlier trial.Tree) subjects {
	if len(weakened) == 0 {
		return nil
	}
	trees := []trial.Tree{former, present, earlier, earlier}
	if earlier.Commit != "" {
		trees[3] = earlier.At(earlier.Commit)
	}
	versions, err := trial.Variants(ctx, trees...)
	if err != nil {
		return weakened
	}
	failed, tests, code, committed := versions[0], versions[1], versions[2], versions[3]
	oldTests := newVariant("the old tests on earlier code", c.mix(code, failed))
	if len(differing(oldTests.files, failed)) == 0 {
		return weakened
	}
	c.ask(ctx, oldTests, c.oldTests.cases(weakened))
	passed := weakened.that(func(s *subject) bool { return oldTests.of(s.old).Status == verify.Passed })
	newTests := newVariant("the new tests on earlier code", c.mix(code, tests))
	// If the new form holds for the commit under that code, the code was a fix that has been taken back.
	if below := newVariant("the new tests on committed code", c.mix(committed, tests)); len(differing(below.files, newTests.files)) > 0 {
		c.ask(ctx, below, c.newTests.cases(passed))
		passed = passed.that(func(s *subject) bool { return below.of(s.present).Status != verify.Passed })
	}
	c.ask(ctx, newTests, c.newTests.cases(passed))
	for _, s := range passed {
		if outcome := newTests.of(s.present); outcome.Fails() {
			s.NewTests = outcome
		}
	}
	return weakened.that(func(s *subject) bool { return !slices.Contains(passed, s) })
}
