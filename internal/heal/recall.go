package heal

import (
	"context"
	"slices"

	"fixloop/internal/base/git"
	"fixloop/internal/heal/locator/seen"
	"fixloop/internal/run/trial"
)

// recall returns what a failure's step found when its test last passed, here or at the base commit.
func (s *session) recall(f *failure) (seen.Step, bool) {
	test := seen.Test{Suite: f.Test.Suite, Name: f.Test.Name}
	if s.records[test.Suite] == nil {
		s.records[test.Suite] = seen.At(s.plan.Root, s.reports.Redactor).Suite(test.Suite)
	}
	if step, found := s.records[test.Suite].Find(test, f.locator, f.index); found {
		return step, true
	}
	if base := s.baseRecords[test.Suite]; base != nil {
		return base.Find(test, f.locator, f.index)
	}
	return seen.Step{}, false
}

// recordBase runs the tests whose stale steps have no record on the base commit, where they may still pass.
// They do not if the page comes from outside the repository, and then nothing is learned.
func (s *session) recordBase(ctx context.Context, failures []*failure) error {
	unknown := slices.DeleteFunc(slices.Clone(failures), func(f *failure) bool {
		sc, err := s.staleStep(ctx, f)
		return err != nil || !sc.misses() || sc.lookup.Was != nil
	})
	if len(unknown) == 0 {
		return nil
	}
	e := s.rerun(unknown...)
	if e.base = baseVariant(ctx, s.plan.Root); len(e.base) == 0 {
		return nil
	}
	o, err := s.observe(ctx, "running the failed tests on the base commit, to record its pages", e, nil)
	if err == nil {
		s.baseRecords = o.records
	}
	return err
}

// baseVariant is empty if the project has no base commit, or does not differ from it.
func baseVariant(ctx context.Context, root string) trial.Variant {
	if _, isRepository := trial.TopOf(ctx, root); !isRepository {
		return nil
	}
	now, err := trial.Record(ctx, root)
	if err != nil {
		return nil
	}
	commit, err := git.Base(ctx, now.Top, "")
	if err != nil {
		return nil
	}
	variants, err := trial.Variants(ctx, now, now.At(commit))
	if err != nil {
		return nil
	}
	for name, file := range variants[1] {
		if file != nil && file.Mode.IsDir() {
			delete(variants[1], name) // a submodule stays as it is now
		}
	}
	return variants[1]
}
