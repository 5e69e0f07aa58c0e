// Package heal mends the stale locators of CodeceptJS and Playwright tests in their source, and proves
// each mend by running the tests in a copy before it hands over a patch. It is what the command
// line and the MCP server both call.
package heal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"fixloop/internal/comprehend/agent"
	"fixloop/internal/heal/flow"
	"fixloop/internal/heal/locator/seen"
	"fixloop/internal/report"
	"fixloop/internal/run"
	"fixloop/internal/run/plan"
	"fixloop/internal/run/reporter"
	"fixloop/internal/runner"
	"fixloop/internal/source/edit"
	"fixloop/internal/source/syntax"
)

// DefaultLimit is how many stale locators one test may have mended.
const DefaultLimit = 5

// Request is one call of `fixloop heal`.
type Request struct {
	run.Target
	// Apply writes what was proved.
	Apply bool
	// Agent, if set, is asked about the steps that nothing else can mend.
	Agent *agent.Agent
	// Limit replaces DefaultLimit.
	Limit int
	// Timeout stops all the runs together. Zero is no limit.
	Timeout time.Duration
	// Progress, if set, hears what each run is for as it starts.
	Progress func(string)
}

func (r Request) tell(note string) {
	if r.Progress != nil {
		r.Progress(note)
	}
}

// Run runs the tests, and mends what it can prove.
func Run(ctx context.Context, request Request) Result {
	if request.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, request.Timeout, fmt.Errorf("healing was stopped after %s (--timeout)", request.Timeout))
		defer cancel()
	}
	if !syntax.Available {
		return Refusal(syntax.ErrUnavailable)
	}
	if request.Limit < 0 || request.Timeout < 0 {
		return Refusal(errors.New("the limit and the timeout cannot be negative"))
	}
	plan, err := browserPlan(request.Target)
	if err != nil {
		site := runner.Site{Root: request.Workdir, Workdir: request.Workdir, Environ: request.Environ}
		return Refusal(errors.New(site.Redactor().Text(err.Error())))
	}
	// A command such as npm --prefix has its root below the working directory.
	for _, note := range edit.Recover(plan.Root) {
		request.tell(note)
	}
	reports := reporter.New(plan, 0)
	lab, err := newLab(plan, reports, request.tell)
	if err != nil {
		return Refusal(err)
	}
	defer lab.close()
	return newSession(request, plan, reports, lab.run).heal(ctx)
}

// browserPlan prefers, where the runner is to be detected, one whose tests can be healed.
func browserPlan(target run.Target) (plan.Plan, error) {
	if len(target.Command) == 0 && target.Runner == "" {
		for _, name := range []string{codeceptjs, playwright} {
			preferred := target
			preferred.Runner = name
			if plan, err := plan.New(preferred); err == nil {
				return plan, nil
			}
		}
	}
	return plan.New(target)
}

// The runners whose steps can be mended.
const (
	codeceptjs = "codeceptjs"
	playwright = "playwright"
)

// session is the state of one Run.
type session struct {
	Request
	plan    plan.Plan
	reports *reporter.Reporter
	execute executor
	suite   *suite

	// proved holds the repairs that a run of the whole command has confirmed.
	proved []*repair
	// reasons says why each failure that was looked at is left.
	reasons map[stopKey]error
	// harmful holds the edits that were dropped for what they did to other tests.
	harmful map[editKey]error
	// cleared holds the edits that the tests outside the command have been run with.
	cleared []flow.Edit
	// records and baseRecords hold what the tests of each file found when they passed.
	records, baseRecords map[string]*seen.Suite
	runs                 int
}

// executor runs an experiment. Tests replace it with a simulator.
type executor func(context.Context, experiment) (*observation, error)

func newSession(request Request, plan plan.Plan, reports *reporter.Reporter, execute executor) *session {
	request.Limit = cmp.Or(request.Limit, DefaultLimit)
	return &session{
		Request: request, plan: plan, reports: reports, execute: execute, suite: newSuite(plan.Root),
		reasons: map[stopKey]error{}, harmful: map[editKey]error{}, records: map[string]*seen.Suite{},
	}
}

func (s *session) heal(ctx context.Context) Result {
	last, err := s.observe(ctx, "running the tests", experiment{}, nil)
	if err == nil {
		err = last.untrusted()
	}
	if err == nil {
		err = s.recordBase(ctx, last.failures)
	}
	// Mending a hook, or the first of a serial group, lets tests run that may be stale too.
	for again := err == nil; again && err == nil; {
		last, again, err = s.round(ctx, last)
	}
	result := Result{Version: report.Version, Root: s.plan.Root}
	if err == nil {
		err = s.conclude(ctx, last, &result)
	}
	if err != nil {
		result.Result = report.Error
		result.Error = s.show(err.Error())
	}
	result.Runs = s.runs
	return result
}

// conclude hands over the patch and, if asked to, writes it.
func (s *session) conclude(ctx context.Context, last *observation, result *Result) error {
	changes, err := changesOf(editsOf(s.proved...))
	if err == nil {
		err = edit.Check(s.plan.Root, changes)
	}
	if err == nil && s.Apply && len(changes) > 0 {
		last, result.Applied, err = s.write(ctx, last, changes)
	}
	if err == nil || result.Applied { // what is written is reported, even if the run after it went wrong
		result.Patch = edit.Patch(s.plan.Root, changes)
		result.Heals = s.describeRepairs()
	}
	if err != nil {
		return err
	}
	result.Result = report.Failed
	result.Summary = last.Summary
	result.Left = s.describeLeft(last)
	if verdict, _ := last.verdict(); verdict == report.Passed && (result.Applied || len(changes) == 0) {
		result.Result = report.Passed
	}
	return nil
}

// write applies the changes and runs the command on the real files. It undoes them if that run is worse
// than the proof.
func (s *session) write(ctx context.Context, proof *observation, changes []edit.Change) (onDisk *observation, applied bool, err error) {
	if err := edit.Write(ctx, s.plan.Root, changes); err != nil {
		return nil, false, err
	}
	onDisk, err = s.observe(ctx, "running the tests on the written files", experiment{}, nil)
	if err == nil {
		err = onDisk.untrusted()
	}
	if err != nil {
		return nil, true, fmt.Errorf("the proved patch is written, but the run after it gave no verdict: %w", err)
	}
	err = s.checkWritten(proof, onDisk)
	if err == nil {
		return onDisk, true, nil
	}
	var undo []edit.Change
	for _, change := range changes {
		undo = append(undo, edit.Change{Path: change.Path, Before: change.After, After: change.Before})
	}
	if undoErr := edit.Write(context.WithoutCancel(ctx), s.plan.Root, undo); undoErr != nil {
		return nil, true, errors.Join(err, undoErr)
	}
	return nil, false, fmt.Errorf("%w, so the files are back as they were", err)
}

// checkWritten returns an error if any test did worse on the written files than in the copy, which a server
// that was already running does not see.
func (s *session) checkWritten(proof, onDisk *observation) error {
	for _, r := range s.proved {
		if !r.holdsIn(onDisk) {
			return fmt.Errorf("%s got past its stale step in a copy, and not with the edit written", r.failure.title())
		}
	}
	if _, harm := s.regressions(proof, onDisk); harm != nil {
		return fmt.Errorf("the written patch did not do as its proof did: %w", harm)
	}
	return nil
}
