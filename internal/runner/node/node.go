// Package node adapts the JavaScript runners: Jest, Vitest, Mocha, node:test,
// Playwright Test and CodeceptJS. One preload, given in NODE_OPTIONS, recognises
// the runner and loads its probe from the probes folder.
package node

import (
	"fmt"
	"slices"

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

// Marks implements runner.Runner.
func (Runner) Marks(dir string) runner.Mark {
	if runner.Holds(dir, "package.json") {
		return runner.Project
	}
	return runner.Unmarked
}

// Detect implements runner.Runner.
func (Runner) Detect(runner.Site) []runner.Choice { return nil }

// Claims implements runner.Runner.
func (Runner) Claims(args []string) runner.Claim {
	if _, direct := parseCall(args, ""); direct {
		return runner.Direct
	}
	if len(args) > 0 && slices.Contains([]string{"npm", "npx", "pnpm", "yarn", "node"}, runner.Program(args[0])) {
		return runner.Script
	}
	return runner.Unclaimed
}

// Narrow implements runner.Runner.
func (Runner) Narrow(command runner.Command, _ runner.Site, to runner.Selection) (runner.Command, error) {
	c, direct := parseCall(command.Args, command.Dir)
	if !direct {
		return command, fmt.Errorf("paths and --name cannot narrow `%s`: give the runner's own command after --", command.Shell(command.Dir))
	}
	args, err := c.tool.narrow(c, to)
	return c.command(args, command.Env), err
}

// Rerun implements runner.Runner.
func (Runner) Rerun(of event.Invocation, root string, tests []event.Test) []runner.Command {
	c, direct := parseCall(of.Args, of.Dir)
	if !direct {
		return nil
	}
	tests = slices.Clone(tests)
	for i := range tests {
		if tests[i].File != "" {
			tests[i].File = runner.Abs(root, tests[i].File)
		}
	}
	if len(tests) == 0 || slices.ContainsFunc(tests, func(test event.Test) bool { return test.File == "" }) {
		return []runner.Command{c.command(c.args, of.Env)}
	}
	var commands []runner.Command
	for _, args := range c.tool.rerun(c, tests) {
		commands = append(commands, c.command(args, of.Env))
	}
	return commands
}
