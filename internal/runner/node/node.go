// Package node adapts the JavaScript runners: Jest, Vitest, Mocha, node:test,
// Playwright Test and CodeceptJS. One preload, given in NODE_OPTIONS, recognises
// the runner and loads its probe from the probes folder.
package node

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// Runner implements runner.Runner for all the JavaScript runners.
type Runner struct{}

// Names implements runner.Runner.
func (Runner) Names() []string {
	var names []string
	for _, t := range tools() {
		names = append(names, t.name)
	}
	return names
}

// Claims implements runner.Runner.
func (Runner) Claims(args []string) runner.Claim {
	c, isCall := parseCall(args, "")
	if isCall && !c.loadsEnv() { // a loader may replace NODE_OPTIONS, as a script may
		return runner.Direct
	}
	if isCall || len(args) > 0 && (isManager(runner.Program(args[0])) || runner.Program(args[0]) == "node") {
		return runner.Script
	}
	return runner.Unclaimed
}

// RunsOnlyTests implements runner.Unwrapper.
func (Runner) RunsOnlyTests(command runner.Command) bool {
	all := stepsOf(command, nil)
	return len(all) == 1 && all[0].call.tool != nil
}

// Narrow implements runner.Runner. Of a script, it keeps the steps that come
// before a runner, since they may build what is to be tested. A name narrows every runner.
func (Runner) Narrow(command runner.Command, at runner.Site, to runner.Selection) (runner.Command, error) {
	if member, found := memberHolding(command, at, to.Places); found {
		command = member
	}
	err := fmt.Errorf("paths and --name cannot narrow `%s`: give the runner's own command after --", command.Shell(command.Dir))
	// waiting holds the steps since the last runner that was kept.
	var kept, waiting []string
	var runners []runner.Command
	var script string
	steps := stepsOf(command, at.Environ)
	for _, s := range steps {
		if s.call.tool == nil {
			waiting = append(waiting, s.text)
			continue
		}
		var args []string
		if err = s.call.tool.owns(to.Places); err == nil {
			args, err = s.call.tool.narrow(s.call, to)
		}
		if len(steps) > 1 && len(to.Places) == 0 {
			args = slices.Concat(args, s.call.tool.allowEmpty) // another step may have the test
		}
		if text := (scripts{environ: at.Environ}).source(s.call.part(args)); err == nil && !slices.Contains(kept, text) {
			kept = append(append(kept, waiting...), text)
			waiting = nil
			runners = append(runners, s.alone(at.Environ).part(args))
			script = s.script
		}
		if len(runners) > 0 && len(to.Places) == 1 && !isFolder(to.Places[0].Path) {
			break // a file that the first runner passes over makes the run empty, which is an error
		}
	}
	switch {
	case len(runners) == 0:
		return command, err
	case len(runners) > 1 && len(to.Places) > 0:
		return command, fmt.Errorf("`%s` starts several runners that may share these paths: give one runner's own command after --", command.Shell(command.Dir))
	case len(kept) == 1:
		return runners[0], nil
	}
	shell := []string{"npx", "-c"}
	if usesPnP(command.Dir) {
		shell = []string{"yarn", "exec"}
	}
	env := append(slices.Clone(command.Env), scriptName+"="+script)
	return runner.Command{Args: append(shell, strings.Join(kept, " && ")), Dir: runners[0].Dir, Env: env}, nil
}

// Units implements runner.Lister.
func (Runner) Units(ctx context.Context, command runner.Command, at runner.Site) (event.Invocation, []event.Test, error) {
	all := stepsOf(command, at.Environ)
	if len(all) != 1 || all[0].call.tool == nil || all[0].call.tool.list == nil {
		return event.Invocation{}, nil, fmt.Errorf("`%s` cannot be split into shards: give one runner's own command after --", command.Shell(command.Dir))
	}
	c := all[0].alone(at.Environ)
	listing := c
	listing.launcher = c.part(nil).Args
	args, files, err := c.tool.list(ctx, listing.started(at), at)
	for i := range files {
		files[i].Suite = project.PathArg(at.Root, files[i].File)
	}
	return event.Invocation{Runner: c.tool.name, Tool: c.tool.title, Args: c.command(args).Args, Dir: c.dir, Env: c.env}, files, err
}

// Rerun implements runner.Runner.
func (Runner) Rerun(of event.Invocation, root string, tests []event.Test) []runner.Command {
	c, direct := parseCall(of.Args, of.Dir)
	if !direct {
		return nil
	}
	c.env, tests = of.Env, slices.Clone(tests)
	for i := range tests {
		if tests[i].File != "" {
			tests[i].File = project.Abs(root, tests[i].File)
		}
	}
	if len(tests) == 0 || slices.ContainsFunc(tests, func(test event.Test) bool { return test.File == "" }) {
		return []runner.Command{c.command(c.args)}
	}
	var commands []runner.Command
	for _, args := range c.tool.rerun(c, tests) {
		commands = append(commands, c.part(args))
	}
	return commands
}
