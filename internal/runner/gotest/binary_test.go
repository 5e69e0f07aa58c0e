package gotest_test

import (
	"fmt"
	"strings"
	"testing"

	"fixloop/internal/base/process"
	"fixloop/internal/casetest"
	"fixloop/internal/report"
)

func TestCompiledBinaryInAScript(t *testing.T) {
	casetest.Need(t, "sh", "cat", "tail")
	t.Parallel()
	p := casetest.New(t, `-- go.mod --
module example.com/shelf

go 1.24
-- shelf_test.go --
package shelf

import (
	"os"
	"testing"
	"time"
)

func TestShelf(t *testing.T) {
	pause, _ := time.ParseDuration(os.Getenv("PAUSE"))
	time.Sleep(pause)
	if os.Getenv("BROKEN") != "" {
		t.Fail()
	}
}
`)
	for _, c := range []struct {
		step, says string
		want       report.Result
	}{
		{"go test -vet=off -c && ./shelf.test -test.list .", "", report.Passed},
		{"echo PASS > .env.test && cat .env.test | cat", "", report.Passed},
		{"./shelf.test", "not counted", report.Passed},
		{"./shelf.test | cat", "drops its exit status", report.Error},
		{"BROKEN=1 ./shelf.test | tail -1", "printed FAIL", report.Error},
		{"for t in *.test; do BROKEN=1 ./$t || true; done", "printed FAIL", report.Error},
		{"BROKEN=1 ./shelf.test >log || true", "not in the output", report.Error},
		{`d=$(mktemp -d); go test -vet=off -c -o $d/x; $d/x >log; rm -r $d`, "not in the output", report.Error},
		{"cp shelf.test copy; PAUSE=300ms ./copy -test.v >log; rm copy", "not in the output", report.Error},
	} {
		if strings.Contains(c.step, ">log") && !process.Watches {
			continue
		}
		got := p.Test("sh", "-c", "go test -v -vet=off . && "+c.step)
		said := fmt.Sprint(got.Error, got.Notes)
		if got.Result != c.want || !strings.Contains(said, c.says) || strings.Contains(said, "binary") != (c.says != "") {
			t.Errorf("%s: %+v", c.step, got)
		}
	}
}
