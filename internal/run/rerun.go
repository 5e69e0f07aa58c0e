package run

import (
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/event"
	"fixloop/internal/result/collect"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
)

// Rerun returns the commands that run some of an invocation's tests again, with all the
// variables that they had. If its runner cannot choose tests, that is the whole command.
func (p Plan) Rerun(of event.Invocation, tests []event.Test) []runner.Command {
	if commands := p.rerunOnly(of, tests); len(commands) > 0 {
		return commands
	}
	if of.Origin != nil {
		return []runner.Command{commandOf(of.Origin)}
	}
	return p.Commands
}

func (p Plan) rerunOnly(of event.Invocation, tests []event.Test) []runner.Command {
	r, found := known.Named(of.Runner)
	if !found || len(tests) == 0 || of.Opaque {
		return nil
	}
	call, found := r.Parse(runner.Command{Args: of.Args, Dir: of.Dir, Env: of.Env})
	if !found || call.Rerun == nil {
		return nil
	}
	commands := call.Rerun(p.Root, tests)
	for i := range commands {
		commands[i].Origin = of.Origin
	}
	return commands
}

func (p Plan) originOf(command runner.Command) *event.Origin {
	return &event.Origin{Args: command.Args, Dir: command.Dir, Env: command.Env, JUnit: p.junit}
}

func commandOf(origin *event.Origin) runner.Command {
	return runner.Command{Args: origin.Args, Dir: origin.Dir, Env: origin.Env, Origin: origin}
}

func appendNew(commands, more []runner.Command) []runner.Command {
	for _, command := range more {
		if !slices.ContainsFunc(commands, func(c runner.Command) bool { return c.Shell("") == command.Shell("") }) {
			commands = append(commands, command)
		}
	}
	return commands
}

// printedRerun returns the narrowest command that repeats a failure and can be shown.
func (a *Accountant) printedRerun(failure *collect.Failure) string {
	of, test := failure.From, failure.Test
	if env, printable := a.printedEnv(of); printable && (of.Origin == nil || !failure.ChecksCommand()) {
		of.Env = env
		// A test whose name holds a secret may have to be run with its whole file.
		for _, part := range []event.Test{test, {Suite: test.Suite, File: test.File, Selector: test.Selector}, {Suite: test.Suite, File: test.File}} {
			if line, ok := a.printed(a.plan.rerunOnly(of, []event.Test{part})); ok {
				return line
			}
		}
	}
	if of.Origin == nil {
		line, _ := a.printed(a.plan.Commands)
		return line
	}
	whole := commandOf(a.shownOrigin(of.Origin))
	if threshold := of.Origin.Threshold; threshold != nil && test.Selector == thresholdSelector {
		whole.Args = slices.Concat([]string{"fixloop", "test", thresholdSelector, strconv.FormatFloat(*threshold, 'g', -1, 64), "--"}, whole.Args)
	}
	whole.Env, _ = a.printedEnv(event.Invocation{Dir: whole.Dir, Env: whole.Env})
	line, runnable := a.printed([]runner.Command{whole})
	if !runnable && a.plan.configured && slices.Equal(of.Origin.Args, a.plan.whole.Args) {
		return "fixloop test"
	}
	return line
}

// printed joins commands whose Env is fit to show, and reports whether the line can be run as it is.
func (a *Accountant) printed(commands []runner.Command) (line string, runnable bool) {
	var lines []string
	runnable = len(commands) > 0
	for _, command := range commands {
		var named bool
		command.Args, named = a.withoutSecrets(command.Args)
		runnable = runnable && named
		lines = append(lines, command.Shell(a.plan.Workdir))
	}
	return strings.Join(lines, " && "), runnable
}

// shownOrigin goes back to the whole script where narrowing it has spelled out one of its secrets.
func (a *Accountant) shownOrigin(origin *event.Origin) *event.Origin {
	whole := a.plan.whole
	if _, named := a.withoutSecrets(slices.Concat(origin.Args, origin.Env)); named || !a.plan.narrowed {
		return origin
	}
	shown := *origin
	shown.Args, shown.Dir, shown.Env = whole.Args, whole.Dir, whole.Env
	return &shown
}
