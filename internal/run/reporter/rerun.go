package reporter

import (
	"slices"
	"strconv"

	"fixloop/internal/event"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/plan"
	"fixloop/internal/runner"
)

// printedRerun returns the narrowest command that repeats a failure and can be shown.
func (r *Reporter) printedRerun(failure *collect.Failure) string {
	of := failure.From
	test := failure.Test
	if env, printable := r.printedEnv(of); printable && (of.Origin == nil || !failure.ChecksCommand()) {
		of.Env = env
		// A test whose name holds a secret may have to be run with its whole file.
		file := test.Unit()
		for _, part := range []event.Test{test, {Suite: test.Suite, File: test.File, Selector: test.Selector}, file} {
			if r.hasNamelessSecret(part.Name) || r.hasNamelessSecret(part.Selector) {
				continue
			}
			if line, ok := r.printed(afterBuilds(of, r.plan.RerunOnly(of, []event.Test{part}))); ok {
				return line
			}
		}
	}
	if of.Origin == nil {
		line, _ := r.printed(r.plan.Commands)
		return line
	}
	whole := plan.CommandOf(r.shownOrigin(of.Origin))
	if threshold := of.Origin.Threshold; threshold != nil && of.Runner == "" {
		percent := strconv.FormatFloat(*threshold, 'g', -1, 64)
		whole.Args = slices.Concat([]string{"fixloop", "test", "--cover-threshold", percent, "--"}, whole.Args)
	}
	whole.Env, _ = r.printedEnv(event.Invocation{Dir: whole.Dir, Env: whole.Env})
	line, runnable := r.printed([]runner.Command{whole})
	if !runnable && r.plan.Configured && slices.Equal(of.Origin.Args, r.plan.Whole.Args) {
		return "fixloop test"
	}
	return line
}

// hasNamelessSecret reports whether a text holds a secret that only a failure has told of. No variable stands for it.
func (r *Reporter) hasNamelessSecret(text string) bool { return r.Name(text) != r.Redactor.Text(text) }

// afterBuilds puts an invocation's builds before its rerun. Only the first command of the line changes the folder.
func afterBuilds(of event.Invocation, rerun []runner.Command) (commands []runner.Command) {
	if len(of.Builds) == 0 || len(rerun) == 0 {
		return rerun
	}
	for _, args := range of.Builds {
		commands = append(commands, runner.Command{Args: args})
	}
	commands[0].Dir, rerun[0].Dir = of.Dir, ""
	return append(commands, rerun...)
}

// printed joins commands whose Env is fit to show, and reports whether the line can be run as it is.
func (r *Reporter) printed(commands []runner.Command) (line string, runnable bool) {
	commands = slices.Clone(commands)
	runnable = len(commands) > 0
	for i := range commands {
		var named bool
		commands[i].Args, named = r.WithoutSecrets(commands[i].Args)
		runnable = runnable && named
	}
	return r.plan.RerunLine(commands), runnable
}

// shownOrigin goes back to the whole script where narrowing it has spelled out one of its secrets.
func (r *Reporter) shownOrigin(origin *event.Origin) *event.Origin {
	whole := r.plan.Whole
	if _, named := r.WithoutSecrets(slices.Concat(origin.Args, origin.Env)); named || !r.plan.Narrowed {
		return origin
	}
	shown := *origin
	shown.Args = whole.Args
	shown.Dir = whole.Dir
	shown.Env = whole.Env
	return &shown
}
