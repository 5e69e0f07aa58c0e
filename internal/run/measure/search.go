// Package measure gathers the evidence for --suspects, by running tests again under coverage in a copy.
package measure

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/git"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/loop/history"
	"fixloop/internal/loop/suspects"
	"fixloop/internal/report"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/plan"
	"fixloop/internal/run/reporter"
	"fixloop/internal/run/tracing"
	"fixloop/internal/run/trial"
	"fixloop/internal/runner"
)

const reasonSize = 400

// Search ranks the suspects of one run.
type Search struct {
	plan plan.Plan
	// passed holds the tests that passed at their first try, by the runner process that ran them.
	passed map[string]map[event.Identity]runner.Ran

	reporter *reporter.Reporter
	evidence suspects.Evidence
	// copy is where the tests are run again.
	copy *trial.Copy
	// counting holds the variables that the instruments in the copy need.
	counting []string
	// hurried says that the time limit left tests unmeasured.
	hurried bool
}

// New returns a Search for the run of a plan.
func New(p plan.Plan, reporter *reporter.Reporter) *Search {
	return &Search{plan: p, reporter: reporter}
}

// Observe takes the end of each test of the run.
func (s *Search) Observe(ended *event.Event) {
	if ended.Replaces == event.Passed {
		delete(s.passed[ended.Run], ended.Test.Identity())
	}
	if ended.Status != event.Passed || ended.Flaky {
		return
	}
	if s.passed == nil {
		s.passed = map[string]map[event.Identity]runner.Ran{}
	}
	if s.passed[ended.Run] == nil {
		s.passed[ended.Run] = map[event.Identity]runner.Ran{}
	}
	s.passed[ended.Run][ended.Test.Identity()] = runner.Ran{Test: ended.Test, Seconds: ended.Seconds}
}

// Find ranks the suspects of a failed run. Its notes say what evidence it had to do without.
func (s *Search) Find(ctx context.Context, done execute.Execution, findings []*reporter.Finding, limit time.Duration, green history.Green) (_ []report.Suspect, notes []string) {
	s.evidence.TestFiles = map[string]bool{}
	for _, finding := range findings {
		s.evidence.Failures = append(s.evidence.Failures, finding.Failure)
		if finding.Origin.Type == event.TestEnded {
			s.evidence.TestFiles[s.reporter.Path(finding.Origin.Test.File)] = true
		}
	}
	for _, tests := range s.passed {
		for _, test := range tests {
			s.evidence.TestFiles[s.reporter.Path(test.File)] = true
		}
	}
	s.evidence.CodeFiles, _ = tracing.Files(ctx, s.plan.Root) // what was listed is evidence enough
	s.evidence.Uncommitted = git.ChangedSince(ctx, s.plan.Root, "HEAD")
	s.evidence.SinceGreen = changedSince(ctx, s.plan.Root, green)

	measuring, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	notes, obstacle := s.measureAll(measuring, done, s.failedRuns(findings))
	s.hurried = s.hurried || measuring.Err() != nil

	ranked := suspects.Rank(s.evidence, os.DirFS(s.plan.Root))
	if note := s.shortfall(cmp.Or(context.Cause(ctx), obstacle), limit); note != "" {
		notes = append(notes, s.reporter.Text(note))
	}
	if len(ranked) == 0 {
		notes = append(notes, "no suspects: nothing points at the code under test")
	}
	return ranked, notes
}

func (s *Search) shortfall(obstacle error, limit time.Duration) string {
	reason := ""
	switch {
	case obstacle != nil:
		reason = clip.Ends(s.reporter.Text(obstacle.Error()), reasonSize)
	case s.hurried:
		reason = fmt.Sprintf("the limit of %s (--suspects-time) left tests unmeasured", limit)
	}
	switch {
	case s.evidence.Spectrum.Failed() == 0:
		return "suspects go by stacks and changes alone: " + cmp.Or(reason, "no failure gave coverage when it was run again")
	case reason != "":
		return "suspects have only part of the coverage: " + reason
	}
	return ""
}

// failedRun is the failures of one runner's command, and the tests that passed beside them.
type failedRun struct {
	runner.Profiling
	processes []string
	artifacts []string
}

func (s *Search) failedRuns(findings []*reporter.Finding) (runs []*failedRun) {
	for _, finding := range findings {
		origin := finding.Origin
		i := slices.IndexFunc(runs, func(r *failedRun) bool { return r.Of.RepeatsAs(origin.From) })
		if i < 0 {
			i = len(runs)
			runs = append(runs, &failedRun{Profiling: runner.Profiling{Of: origin.From}})
		}
		run := runs[i]
		run.artifacts = slices.AppendSeq(run.artifacts, maps.Values(origin.Artifacts))
		if finding.Kind != report.Build {
			run.Failed = append(run.Failed, runner.Ran{Test: origin.Test, Seconds: origin.Seconds, Kind: event.Kind(finding.Kind)})
		}
		if !slices.Contains(run.processes, origin.Run) {
			run.processes = append(run.processes, origin.Run)
			for _, test := range s.passed[origin.Run] {
				run.Passed = append(run.Passed, test)
			}
		}
	}
	return runs
}

// changedSince returns the lines that differ from the commit of a green run, in the files
// that were modified after it. Without a commit, it returns all of those files.
func changedSince(ctx context.Context, root string, green history.Green) git.Changes {
	if green.Time.IsZero() {
		return nil
	}
	changes := git.Changes{}
	if green.Commit != "" {
		changes = git.ChangedSince(ctx, root, green.Commit)
	} else {
		files, _ := project.Walk(ctx, root) // what was listed is evidence enough
		for _, file := range files {
			changes[file] = []git.Lines{{First: 1, Last: math.MaxInt}}
		}
	}
	for file := range changes {
		if info, err := os.Stat(filepath.Join(root, file)); err != nil || !info.ModTime().After(green.Time) {
			delete(changes, file)
		}
	}
	return changes
}
