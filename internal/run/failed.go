package run

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/environ"
	"fixloop/internal/base/project"
	"fixloop/internal/base/script"
	"fixloop/internal/event"
	"fixloop/internal/loop/history"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
)

var errNothingToRerun = errors.New("nothing to rerun: no failure is on record; run `fixloop test` without --failed")

// stored writes an invocation for the history: with no secret, and true wherever the project lies.
// If that cannot be done, it keeps only the whole command.
func (a *Accountant) stored(of event.Invocation) event.Invocation {
	stored := event.Invocation{Runner: of.Runner, Tool: of.Tool, Dir: a.Path(of.Dir), Opaque: true}
	_, printable := a.printedEnv(of)
	args, argsNamed := a.withoutSecrets(of.Args)
	env, envNamed := a.portableEnv(of.Env, of.Dir)
	if printable && argsNamed && envNamed && !of.Opaque {
		stored.Args, stored.Env, stored.Opaque = args, env, false
	}
	if of.Origin == nil {
		return stored
	}
	origin := a.shownOrigin(of.Origin)
	stored.Origin = &event.Origin{Dir: a.Path(origin.Dir), Threshold: origin.Threshold, Script: scriptDigest(origin)}
	stored.Origin.Args, _ = a.withoutSecrets(origin.Args)
	stored.Origin.Env, _ = a.portableEnv(origin.Env, origin.Dir)
	stored.Origin.JUnit = movePatterns(origin.JUnit, a.plan.Workdir, a.plan.Root)
	return stored
}

func scriptDigest(origin *event.Origin) string {
	if known.IsDirect(origin.Args) {
		return ""
	}
	return script.Of(origin.Args, origin.Dir).Digest()
}

// movePatterns rewrites relative patterns for another folder.
func movePatterns(patterns []string, from, to string) (moved []string) {
	for _, pattern := range patterns {
		if !filepath.IsAbs(pattern) {
			pattern = project.PathArg(to, filepath.Join(from, pattern))
		}
		moved = append(moved, pattern)
	}
	return moved
}

// restore undoes what stored did to a command, and reports whether the environment had all that it needs.
func (p Plan) restore(stored runner.Command) (command runner.Command, complete bool) {
	command.Dir, complete = project.Abs(p.Root, stored.Dir), true
	variables := append(slices.Clone(p.Environ), "PWD="+command.Dir)
	expand := func(words []string) (expanded []string) {
		for _, word := range words {
			word, set := runner.Expand(word, func(name string) (string, bool) { return environ.Lookup(variables, name) })
			complete = complete && set && !marker().MatchString(word)
			expanded = append(expanded, word)
		}
		return expanded
	}
	command.Args = expand(stored.Args)
	command.Env = expand(stored.Env)
	return command, complete
}

// rerunCommands returns the commands for --failed. With whole, they are those that found the failures.
func (p *past) rerunCommands(plan Plan, request Request, whole bool) ([]runner.Command, error) {
	batches := p.branch.Open()
	if p.unreadable != nil {
		return nil, fmt.Errorf("--failed does not know what failed: %w", p.unreadable)
	} else if len(batches) == 0 {
		return nil, errNothingToRerun
	}
	var wholes, parts []runner.Command
	for _, batch := range batches {
		origin, err := plan.restoreOrigin(batch.From, request)
		if err != nil {
			return nil, err
		}
		if whole && request.reflagged() {
			origin = plan.originOf(plan.whole)
		}
		var narrowed []runner.Command
		if !whole && !batch.Whole {
			if narrowed, err = plan.rerunBatch(batch, origin, request); err != nil {
				return nil, err
			}
		}
		if parts = appendNew(parts, narrowed); len(narrowed) > 0 {
			continue
		}
		if command := []runner.Command{commandOf(origin)}; origin.Threshold != nil {
			wholes = appendNew(command, wholes) // in place of the same command without it
		} else {
			wholes = appendNew(wholes, command)
		}
	}
	parts = slices.DeleteFunc(parts, func(part runner.Command) bool {
		return slices.ContainsFunc(wholes, func(c runner.Command) bool { return c.Shell("") == commandOf(part.Origin).Shell("") })
	})
	p.partial = len(parts) > 0
	return appendNew(wholes, parts), nil
}

// restoreOrigin returns the whole command that a failure came from.
func (p Plan) restoreOrigin(of event.Invocation, request Request) (*event.Origin, error) {
	stored := of.Origin
	if stored == nil {
		stored = &event.Origin{Args: of.Args, Dir: of.Dir, Env: of.Env, JUnit: movePatterns(p.junit, p.Workdir, p.Root)}
	}
	command, complete := p.restore(commandOf(stored))
	if !complete || len(command.Args) == 0 {
		hidden, _ := NewAccountant(p, 0).withoutSecrets(p.whole.Args)
		if len(p.whole.Args) == 0 || !complete && !request.reflagged() && !slices.Equal(hidden, stored.Args) {
			return nil, unknownCommand(stored)
		}
		command = p.whole
	}
	return &event.Origin{
		Args: command.Args, Dir: command.Dir, Env: command.Env,
		JUnit: movePatterns(stored.JUnit, p.Root, p.Workdir), Threshold: stored.Threshold,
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
func (p Plan) rerunBatch(batch history.Batch, origin *event.Origin, request Request) ([]runner.Command, error) {
	from := batch.From
	command, complete := p.restore(runner.Command{Args: from.Args, Dir: from.Dir, Env: from.Env})
	owner, given, _ := known.Parse(p.whole)
	if request.reflagged() && given.IsDirect() && slices.Contains(owner.Names, from.Runner) {
		if command.Dir != p.Workdir {
			return nil, fmt.Errorf("the failures came from a run in %s: give --failed a command only there", command.Dir)
		}
		// A command that needed no script needs nothing but the one given.
		command.Args = request.Command
		from.Opaque = from.Opaque && from.Origin != nil && from.Origin.Script != ""
	}
	if !complete || len(command.Args) == 0 || from.Origin != nil && from.Origin.Script != scriptDigest(origin) {
		return nil, nil
	}
	from.Args, from.Dir, from.Env, from.Origin = command.Args, command.Dir, command.Env, origin
	if len(batch.Tests) == 0 && !from.Opaque {
		command.Origin = origin
		return []runner.Command{command}, nil
	}
	for i, test := range batch.Tests {
		batch.Tests[i] = p.restoreTest(test)
	}
	return p.rerunOnly(from, batch.Tests), nil
}

// restoreTest puts back the secrets in a test's name. Where it cannot, the test's file or suite stands in for it.
func (p Plan) restoreTest(test event.Test) event.Test {
	test.Suite = reveal(test.Suite, p.Environ)
	test.Name = reveal(test.Name, p.Environ)
	test.Selector = reveal(test.Selector, p.Environ)
	if marker().MatchString(test.Selector) {
		test.Name, test.Selector = "", ""
	} else if marker().MatchString(test.Name) {
		test.Name = ""
	}
	return test
}

// missedTests reports whether the narrowed commands of --failed have not done their job: a runner refused
// them, or passed over a test with no failure to stop it. Only the whole command can tell what became of that test.
func (p *past) missedTests(done Execution, request Request) bool {
	// Flags given with --failed may be meant to leave tests out.
	if !p.partial || request.reflagged() && len(done.Errors) == 0 {
		return false
	}
	stopped := done.Bailed && done.Summary.Failed > 0 || done.Summary.Errors > 0
	return len(done.Errors) > 0 || !stopped && (done.Summary.Passed+done.Summary.Failed == 0 || !p.watch.ExecutedAll())
}
