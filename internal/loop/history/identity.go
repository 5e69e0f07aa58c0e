package history

import (
	"slices"

	"fixloop/internal/event"
	"fixloop/internal/report"
)

// Is reports whether this is the entry of a test. Its stored name cannot tell, if a secret is hidden in that.
func (e *Entry) Is(test event.Test) bool { return e.Key == testKey(test.Identity()) }

// FailedOtherwise reports whether a test is on record with a failure unlike this one.
func (b *Branch) FailedOtherwise(test event.Test, failure *report.Failure) bool {
	key := testKey(test.Identity())
	return slices.ContainsFunc(b.Entries, func(e *Entry) bool { return e.Key == key && e.Symptom != symptomOf(failure) })
}
