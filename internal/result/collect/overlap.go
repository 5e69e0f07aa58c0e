package collect

import "fixloop/internal/event"

// overlap finds the passes and skips that another selection of tests has already counted.
type overlap struct {
	selection string
	countedIn map[result]string
}

type result struct {
	test   event.Identity
	status event.Status
}

// Select names the selection of tests that the next command belongs to. A test that passes in
// several selections counts once. That costs memory for each test.
func (c *Collector) Select(selection string) {
	c.overlap.selection = selection
	if c.overlap.countedIn == nil {
		c.overlap.countedIn = map[result]string{}
	}
}

func (o *overlap) repeats(e *event.Event) bool {
	delete(o.countedIn, result{e.Test.Identity(), e.Replaces})
	if o.countedIn == nil || e.Status != event.Passed && e.Status != event.Skipped {
		return false
	}
	key := result{e.Test.Identity(), e.Status}
	first, isCounted := o.countedIn[key]
	if !isCounted {
		o.countedIn[key] = o.selection
	}
	return isCounted && first != o.selection
}
