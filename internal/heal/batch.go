package heal

import (
	"context"
	"errors"
	"iter"
	"slices"

	"fixloop/internal/base/lazy"
	"fixloop/internal/comprehend/words"
	"fixloop/internal/heal/flow"
	"fixloop/internal/result/collect"
)

// need is a run that a search waits for: of one failure's tests, with some edits.
type need struct {
	failure *failure
	edits   []flow.Edit
	// advise, if set, makes it a scout's run, and answers for the stale steps of those tests.
	advise func(stepRecord) advice
	// likely says that the tests are expected to pass.
	likely bool
}

// task is a search, which stands still while it waits for a run.
type task struct {
	need
	origin *failure
	resume func() (need, bool)
	// shown is what the last run showed.
	shown *observation

	found *repair
	err   error
}

// searchAll makes a search for each failure. They advance side by side, so that many tests share each run.
func (s *session) searchAll(ctx context.Context, failures []*failure) ([]*task, error) {
	var tasks []*task
	for _, f := range failures {
		t := &task{origin: f}
		var stop func()
		t.resume, stop = iter.Pull(func(yield func(need) bool) {
			run := func(n need) (*observation, error) {
				if !yield(n) {
					return nil, fatal{errors.New("healing has ended")}
				}
				return t.shown, nil
			}
			t.found, t.err = (&search{session: s, origin: f, run: run}).find(ctx)
		})
		defer stop()
		tasks = append(tasks, t)
	}
	var waiting []*task
	for batch := tasks; ; {
		for _, t := range batch {
			var waits bool
			if t.need, waits = t.resume(); waits {
				waiting = append(waiting, t)
			} else if isFatal(t.err) {
				return nil, t.err
			}
		}
		if len(waiting) == 0 {
			return tasks, nil
		}
		batch, waiting = s.nextBatch(waiting)
		if err := s.runBatch(ctx, batch, len(waiting) == 0); err != nil {
			return nil, err
		}
	}
}

// nextBatch takes the first task, and all that can share its run.
func (s *session) nextBatch(waiting []*task) (batch, rest []*task) {
	for _, t := range waiting {
		clashes := func(other *task) bool { return s.disturbs(t.need, other.need) || s.disturbs(other.need, t.need) }
		if slices.ContainsFunc(batch, clashes) {
			rest = append(rest, t)
		} else {
			batch = append(batch, t)
		}
	}
	return batch, rest
}

// disturbs reports whether one search's edits could change what another's tests do. A test must be proved
// by its own edits, as the others may yet be dropped.
func (s *session) disturbs(a, b need) bool {
	reaches := func(e flow.Edit) bool { return s.uses(b.failure, e) }
	isOtherKind := (a.advise == nil) != (b.advise == nil)
	return isOtherKind || collide(a.edits, b.edits) || slices.ContainsFunc(without(a.edits, b.edits), reaches)
}

// uses reports whether a failure's tests may run the code of an edit.
func (s *session) uses(f *failure, e flow.Edit) bool {
	file := s.reports.Path(f.Test.File)
	return slices.ContainsFunc(s.suite.users(e), func(user flow.Test) bool {
		isAround := user.Whole.Line <= f.Test.Line && f.Test.Line <= user.Whole.EndLine
		return user.File.Path == file && (f.Test.Line == 0 || isAround)
	})
}

// runBatch makes one run for some tasks. If they are the last and likely to pass, it is the run of the whole
// command that would follow anyway.
func (s *session) runBatch(ctx context.Context, batch []*task, isLast bool) error {
	var failures []*failure
	var edits []flow.Edit
	for _, t := range batch {
		failures = append(failures, t.failure)
		edits = append(edits, without(t.edits, edits)...)
	}
	e := s.rerun(failures...)
	tests := words.Count(len(batch), "failed test")
	purpose := "trying " + words.Count(len(without(edits, editsOf(s.proved...))), "edit") + " on " + tests
	switch {
	case batch[0].advise != nil:
		purpose = "looking for the stale steps of " + tests
		e.advise = func(step stepRecord) advice {
			if i := slices.IndexFunc(batch, func(t *task) bool { return s.isStepOf(t.failure, step) }); i >= 0 {
				return batch[i].advise(step)
			}
			return advice{}
		}
	case isLast && !slices.ContainsFunc(batch, func(t *task) bool { return !t.likely }):
		purpose = runningAll
		e = experiment{}
	}
	o, err := s.observe(ctx, purpose, e, edits)
	for _, t := range batch {
		t.shown = o
	}
	return err
}

// serial matches a Playwright file whose tests build on each other.
var serial = lazy.Compile(`\.serial\b|['"]serial['"]`)

// rerun returns the experiment that runs the tests of some failures.
func (s *session) rerun(failures ...*failure) experiment {
	var again []collect.Failure
	for _, f := range failures {
		failed := *f.Failure
		if file := s.suite.files[s.reports.Path(f.Test.File)]; file != nil && serial().Match(file.Text) {
			failed.Test = f.Test.Unit()
		}
		again = append(again, failed)
	}
	return experiment{only: again}
}
