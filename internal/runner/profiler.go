package runner

import (
	"context"

	"fixloop/internal/event"
)

// Profiler is a Runner that can only tell what each test runs by running them one at a time.
type Profiler interface {
	// Profile measures failing tests and then the passing ones nearest to them,
	// until it has enough or ctx ends. It writes only under Scratch.
	Profile(ctx context.Context, request Profiling, record func(Profile)) error
}

// Profiling is a failed run whose tests are to be measured.
type Profiling struct {
	Site
	Of      event.Invocation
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
