package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/loop/suspects"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/tracing"
	"fixloop/internal/run/trial"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
	"fixloop/internal/runner/probe"
)

// Past these numbers, more tests cost time and hardly change a ranking.
const (
	mostFailedMeasured, mostPassedMeasured = 50, 200
	mostFilesMeasured                      = 10
	// coverageSlowdown is how many times its own time a test is expected to take under coverage.
	coverageSlowdown = 3
)

// measureAll adds to the spectrum what the tests of some runs execute. Time is no obstacle.
func (s *Search) measureAll(ctx context.Context, done execute.Execution,
	runs []*failedRun) (notes []string, obstacle error) {
	note := func(err error) {
		if ctx.Err() == nil {
			obstacle = cmp.Or(obstacle, err)
		}
	}
	runs = slices.DeleteFunc(runs, func(run *failedRun) bool {
		err := s.unmeasurable(run)
		note(err)
		return err != nil
	})
	if len(runs) == 0 || ctx.Err() != nil {
		return nil, obstacle
	}
	var err error
	if s.copy, err = trial.Open(ctx, s.plan.Root, trial.Options{}); err != nil {
		note(err)
		return nil, obstacle
	}
	defer s.copy.Close()
	notes, err = execute.SparingOutside(context.WithoutCancel(ctx), s.copy.Top(), s.plan, done, func() {
		for _, run := range runs {
			note(s.measure(ctx, run))
		}
	})
	note(err)
	return notes, obstacle
}

// unmeasurable returns the reason why a run can give no coverage, if there is one.
func (s *Search) unmeasurable(run *failedRun) error {
	r, _ := known.Named(run.Of.Runner)
	switch {
	case len(run.Failed) == 0:
		return errors.New("code that does not build has no coverage")
	case run.Of.Opaque:
		return errors.New("only the whole script can run these tests again")
	case r.Profile != nil:
		return nil
	case run.Of.Origin != nil && len(run.Of.Origin.JUnit) > 0 || len(s.plan.RerunOnly(run.Of, []event.Test{run.Failed[0].Test})) == 0:
		return errors.New("this command gives no coverage")
	}
	return nil
}

func (s *Search) hasArtifactsOutside(run *failedRun) bool {
	return slices.ContainsFunc(run.artifacts, func(artifact string) bool {
		path, err := filepath.EvalSymlinks(project.Abs(s.plan.Root, artifact))
		return err == nil && !project.Within(s.copy.Top(), path)
	})
}

func (s *Search) measure(ctx context.Context, run *failedRun) error {
	if s.hasArtifactsOutside(run) {
		return errors.New("running the tests again would replace their artifacts outside the project")
	}
	if err := s.copy.Set(ctx, nil); err != nil {
		return err
	}
	r, _ := known.Named(run.Of.Runner)
	if r.Profile != nil {
		return s.profile(ctx, r, run.Profiling)
	}
	s.counting = nil
	if r.Count != nil {
		request := runner.Profiling{
			Site: s.copy.Site(s.plan.Site), Of: s.copy.Invocation(run.Of), Failed: s.inCopy(run.Failed),
		}
		var err error
		if s.counting, err = tracing.Count(ctx, s.copy, s.plan.Root, r, request); err != nil {
			return err
		}
	}
	return s.rerun(ctx, run.Profiling)
}

func (s *Search) profile(ctx context.Context, r runner.Runner, run runner.Profiling) error {
	scratch, err := probe.NewFolder()
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	request := runner.Profiling{
		Site: s.copy.Site(s.plan.Site), Of: s.copy.Invocation(run.Of), Scratch: scratch,
		Failed: s.inCopy(run.Failed), Passed: s.inCopy(run.Passed),
	}
	return r.Profile(ctx, request, func(profile runner.Profile) { s.evidence.Spectrum.Add(s.measured(profile)) })
}

func (s *Search) inCopy(tests []runner.Ran) []runner.Ran {
	tests = slices.Clone(tests)
	for i := range tests {
		tests[i].Test = s.copy.Test(tests[i].Test)
	}
	return tests
}

func (s *Search) measured(profile runner.Profile) suspects.Test {
	test := suspects.Test{Failed: profile.Failed, Lines: map[string][]int{}}
	for _, coverage := range profile.Coverage {
		file := s.reporter.Path(s.copy.Back(coverage.File))
		test.Lines[file] = slices.Compact(slices.Sorted(slices.Values(append(test.Lines[file], coverage.Hit...))))
	}
	for _, c := range profile.Cases {
		test.Cases = append(test.Cases, s.measured(c))
	}
	return test
}

// rerun measures failing and passing tests in two runs, so that a runner which counts by the file or
// in total still tells them apart. The failing ones go first, since the others say nothing without them.
func (s *Search) rerun(ctx context.Context, run runner.Profiling) error {
	deadline, _ := ctx.Deadline()
	failed := run.Failed[:min(len(run.Failed), mostFailedMeasured)]
	if some := s.affordable(failed, time.Until(deadline)/2); len(some) > 0 {
		failed = some
	}
	done := s.cover(ctx, run.Of, failed)
	if len(done.Errors) == 0 && !failsAgain(failed, done) {
		done = s.cover(ctx, run.Of, filesOf(failed)) // they may need what the tests before them set up
	}
	if err := s.count(run.Of, done, true); err != nil {
		return err
	}
	if passed := s.affordable(s.nearest(run), time.Until(deadline)); len(passed) > 0 {
		return s.count(run.Of, s.cover(ctx, run.Of, passed), false)
	}
	return nil
}

