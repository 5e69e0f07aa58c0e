// Package php is not implemented yet: it detects nothing and claims nothing.
package php

import (
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// Runner holds this runner's place in the list.
type Runner struct{ runner.Runner }

// Names implements runner.Runner.
func (Runner) Names() []string { return nil }

// Marks implements runner.Runner.
func (Runner) Marks(string) runner.Mark { return runner.Unmarked }

// Claims implements runner.Runner.
func (Runner) Claims([]string) runner.Claim { return runner.Unclaimed }

// Rerun implements runner.Runner.
func (Runner) Rerun(event.Invocation, string, []event.Test) []runner.Command { return nil }

// Attach implements runner.Runner.
func (Runner) Attach(runner.Launch) (runner.Session, error) { return runner.Session{}, nil }
