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

// New returns the adapter of all the JavaScript runners.
func New() runner.Runner {
	r := runner.Runner{Marks: marks, Detect: detect, Parse: parse, Listen: attach}
	for _, t := range tools() {
		r.Names = append(r.Names, t.name)
	}
	return r
}

// parse recognises a runner's own command, and takes any other of node or a package manager for a script.
func parse(command runner.Command) (runner.Call, bool) {
	parsed := runner.Call{
		Dir:    command.Dir,
		Narrow: func(at runner.Site, to runner.Selection) (runner.Command, error) { return narrow(command, at, to) },
		List: func(ctx context.Context, at runner.Site) (runner.Command, []event.Test, error) {
			return list(ctx, command, at)
		},
	}
	c, isCall := parseCall(command.Args, command.Dir)
	if isCall {
		c.env = command.Env
		parsed.Rerun = c.rerun
	}
	// A loader of env files may replace NODE_OPTIONS, as a script may.
	if isCall && !slices.ContainsFunc(c.launcher, isEnvLoader) {
		parsed.Attach = attach
		return parsed, true
	}
	parsed.OnlyTests = func() bool {
		steps := stepsOf(command, nil)
		return len(steps) == 1 && steps[0].isRunner()
	}
	return parsed, isCall || len(command.Args) > 0 && runsScripts(runner.Program(command.Args[0]))
}

func runsScripts(program string) bool { return isManager(program) || program == "node" }

// narrow keeps those steps of a script that come before a runner, since
// they may build what is to be tested. A name narrows every runner.
func narrow(command runner.Command, at runner.Site, to runner.Selection) (runner.Command, error) {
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
		if !s.isRunner() {
			waiting = append(waiting, s.text)
			continue
		}
		alone := s.alone(at.Environ)
		var args []string
		if err = s.call.tool.owns(to.Places); err == nil {
			args, err = s.call.tool.narrow(alone, to)
		}
		if len(steps) > 1 && len(to.Places) == 0 {
			args = slices.Concat(args, s.call.tool.allowEmpty) // another step may have the test
		}
		if text := (scripts{environ: at.Environ}).source(s.call.part(args)); err == nil && !slices.Contains(kept, text) {
			kept = append(append(kept, waiting...), text)
			waiting = nil
			runners = append(runners, alone.part(args))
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
		return command, needsOwnCommand(command, "starts several runners that may share these paths")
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

func needsOwnCommand(command runner.Command, why string) error {
	return fmt.Errorf("`%s` %s: give one runner's own command after --", command.Shell(command.Dir), why)
}

func list(ctx context.Context, command runner.Command, at runner.Site) (runner.Command, []event.Test, error) {
	steps := stepsOf(command, at.Environ)
	if len(steps) != 1 || !steps[0].isRunner() {
		return command, nil, needsOwnCommand(command, "cannot be split into shards")
	}
	c := steps[0].alone(at.Environ)
	args, files, err := c.tool.list(ctx, c, at)
	for i := range files {
		files[i].Suite = project.PathArg(at.Root, files[i].File)
	}
	return c.command(args), files, err
}

func (c call) rerun(root string, tests []event.Test) []runner.Command {
	tests = slices.Clone(tests)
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
