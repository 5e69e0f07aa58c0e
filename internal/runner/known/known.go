// Package known lists the runners that fixloop supports.
package known

import (
	"slices"

	"fixloop/internal/runner"
	"fixloop/internal/runner/cargo"
	"fixloop/internal/runner/exunit"
	"fixloop/internal/runner/gotest"
	"fixloop/internal/runner/junit"
	"fixloop/internal/runner/node"
	"fixloop/internal/runner/php"
	"fixloop/internal/runner/pytest"
)

// Runners returns every runner. Where a folder holds several kinds of project,
// the earlier one is chosen.
func Runners() []runner.Runner {
	return []runner.Runner{
		gotest.Runner{},
		cargo.Runner{},
		exunit.Runner{},
		php.Runner{},
		junit.Runner{},
		pytest.Runner{},
		node.Runner{},
	}
}

// JUnit returns the runner that takes any command's results from the given files.
func JUnit(globs []string) runner.Runner { return junit.Runner{Globs: globs} }

// Names lists the names of all runners.
func Names() []string {
	var names []string
	for _, r := range Runners() {
		names = append(names, r.Names()...)
	}
	return names
}

// Named finds the runner that covers a name.
func Named(name string) (runner.Runner, bool) {
	for _, r := range Runners() {
		if slices.Contains(r.Names(), name) {
			return r, true
		}
	}
	return nil, false
}

// Claiming finds the runner with the strongest claim on a command line.
func Claiming(args []string) (claimant runner.Runner, claim runner.Claim) {
	for _, r := range Runners() {
		if its := r.Claims(args); its > claim {
			claimant, claim = r, its
		}
	}
	return claimant, claim
}
