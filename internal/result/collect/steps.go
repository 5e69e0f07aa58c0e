package collect

import (
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/event"
	"fixloop/internal/result/diagnostic"
)

const (
	lastLines    = 4
	lastLineSize = 200
)

// Steps is what a script does besides running tests.
type Steps struct {
	Origin *event.Origin
	// Diagnose returns the errors that its last step printed.
	Diagnose func() diagnostic.Findings
}

// blameStep makes failures of the errors with which a compiler or a linter failed a script, if there are any.
func (c *Collector) blameStep(exit Exit) bool {
	if exit.Steps == nil || exit.Code <= 0 || exit.Code == notFound {
		return false
	}
	found := exit.Steps.Diagnose()
	if len(found.Errors) == 0 {
		return false
	}
	script := &run{invocation: event.Invocation{Dir: exit.Steps.Origin.Dir, Opaque: true, Origin: exit.Steps.Origin}}
	for _, problem := range found.Errors {
		c.addCause(&event.Event{Type: event.Failure, Check: true, Problems: []event.Problem{problem}}, script)
	}
	c.outcome.Bailed = true // later steps may hold tests
	c.outcome.Notes = addOnce(c.outcome.Notes, stepNote(exit, c.executed(), found.Rest))
	return true
}

// stepNote gives the script's last words too, since they may tell of errors that have no line.
func stepNote(exit Exit, afterTests bool, rest []string) string {
	note := "a step of the script failed (" + exit.Status + ") before any test ran"
	if afterTests {
		note = "a step of the script failed (" + exit.Status + ") after tests had passed"
	}
	if len(rest) == 0 {
		return note
	}
	last := strings.Join(rest[max(0, len(rest)-lastLines):], "\n  | ")
	return note + "; its output ends:\n  | " + clip.EachLine(last, lastLineSize)
}