// failsAgain reports whether a run has, for each of some tests, a failure of the kind that was reported.
func failsAgain(tests []runner.Ran, done execute.Execution) bool {
	return !slices.ContainsFunc(tests, func(test runner.Ran) bool {
		return !slices.ContainsFunc(done.Failures, func(f collect.Failure) bool {
			return f.Test.Name == test.Name && cmp.Or(f.Problems[0].Kind, event.Exception) == test.Kind
		})
	})
}

func filesOf(tests []runner.Ran) (files []runner.Ran) {
	for _, test := range tests {
		if file := (runner.Ran{Test: test.Unit()}); !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// nearest returns the passing tests in the files of the failing ones, and then in the files closest by path.
func (s *Search) nearest(run runner.Profiling) []runner.Ran {
	closeness := map[string]int{}
	for _, test := range run.Passed {
		if _, measured := closeness[test.File]; !measured {
			for _, failed := range run.Failed[:min(len(run.Failed), mostFailedMeasured)] {
				closeness[test.File] = max(closeness[test.File], sharedPrefix(s.reporter.Path(test.File), s.reporter.Path(failed.File)))
			}
		}
	}
	slices.SortFunc(run.Passed, func(a, b runner.Ran) int {
		return cmp.Or(closeness[b.File]-closeness[a.File], cmp.Compare(a.File, b.File), cmp.Compare(a.Suite, b.Suite),
			a.Line-b.Line, cmp.Compare(a.Name, b.Name), a.Occurrence-b.Occurrence)
	})
	files := map[string]bool{}
	for i, test := range run.Passed {
		files[test.File] = true
		if i == mostPassedMeasured || len(files) > mostFilesMeasured {
			return run.Passed[:i]
		}
	}
	return run.Passed
}

func sharedPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// affordable leaves out the tests that would not end in time, since a run that is stopped gives no coverage.
func (s *Search) affordable(tests []runner.Ran, limit time.Duration) (chosen []runner.Ran) {
	left := limit.Seconds() / coverageSlowdown
	for _, test := range tests {
		if test.Seconds > left {
			s.hurried = true
			continue
		}
		chosen = append(chosen, test)
		left = left - test.Seconds
	}
	return chosen
}

func (s *Search) cover(ctx context.Context, of event.Invocation, chosen []runner.Ran) execute.Execution {
	tests := make([]event.Test, len(chosen))
	for i, test := range chosen {
		tests[i] = s.copy.Test(test.Test)
	}
	plan := s.copy.Plan(s.plan)
	plan.Commands = plan.Rerun(s.copy.Invocation(of), tests)
	for i := range plan.Commands {
		plan.Commands[i].Env = slices.Concat(plan.Commands[i].Env, s.counting)
	}
	plan.Cover = runner.CoverEach
	return s.copy.Run(ctx, plan, collect.Observer{Secret: s.reporter.Hide})
}

// count adds to the spectrum the failing tests of a run, or else its passing ones.
func (s *Search) count(of event.Invocation, done execute.Execution, failing bool) error {
	// Coverage is of a test, of a test file, or, with neither named, of the whole run.
	type scope struct {
		event.Identity
		file string
	}
	scopeOf := func(test event.Test) scope {
		if test.Name != "" {
			return scope{Identity: test.Identity()}
		}
		return scope{file: s.reporter.Path(test.File)}
	}
	failed := map[scope]bool{}
	for _, failure := range done.Failures {
		if failure.Type == event.TestEnded || failure.Test.File != "" { // and so no threshold, which a part of the tests must miss
			failed[scopeOf(failure.Test)], failed[scopeOf(event.Test{File: failure.Test.File})], failed[scope{}] = true, true, true
		}
	}
	covered := map[scope][]event.Coverage{}
	firstInFile := map[string]scope{}
	for _, e := range done.Covered {
		if _, found := firstInFile[e.Test.File]; !found {
			firstInFile[e.Test.File] = scopeOf(e.Test)
		}
		covered[scopeOf(e.Test)] = append(covered[scopeOf(e.Test)], *e.Coverage)
		delete(s.evidence.TestFiles, s.reporter.Path(e.Coverage.File)) // it is code under test, with a doctest in it
	}
	firsts := slices.Collect(maps.Values(firstInFile))
	for scope, coverage := range covered {
		// What ends otherwise than before depends on more than the code that it ran.
		if failed[scope] == failing {
			test := s.measured(runner.Profile{Failed: failing, Coverage: coverage})
			test.Group = scope.Name == ""
			test.First = slices.Contains(firsts, scope)
			s.evidence.Spectrum.Add(test)
		}
	}
	switch {
	case len(covered) > 0:
		return nil
	case len(done.Errors) > 0:
		return errors.New(done.Errors[0])
	case !failing: // these may well run none of the project's code
		return nil
	}
	return fmt.Errorf("%s gave no coverage", cmp.Or(of.Tool, of.Runner))
}
