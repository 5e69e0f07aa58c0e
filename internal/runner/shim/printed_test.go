package shim

import "testing"

func TestOutputThatWasReadLateIsNotTheNextSteps(t *testing.T) {
	scratch := t.TempDir()
	keepPrinted(scratch, "=== RUN\na.go:1:1: error: printed\nPASS\n")
	const next = "a.go:1:1: error: printed\n"
	if got := AfterRunner(scratch, "RUN\na.go:1:1: error: printed\nPASS\n"+next); got != next {
		t.Errorf("got %q", got)
	}
}
