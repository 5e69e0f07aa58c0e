package compare

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"fixloop/internal/base/environ"
	"fixloop/internal/base/process"
	"fixloop/internal/event"
	"fixloop/internal/run/plan"
	"fixloop/internal/run/trial"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
)

// This file runs the tests and checkers that come after the failure at which a script has stopped. Its other steps are
// never started past that failure, since they may publish. Nor is a runner behind one of those, which may guard it.

// goOn adds to a run what is next in its script, in the variant that is set, and notes whether any step is left.
func (b *Bench) goOn(ctx context.Context, p plan.Plan, run *Results) {
	scripts := scriptsOf(p)
	if scripts == nil {
		return
	}
	steps := known.Steps(ctx, scripts[0], p.Environ)
	at := b.stopOf(ctx, p, steps, run)
	if at < 0 || len(scripts) > 1 {
		run.cut, run.complete = true, false
		return
	}
	left := steps[at+1:]
	for len(left) > 0 && !left[0].Gated && runnerOf(left[0]) == nil {
		left = left[1:] // the script has run it, as it does tee after a pipe
	}
	mayBuild := runnerOf(steps[at]) == nil
	if mayBuild && len(p.JUnit) == 0 {
		run.skipped = append(run.skipped, b.nameOf(steps[at])) // it may have steps of its own
	}
	reached := 0
	if p.Commands = nil; len(left) > 0 && (!mayBuild || b.dropBuilds(ctx) == nil) {
		p.Commands, reached = b.due(ctx, p, left, cmp.Or(scripts[0].Origin, p.OriginOf(scripts[0])))
	}
	rest := NewResults()
	if len(p.Commands) == 0 {
		left = left[reached:]
	} else if b.execute(ctx, p, rest) == nil {
		left = left[reached:]
		run.complete = rest.complete && (run.complete || len(run.invocations) == 0)
		run.stopped, run.died = run.stopped || rest.stopped, run.died || rest.died
		run.addLate(rest, true, b.originals())
	}
	run.wentThrough = !mayBuild && len(left) == 0 && reached == len(steps[at+1:])
	// A test that fails before it asserts may lack what the failed step was to make, and would do so on any code.
	run.cut = len(left) > 0 || mayBuild && slices.ContainsFunc(rest.cases, func(c Case) bool {
		outcome := rest.outcomes[c.key()]
		return outcome.Fails() && outcome.First().Kind != event.Assertion
	})
	run.complete = run.complete && !run.cut
}

// due returns the commands to hear among the first steps that are safe to start, and how many steps that covers.
// A checker has something to tell only if it fails, and is then the last, since it may have been meant to build.
func (b *Bench) due(ctx context.Context, p plan.Plan, steps []runner.Step, origin *event.Origin) (due []runner.Command, n int) {
	for i, step := range steps {
		_, call, _ := known.Parse(step.Command)
		step.Origin = origin
		switch {
		case !standsAlone(step):
			return due, i
		case call.IsDirect() && !call.DoesMore:
			due = append(due, step.Command)
		case !known.OnlyChecks(step.Args):
			return due, i
		case b.statusOf(ctx, p, step) != 0:
			return append(due, step.Command), i + 1
		}
	}
	return due, len(steps)
}

// scriptsOf returns the commands that may have several steps.
func scriptsOf(p plan.Plan) (scripts []runner.Command) {
	for _, command := range p.Commands {
		if runnerOf(runner.Step{Command: command}) == nil {
			scripts = append(scripts, command)
		}
	}
	return scripts
}

// stopOf returns the step at which a run has failed, or -1 if the steps do not show that.
func (b *Bench) stopOf(ctx context.Context, p plan.Plan, steps []runner.Step, run *Results) int {
	if len(p.JUnit) > 0 { // result files do not tell which step wrote them
		return b.firstToFail(ctx, p, steps, len(steps)-1)
	}
	unplaced := slices.Clone(run.invocations)
	last, next, hasFailed := -1, len(steps), false
	for i, step := range steps {
		if runnerOf(step) == nil {
			continue
		}
		// After another step, which may have started a runner too, the runner's name is not enough.
		at := slices.IndexFunc(unplaced, func(heard event.Invocation) bool {
			return slices.Contains(runnerOf(step), heard.Runner) && !step.Repeats &&
				(i == last+1 || step.Opaque || isCallOf(step, b.copy.Invocation(heard)))
		})
		if at < 0 {
			next = i
			break
		}
		heard := unplaced[at]
		unplaced = slices.DeleteFunc(unplaced, heard.RepeatsAs)
		last, hasFailed = i, slices.ContainsFunc(run.failed, heard.RepeatsAs)
	}
	isUnplaced := func(failed event.Invocation) bool { return slices.ContainsFunc(unplaced, failed.RepeatsAs) }
	switch {
	case hasFailed && !slices.ContainsFunc(run.failed, isUnplaced):
		return last
	case len(unplaced) > 0:
		return -1
	case next == len(steps):
		// No runner is left, so the earliest step that is not seen to pass will do.
		failing, checked := b.due(ctx, p, steps[last+1:], nil)
		return min(last+1+checked-len(failing), len(steps)-1)
	}
	return b.firstToFail(ctx, p, steps, next-1)
}

// firstToFail runs steps as their script did, up to one that fails. That is the one at last, unless it is earlier.
func (b *Bench) firstToFail(ctx context.Context, p plan.Plan, steps []runner.Step, last int) int {
	for i, step := range steps[:max(last, 0)] {
		if !standsAlone(step) {
			return -1
		}
		if status := b.statusOf(ctx, p, step); status < 0 {
			return -1
		} else if status > 0 {
			return i
		}
	}
	return last
}

// statusOf runs a step unheard. It returns -1 if the step does not start or end.
func (b *Bench) statusOf(ctx context.Context, p plan.Plan, step runner.Step) int {
	ctx, stop := context.WithTimeout(ctx, buildAllowance+b.patience)
	defer stop()
	variables := environ.Resolve(slices.Concat(p.Environ, step.Env, []string{"PWD=" + step.Dir}))
	exit, err := process.Run(ctx, process.Spec{Args: step.Args, Dir: step.Dir, Env: variables})
	if err != nil || exit.Stopped {
		return -1
	}
	return exit.Code
}

// dropBuilds takes out of the copy what a step that failed may have been meant to build anew.
func (b *Bench) dropBuilds(ctx context.Context) error {
	built := trial.Variant{}
	for _, name := range b.copy.Built(ctx, b.changed, "", time.Now()) {
		built[name] = nil
	}
	return b.copy.Add(built)
}

func standsAlone(step runner.Step) bool { return !step.Opaque && !step.Bound && !step.Repeats }

// runnerOf returns the names of the runner that a step calls, if it does.
func runnerOf(step runner.Step) []string {
	step.Origin = nil
	if owner, _, _ := known.Parse(step.Command); plan.OnlyTests(step.Command) {
		return owner.Names
	}
	return nil
}

// isCallOf reports whether a step has the arguments that were heard. What launches the runner may differ.
func isCallOf(step runner.Step, heard event.Invocation) bool {
	own := func(args []string) []string {
		at := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(path.Base(arg), heard.Runner) })
		return args[min(max(at, 0)+1, len(args)):]
	}
	return slices.Equal(own(step.Args), own(heard.Args))
}

func (b *Bench) nameOf(step runner.Step) string {
	return b.Reporter.Text(b.copy.Back(strings.Join(step.Args[:min(len(step.Args), 2)], " ")))
}
