package compare

import (
	"context"
	"maps"
	"slices"

	"fixloop/internal/loop/verify"
	"fixloop/internal/run/trial"
)

// An edit of a test may hide a failure that comes only after other tests. A narrowed trial would not show it.

// runOldTestsWhole runs all the old tests on the new code, if the change edits or drops some.
func (c *comparison) runOldTestsWhole(ctx context.Context, all subjects) {
	v := c.oldTests.variant
	if v == c.present || v == c.base.variant {
		return
	}
	altered := c.altered(all)
	if len(altered) == 0 {
		return
	}
	listed := v.whole
	whole := c.askWhole(ctx, v)
	if whole.obstacle != "" {
		v.whole = listed // narrowed trials may still tell
		return
	}
	// A file that fails may stop the run. In its present form it lets the run go on.
	files, last := v.files, whole
	isRenewed := func(some Case) bool { return !files[c.name(some.File)].Equal(v.files[c.name(some.File)]) }
	for range mostRounds {
		before := files
		files = c.renewFailing(files, last)
		isDue := func(s *subject) bool { return !whole.has(s.old) && !isRenewed(s.old) }
		if last.complete || !slices.ContainsFunc(altered, isDue) || len(differing(before, files)) == 0 {
			return
		}
		last = c.askWhole(ctx, newVariant("the other old tests on the new code", files))
		if last.obstacle != "" {
			return
		}
		whole.stopped, whole.died = whole.stopped || last.stopped, whole.died || last.died
		for _, reached := range last.cases {
			if !whole.has(reached) && !isRenewed(reached) && !reached.Outside {
				whole.set(reached, last.outcomes[reached.key()])
			}
		}
	}
}

// altered returns the old tests that are edited or dropped, or whose file is edited between its tests.
// It leaves out those of packages, as each package is a process of its own.
func (c *comparison) altered(all subjects) subjects {
	hasEditedHelpers := map[string]bool{}
	return all.that(func(s *subject) bool {
		if _, inPackage := c.folderOf(s.old); inPackage || s.old.Outside || !s.Base.Ran() {
			return false
		}
		if _, isKnown := hasEditedHelpers[s.old.unitName()]; !isKnown {
			hasEditedHelpers[s.old.unitName()] = c.hasEditedHelpers(s, all)
		}
		return s.Edited || !s.Now.Ran() || hasEditedHelpers[s.old.unitName()]
	})
}

// renewFailing gives their present form to the edited test files that have a failure in a run.
func (c *comparison) renewFailing(files trial.Variant, run *Results) trial.Variant {
	files = maps.Clone(files)
	for _, failed := range run.cases {
		name := c.name(failed.File)
		if run.outcomes[failed.key()].Status == verify.Failed && c.declaring[name] && slices.Contains(c.names, name) {
			files[name] = c.after[name]
		}
	}
	return files
}
