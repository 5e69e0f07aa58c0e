package node

import (
	"context"

	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// tool is what differs between the JavaScript runners. Its probe is probes/<name>.cjs.
type tool struct {
	name string
	// title is what people call the runner, where that is not its name.
	title string
	// programs are the names of its commands, the usual one first.
	programs []string
	// packages and configs, which are patterns for file names, show that a project uses it.
	packages, configs []string
	// sharedConfigs may hold its settings too, but do not show that it is used.
	sharedConfigs []string
	// start is the arguments that run all of a project's tests.
	start []string
	// allowEmpty is the flags that keep it from failing when a name matches none of its tests.
	allowEmpty []string

	// runsTests says whether the arguments after the program run tests, unlike --help.
	runsTests func(args []string) bool
	// narrow returns the call's arguments limited to a selection.
	narrow func(c call, to runner.Selection) ([]string, error)
	// rerun returns the arguments of each command that it takes to run the tests,
	// of which there is at least one. Their files are absolute.
	rerun func(c call, tests []event.Test) [][]string
	// listen returns what interprets the records of one run.
	listen func(r *run) listener
	// list returns the test files that the call would run, each as a Test with an
	// absolute File, and the call's arguments for running some of them.
	list func(ctx context.Context, c call, at runner.Site) (args []string, files []event.Test, err error)
}

// listener interprets the records of one run. Its methods are never called at the same time.
type listener interface {
	// handle gets every record but "launched", "exited" and "secret", from all of the run's
	// processes. It passes to run.emit those that are events already.
	handle(record)
	// finish is called once the command has ended, before the run's own end is emitted.
	finish(runner.Ending)
}

// tools lists the runners. Where a project has several and its test script
// names none, the earlier one is chosen.
func tools() []*tool {
	return []*tool{vitest(), jest(), mocha(), playwright(), codeceptjs(), nodeTest()}
}

// call is a command line of one runner, split after the program's name.
type call struct {
	tool *tool
	// launcher is the words that start the program, such as "npx jest".
	launcher []string
	args     []string
	// dir is the absolute folder in which the runner works.
	dir string
	// env holds the NAME=value pairs that the call adds to the environment.
	env []string
}
