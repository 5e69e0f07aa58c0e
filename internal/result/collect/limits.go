package collect

import (
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/shelf"
	"fixloop/internal/event"
	"fixloop/internal/report"
)

// These bound the memory that an endless stream of failures can take. The docs state them.
const (
	mostFailures = 100_000
	mostShelved  = 1_000_000
	mostNotes    = 100

	// Failures are kept whole up to wholeAllowance of text in all. Later ones keep
	// what a report shows of them, and past briefAllowance what one line needs.
	wholeAllowance = 8 << 20
	briefAllowance = 16 << 20
	shownField     = 1500
	briefField     = 300
)

type limits struct{ mostListed, textKept int }

func (l *limits) admits(listed int) bool { return listed < l.mostListed }

func (l *limits) note() string {
	return fmt.Sprintf("only the first %d failures are listed; the counts include the rest", l.mostListed)
}

// Shelve keeps a flood of failures out of memory, and so lists more of them. It must come before the first event.
func (c *Collector) Shelve() {
	c.failures = shelf.New[Failure](report.Few)
	c.limits.mostListed = mostShelved
}

// bound returns e, shortened as far as the allowances ask.
func (l *limits) bound(e event.Event) event.Event {
	if l.textKept > briefAllowance {
		e.Steps = nil
		e.Output = shorten(e.Output, briefField)
		e.Problems = shortenAll(e.Problems[:min(len(e.Problems), 1)], briefField)
	} else if l.textKept > wholeAllowance {
		e.Output = shorten(e.Output, shownField)
		e.Problems = shortenAll(e.Problems, shownField)
	}
	l.textKept += len(e.Output) + sizeOf(e.Problems)
	return e
}

func sizeOf(problems []event.Problem) (size int) {
	const frameSize = 64
	for _, problem := range problems {
		size += len(problem.Message) + frameSize*len(problem.Trace) + sizeOf(problem.Causes)
		for _, held := range problem.Values {
			size += frameSize + len(held.Text)
		}
		if sides := problem.Comparison; sides != nil {
			size += len(sides.Expected) + len(sides.Actual) + len(sides.Diff)
		}
	}
	return size
}

// shorten clones, to let go of the long string that a short one may be a part of.
func shorten(text string, size int) string { return strings.Clone(clip.Ends(text, size)) }

func shortenAll(problems []event.Problem, size int) []event.Problem {
	problems = slices.Clone(problems)
	for i := range problems {
		p := &problems[i]
		p.Type, p.File = strings.Clone(p.Type), strings.Clone(p.File)
		p.Message = shorten(p.Message, size)
		p.Causes = shortenAll(p.Causes, size)
		p.Values = slices.Clone(p.Values[:min(len(p.Values), size/event.ValueSize)])
		p.Trace = slices.Clone(p.Trace[:min(len(p.Trace), size/10)])
		for j, frame := range p.Trace {
			p.Trace[j].File, p.Trace[j].Call = strings.Clone(frame.File), strings.Clone(frame.Call)
		}
		if p.Comparison != nil {
			sides := *p.Comparison
			expected, actual := clip.Pair(sides.Expected, sides.Actual, size)
			sides.Expected, sides.Actual = strings.Clone(expected), strings.Clone(actual)
			sides.Diff = shorten(sides.Diff, size)
			p.Comparison = &sides
		}
	}
	return problems
}
