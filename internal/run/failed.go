package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/event"
	"fixloop/internal/loop/history"
	"fixloop/internal/loop/verify"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/plan"
	"fixloop/internal/run/reporter"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
)

var errNothingToRerun = errors.New("nothing to rerun: no failure is on record; run `fixloop test` without --failed")

// rerunCommands returns the commands for --failed. With whole, they are those that found the failures.
func (h *runHistory) rerunCommands(chosen plan.Plan, request Request, whole bool) ([]runner.Command, error) {
	batches := h.branch.Open()
	if h.unreadable != nil {
		return nil, fmt.Errorf("--failed does not know what failed: %w", h.unreadable)
	} else if len(batches) == 0 {
		return nil, errNothingToRerun
	}
	var wholes, parts []runner.Command
	for _, batch := range batches {
		origin, err := restoreOrigin(chosen, batch.From, request)
		if err != nil {
			return nil, err
		}
		if whole && request.reflagged() {
			origin = chosen.OriginOf(chosen.Whole)
		}
		var narrowed []runner.Command
		if !whole && !batch.Whole {
			if narrowed, err = rerunBatch(chosen, batch, origin, request); err != nil {
				return nil, err
			}
		}
		parts = plan.AppendNew(parts, narrowed)
		if len(narrowed) > 0 {
			continue
		}
		if command := []runner.Command{plan.CommandOf(origin)}; origin.Threshold != nil {
			wholes = plan.AppendNew(command, wholes) // in place of the same command without it
		} else {
			wholes = plan.AppendNew(wholes, command)
		}
	}
	parts = slices.DeleteFunc(parts, func(part runner.Command) bool {
		return slices.ContainsFunc(wholes, func(c runner.Command) bool { return c.Shell("") == plan.CommandOf(part.Origin).Shell("") })
	})
	h.partial = len(parts) > 0
	return plan.AppendNew(wholes, parts), nil
}

// restoreOrigin returns the whole command that a failure came from.
func restoreOrigin(p plan.Plan, of event.Invocation, request Request) (*event.Origin, error) {
	stored := of.Origin
	if stored == nil {
		stored = &event.Origin{Args: of.Args, Dir: of.Dir, Env: of.Env, JUnit: reporter.MovePatterns(p.JUnit, p.Workdir, p.Root)}
	}
	command, complete := reporter.Restore(p, plan.CommandOf(stored))
	if !complete || len(command.Args) == 0 {
		hidden, _ := reporter.New(p, 0).WithoutSecrets(p.Whole.Args)
		if len(p.Whole.Args) == 0 || !complete && !request.reflagged() && !slices.Equal(hidden, stored.Args) {
			return nil, unknownCommand(stored)
		}
		command = p.Whole
	}
	return &event.Origin{
		Args: command.Args, Dir: command.Dir, Env: command.Env,
		JUnit: reporter.MovePatterns(stored.JUnit, p.Root, p.Workdir), Threshold: stored.Threshold,
	}, nil
}

func unknownCommand(stored *event.Origin) error {
	if len(stored.Args) == 0 {
		return errors.New("--failed does not know how to run the failures: give the command after --")
	}
	return fmt.Errorf("the failures came from `%s`, whose secret is not stored: give the command again, as in `fixloop test --failed -- COMMAND`",
		strings.TrimSpace(runner.Command{Args: stored.Args, Env: stored.Env}.Shell("")))
}

// rerunBatch returns nothing if only the whole command can run a batch as it ran before.
// A command given with --failed supplies the flags.
func rerunBatch(p plan.Plan, batch history.Batch, origin *event.Origin, request Request) ([]runner.Command, error) {
	from := batch.From
	command, complete := reporter.Restore(p, runner.Command{Args: from.Args, Dir: from.Dir, Env: from.Env})
	owner, given, _ := known.Parse(p.Whole)
	if request.reflagged() && given.IsDirect() && slices.Contains(owner.Names, from.Runner) {
		if command.Dir != p.Workdir {
			return nil, fmt.Errorf("the failures came from a run in %s: give --failed a command only there", command.Dir)
		}
		// A command that needed no script needs nothing but the one given.
		command.Args = request.Command
		from.Opaque = from.Opaque && from.Origin != nil && from.Origin.Script != ""
	}
	if !complete || len(command.Args) == 0 || from.Origin != nil && from.Origin.Script != reporter.ScriptDigest(origin) {
		return nil, nil
	}
	from.Args = command.Args
	from.Dir = command.Dir
	from.Env = command.Env
	from.Origin = origin
	if len(batch.Tests) == 0 && !from.Opaque {
		command.Origin = origin
		return []runner.Command{command}, nil
	}
	for i, test := range batch.Tests {
		batch.Tests[i] = reporter.RestoreTest(p, test)
	}
	return p.RerunOnly(from, batch.Tests), nil
}

// missedTests reports whether the narrowed commands of --failed have not done their job: a runner refused
// them, or passed over a test with no failure to stop it. Only the whole command can tell what became of that test.
func (h *runHistory) missedTests(done execute.Execution, request Request) bool {
	// Flags given with --failed may be meant to leave tests out.
	if !h.partial || request.reflagged() && len(done.Errors) == 0 {
		return false
	}
	stopped := done.Bailed && done.Summary.Failed > 0 || done.Summary.Errors > 0
	return len(done.Errors) > 0 || !stopped && (done.Summary.Passed+done.Summary.Failed == 0 || !h.watch.ExecutedAll())
}

// dropRepeats lists once a test that fails alike under several commands of --failed, as their tests may overlap.
func dropRepeats(done *execute.Execution) {
	first := map[event.Identity]collect.Failure{}
	done.Failures = slices.DeleteFunc(done.Failures, func(f collect.Failure) bool {
		if f.Type != event.TestEnded || f.From.Origin == nil {
			return false
		}
		earlier, isKnown := first[f.Test.Identity()]
		if !isKnown {
			first[f.Test.Identity()] = f
			return false
		}
		// A script that runs a test twice has it twice in any run.
		sameCommand := plan.CommandOf(earlier.From.Origin).Shell("") == plan.CommandOf(f.From.Origin).Shell("")
		if sameCommand || !verify.Alike(earlier.Problems, f.Problems, false) {
			return false
		}
		done.Summary.Failed--
		done.Summary.Tests--
		return true
	})
}
