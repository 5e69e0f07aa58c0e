package gotest_test

import (
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
)

const flakyProject = `-- go.mod --
module example.com/shelf

go 1.24
-- shelf_test.go --
package shelf

import (
	"os"
	"testing"
)

// cold reports whether fewer than so many calls have come before.
func cold(name string, calls int) bool {
	seen, _ := os.ReadFile(name)
	os.WriteFile(name, append(seen, '.'), 0o600)
	return len(seen) < calls
}

func TestSteady(t *testing.T) {}

func TestCaches(t *testing.T) {
	t.Run("fine", func(t *testing.T) {})
	for name, calls := range map[string]int{"quick": 1, "slow": 2} {
		t.Run(name, func(t *testing.T) {
			if cold(name, calls) {
				t.Error("the cache was cold")
			}
		})
	}
}

// MORE
`

func TestRetriesByGotestsum(t *testing.T) {
	casetest.Need(t, "gotestsum", "sh")
	const gotestsum = "gotestsum --rerun-fails --jsonfile all.json --packages . -- -vet=off"
	for name, tc := range map[string]struct {
		more                  string
		passed, failed, flaky int
	}{
		"all end by passing": {"", 4, 0, 2},
		"one never passes":   {`func TestBroken(t *testing.T) { t.Error("no") }`, 4, 1, 2},
		"a parent recovers":  {`func TestUp(t *testing.T) { t.Run("a", func(*testing.T) {}); if cold("up", 1) { t.Fail() } }`, 6, 0, 3},
		// gotestsum is content, although TestLater has never run.
		"an exit hides a test": {`func TestExit(t *testing.T) { if cold("exit", 1) { os.Exit(1) } }
			func TestLater(t *testing.T) { t.Fail() }`, 2, 3, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, flakyProject)
			p.Edit("shelf_test.go", "// MORE", tc.more)
			got := p.Test("sh", "-c", gotestsum)
			counts := got.Summary
			if counts.Passed != tc.passed || counts.Failed != tc.failed || counts.Flaky != tc.flaky ||
				len(got.Failures) != tc.failed || len(got.Flaky) != tc.flaky || (got.Result == report.Passed) != (tc.failed == 0) {
				t.Errorf("got %+v", got)
			}
			if saved := p.Read("all.json"); saved.Summary.Failed != tc.failed+tc.flaky || saved.Summary.Flaky != 0 {
				t.Errorf("saved: %+v", saved)
			}
		})
	}
}

func TestOnlyARetryClearsAFailure(t *testing.T) {
	casetest.Need(t, "gotestsum", "sh")
	for _, script := range []string{
		"gotestsum --rerun-fails --packages . && exit 3",
		"go test -json . ; go test -json . ; go test -json .",
		"go test -json -run /quick . ; MODE=other go test -json '-test.run=^TestCaches$/^quick$' .",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			if got := casetest.New(t, flakyProject).Test("sh", "-c", script); got.Result != report.Failed {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestLaterWholeRunInAStreamIsNoRetry(t *testing.T) {
	casetest.Need(t, "sh")
	t.Parallel()
	for _, flags := range []string{"", "-run TestCaches", "-run TestCaches/quick"} {
		p := casetest.New(t, flakyProject)
		p.Test("sh", "-c", "for run in 1 2 3; do go test -json -vet=off "+flags+" .; done >all.json")
		if got := p.Read("all.json"); got.Result != report.Failed || got.Summary.Flaky != 0 {
			t.Errorf("%q: got %+v", flags, got)
		}
	}
}
