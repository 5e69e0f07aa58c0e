// Package known lists the runners that fixloop supports.
package known

import (
	"slices"
	"sync"

	"fixloop/internal/base/project"
	"fixloop/internal/runner"
	"fixloop/internal/runner/bun"
	"fixloop/internal/runner/cargo"
	"fixloop/internal/runner/ctest"
	"fixloop/internal/runner/deno"
	"fixloop/internal/runner/exunit"
	"fixloop/internal/runner/gotest"
	"fixloop/internal/runner/junit"
	"fixloop/internal/runner/node"
	"fixloop/internal/runner/php"
	"fixloop/internal/runner/python"
	"fixloop/internal/runner/ruby"
)

// Runners returns every runner. Where a folder holds several kinds of project,
// the earlier one is chosen.
var Runners = sync.OnceValue(func() []runner.Runner {
	return []runner.Runner{
		gotest.New(),
		cargo.New(),
		exunit.New(),
		php.New(),
		junit.New(),
		python.New(),
		bun.New(),
		deno.New(),
		node.New(),
		ruby.New(),
		ctest.New(),
	}
})

// JUnit takes any command's results from the files that it writes.
var JUnit = junit.Attach

// Names lists the names of all runners.
func Names() []string {
	var names []string
	for _, r := range Runners() {
		names = append(names, r.Names...)
	}
	return names
}

// Named finds the runner that covers a name.
func Named(name string) (runner.Runner, bool) {
	for _, r := range Runners() {
		if slices.Contains(r.Names, name) {
			return r, true
		}
	}
	return runner.Runner{}, false
}

// Parse finds the runner that a command belongs to. One that it calls directly wins over one whose script it is.
func Parse(command runner.Command) (owner runner.Runner, call runner.Call, found bool) {
	for _, r := range Runners() {
		its, parsed := r.Parse(command)
		if parsed && its.IsDirect() {
			return r, its, true
		}
		if parsed && !found {
			owner, call, found = r, its, true
		}
	}
	return owner, call, found
}

// IsDirect reports whether a command is a runner itself, and not a script.
func IsDirect(args []string) bool {
	_, call, _ := Parse(runner.Command{Args: args})
	return call.IsDirect()
}

// NearestRoot is the root of the nearest project of any kind, or else dir.
func NearestRoot(dir string) string {
	for folder := range project.Upwards(dir) {
		for _, r := range Runners() {
			if r.Marks(folder) != runner.Unmarked {
				root, _ := runner.FindRoot(r.Marks, folder)
				return root
			}
		}
	}
	return dir
}

// NodeManager returns the program that installs the JavaScript packages of the project in dir.
func NodeManager(dir string) string { return node.Manager(dir) }
