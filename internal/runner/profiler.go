package runner

import (
	"fixloop/internal/event"
)

// Profiling is a failed run whose tests are to be measured.
type Profiling struct {
	Site
	Of event.Invocation
	// Scratch is the only folder that may be written to.
	Scratch string
	// Failed is in the order of the report. One with no Name stands for its suite.
	Failed []Ran
	// Passed may be in any order.
	Passed []Ran
}

// Ran is a test of that run.
type Ran struct {
	event.Test
	Seconds float64
	// Kind is that of the test's first problem.
	Kind event.Kind
}

// Profile is what one test ran. Only its Coverage's File and Hit are set.
type Profile struct {
	Test     event.Test
	Failed   bool
	Coverage []event.Coverage
	// Cases are the parts of a failing test that pass or fail apart, such as the rows of its table.
	Cases []Profile
}
