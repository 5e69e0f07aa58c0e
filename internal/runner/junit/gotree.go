package junit

import (
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

// mostGoTests bounds what one suite remembers. Beyond it, parents count as tests.
const mostGoTests = 100_000

// goTree finds the leaves among Go's tests, whose parents are written as cases
// too, before or after their subtests.
type goTree struct {
	// passed holds the tests that may yet turn out to be parents.
	passed map[event.Identity]bool
	// parents says of each known parent whether a subtest failed.
	parents map[event.Identity]bool
}

var goTestName = lazy.Compile(`^(?:Test|Fuzz)\S*$`)

// place makes e a group if it is a parent, and does the same for its own parents.
func (t *goTree) place(e *event.Event, held []*event.Event, emit func(event.Event)) {
	if len(t.passed)+len(t.parents) >= mostGoTests || len(e.Test.Name) > longestName || !goTestName().MatchString(e.Test.Name) {
		return
	}
	if t.passed == nil {
		t.passed = map[event.Identity]bool{}
		t.parents = map[event.Identity]bool{}
	}
	failed := e.Status == event.Failed
	parent := e.Test
	for end := strings.LastIndexByte(parent.Name, '/'); end > 0; end = strings.LastIndexByte(parent.Name, '/') {
		parent.Name = parent.Name[:end]
		id := parent.Identity()
		t.parents[id] = t.parents[id] || failed
		if t.passed[id] {
			delete(t.passed, id)
			emit(event.Event{Type: event.TestEnded, Test: parent, Status: event.Group, Replaces: event.Passed})
		}
		for _, earlier := range held {
			if failed && earlier.Test.Identity() == id {
				groupIfSilent(earlier)
			}
		}
	}
	switch childFailed, isParent := t.parents[e.Test.Identity()]; {
	case e.Status == event.Passed && isParent:
		e.Status = event.Group
	case e.Status == event.Passed:
		t.passed[e.Test.Identity()] = true
	case childFailed:
		groupIfSilent(e)
	}
}

// groupIfSilent keeps the failure of a parent that has something of its own to say.
func groupIfSilent(e *event.Event) {
	if e.Status == event.Failed && len(e.Problems) == 1 && e.Problems[0].Message == noMessage {
		e.Status = event.Group
		e.Problems = nil
	}
}
