package run

import (
	"fmt"
	"sync/atomic"
	"time"

	"fixloop/internal/event"
)

// Tally counts a run's tests for a progress message. Any goroutine may use it.
type Tally struct {
	Started        time.Time
	passed, failed atomic.Int64
}

// Count suits Options.OnTest.
func (t *Tally) Count(status event.Status) {
	switch status {
	case event.Passed:
		t.passed.Add(1)
	case event.Failed:
		t.failed.Add(1)
	default:
	}
}

func (t *Tally) String() string {
	return fmt.Sprintf("%d passed and %d failed after %s", t.passed.Load(), t.failed.Load(), time.Since(t.Started).Truncate(time.Second))
}
