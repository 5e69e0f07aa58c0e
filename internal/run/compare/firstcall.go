package compare

import (
	"context"
	"slices"

	"fixloop/internal/base/project"
	"fixloop/internal/run/plan"
	"fixloop/internal/run/reporter"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
)

// A runner that is the first step of a script needs no other step, so a trial may call it directly.

func (b *Bench) noteOnlyCall(now *Results) {
	// A file that is not code, such as .npmrc, may give the call other variables in another variant.
	mayConfigure := func(name string) bool { return !project.IsCode(name) }
	if len(now.from) != 1 || len(now.invocations) != 1 || len(now.late) > 0 || slices.ContainsFunc(b.changed, mayConfigure) {
		return
	}
	for _, call := range now.from {
		if call.Origin != nil && !call.Opaque && !plan.OnlyTests(plan.CommandOf(call.Origin)) {
			b.onlyCall = call
			b.endsAtCall = now.cut && len(now.failed) > 0 && !slices.ContainsFunc(now.cases, func(c Case) bool { return c.unitName() == "" })
		}
	}
}

// firstCall returns the real run's only call of a runner, if the variant has the same script and that begins with it.
func (b *Bench) firstCall(ctx context.Context, p plan.Plan) []runner.Command {
	if b.onlyCall == nil {
		return nil
	}
	call := b.copy.Invocation(*b.onlyCall)
	if call.Origin.Script != reporter.ScriptDigest(call.Origin) {
		return nil
	}
	steps := known.Steps(ctx, plan.CommandOf(call.Origin), p.Environ)
	isRunner := func(step runner.Step) bool { return runnerOf(step) != nil }
	if slices.IndexFunc(steps, isRunner) != 0 || slices.ContainsFunc(steps[1:], isRunner) ||
		!standsAlone(steps[0]) || !slices.Contains(runnerOf(steps[0]), call.Runner) || !isCallOf(steps[0], call) {
		return nil
	}
	return []runner.Command{{Args: call.Args, Dir: call.Dir, Env: call.Env, Origin: call.Origin}}
}
