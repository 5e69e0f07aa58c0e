package collect

import (
	"slices"
	"strings"

	"fixloop/internal/clip"
	"fixloop/internal/event"
)

// These bound the memory that an endless stream of failures can take. The docs state them.
const (
	mostFailures = 100_000
	mostNotes    = 100
	// After this much text, failures keep only what a one-line account needs.
	textAllowance = 32 << 20
	shortField    = 300

	tooManyFailures = "only the first 100,000 failures are listed; the counts include the rest"
)

type limits struct{ textKept int }

func (l *limits) admits(listed int) bool { return listed < mostFailures }

// bound returns e, shortened if the allowance is spent.
func (l *limits) bound(e event.Event) event.Event {
	if l.textKept <= textAllowance {
		l.textKept += len(e.Output)
		for _, problem := range e.Problems {
			l.textKept += len(problem.Message) + 64*len(problem.Trace)
			if sides := problem.Comparison; sides != nil {
				l.textKept += len(sides.Expected) + len(sides.Actual) + len(sides.Diff)
			}
		}
		return e
	}
	// Cloning lets go of the long string that a short one may be a part of.
	e.Output = strings.Clone(clip.Tail(e.Output, shortField))
	if len(e.Problems) > 0 {
		first := e.Problems[0]
		e.Problems = []event.Problem{{
			Kind: first.Kind, Type: strings.Clone(first.Type), File: strings.Clone(first.File), Line: first.Line,
			Message: strings.Clone(clip.Ends(first.Message, shortField)),
			Trace:   slices.Clone(first.Trace[:min(len(first.Trace), 8)]),
		}}
	}
	return e
}
