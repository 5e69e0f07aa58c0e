package compare

import (
	"context"
	"maps"
	"slices"

	"fixloop/internal/loop/verify"
	"fixloop/internal/report"
	"fixloop/internal/run/trial"
)

// This file holds the further trials that may take a finding back.

// checkOpens doubts the subjects if, whenever their trial runs, a real file is read in place of the variant's.
// Once is not enough, since an editor or another fixloop may be the reader. It returns those that it trusts.
func (c *comparison) checkOpens(ctx context.Context, in column, some subjects) subjects {
	opened := in.opened
	for range repeatsNow {
		if opened != "" {
			c.repeat(ctx, in.variant, in.cases(some))
			opened = c.copy.Opened()
		}
	}
	if opened == "" {
		return some
	}
	for _, s := range some {
		*in.outcome(s) = untold(trial.Escape(c.Reporter.Name(opened)))
	}
	return nil
}

// confirmFailure repeats a failure on which a finding rests, in case the test is flaky.
func (c *comparison) confirmFailure(ctx context.Context, in column, some subjects) {
	some = some.that(func(s *subject) bool {
		return in.outcome(s).Status == verify.Failed && !slices.Contains(s.grafted, in.variant)
	})
	again := c.repeat(ctx, in.variant, in.cases(some))
	for _, s := range some {
		if outcome, _ := again.of(in.caseOf(s)); outcome.Status == verify.Passed {
			c.checkNarrowing(ctx, in.variant, in.caseOf(s), outcome, *in.outcome(s))
			in.outcome(s).Flaky = true
		}
	}
}

// checkCopy takes back the failures of tests that pass in the project and never in its copy.
func (c *comparison) checkCopy(ctx context.Context, some subjects) {
	some = some.that(func(s *subject) bool {
		isProven := c.proven[s.old.key()] || c.proven[s.present.key()]
		return s.Now.Status == verify.Passed && (!isProven || s.NewTests.Fails())
	})
	c.ask(ctx, c.control, c.newTests.cases(some))
	for _, s := range some {
		if outcome := c.control.of(s.present); outcome.Status != verify.Passed {
			c.checkNarrowing(ctx, c.control, s.present, outcome, s.Now)
			s.OldTests = untold("it does not pass in a copy of the project: " + outcome.Gist())
			s.NewTests = s.OldTests
			s.Edited = s.Edited || s.Base.Status != verify.Passed
		}
	}
}

// checkCode doubts the subjects whose outcome on the old code may be the work of the present code.
func (c *comparison) checkCode(ctx context.Context, in column, some subjects) {
	if len(some) == 0 || !c.hasTried || in.variant == c.present {
		return
	}
	if some = c.checkDependencies(ctx, in, some); len(some) > 0 {
		c.checkBuilds(ctx, in, c.checkOpens(ctx, in, some))
	}
}

// checkDependencies doubts the subjects if the dependencies have changed. It returns those that it trusts.
func (c *comparison) checkDependencies(ctx context.Context, in column, some subjects) (trusted subjects) {
	name := c.changedDependencies()
	if name == "" {
		return some
	}
	// If the base passes with the present dependencies, they are not what made its test fail.
	c.fill(ctx, c.base, some.found(report.Weakening))
	doubt := untold(c.Reporter.Name(name) + " has changed, and a trial has only the present dependencies and data")
	for _, s := range some {
		if s.found(report.Weakening) && s.Base.Status == verify.Passed {
			trusted = append(trusted, s)
		} else {
			*in.outcome(s) = doubt
		}
	}
	return trusted
}

// checkBuilds runs the subjects again without the ignored files that may have been built from the present code.
func (c *comparison) checkBuilds(ctx context.Context, in column, some subjects) {
	if len(some) == 0 || c.set(ctx, in.variant) != nil {
		return
	}
	built := c.copy.Built(ctx, c.code, c.commit, c.Started)
	if len(built) == 0 {
		return
	}
	files := maps.Clone(in.files)
	for _, name := range built {
		files[name] = nil
	}
	unbuilt := newVariant(in.name+", without ignored files", files)
	some = some.that(func(s *subject) bool { return !slices.Contains(s.grafted, in.variant) })
	c.ask(ctx, unbuilt, in.cases(some))
	for _, s := range some {
		before, after := *in.outcome(s), unbuilt.of(in.caseOf(s))
		switch {
		case after.Status == before.Status && verify.Alike(before.Problems, after.Problems, s.Unsteady):
		case after.Status == verify.Passed:
			*in.outcome(s) = after
		default:
			*in.outcome(s) = untold("it needs ignored files, such as " + c.Reporter.Name(built[0]) +
				", that may be built from the present code: make the build a step of the command")
		}
	}
}

// changedDependencies returns a changed file that stands for something of which a trial has only the present form.
func (c *comparison) changedDependencies() string {
	for _, name := range differing(c.before, c.after) {
		isSubmodule := c.after[name] != nil && c.after[name].Mode.IsDir()
		if isSubmodule ||
			slices.Contains(c.code, name) && verify.ChangesPackages(name, c.before[name].Text(), c.after[name].Text()) {
			return name
		}
	}
	return ""
}
