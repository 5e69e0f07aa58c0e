package gotest_test

import (
	"fmt"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
)

// withTestMain is a package that is heard, beside one with the given TestMain and test.
const withTestMain = twoPasses + `-- helper/helper.go --
package helper

import (
	"flag"
	"os"
	"testing"
)

func Silence() { os.Stdout, _ = os.Open(os.DevNull) }

func Short() bool {
	flag.Parse()
	return testing.Short()
}
-- stock/stock_test.go --
package stock

import (
	"os"
	"testing"

	"example.com/shop/helper"
)

var hidden = helper.Silence

func TestMain(m *testing.M) { %s; os.Exit(m.Run()) }

func TestCount(t *testing.T) { %s }
`

func TestPackageThatSaysNothingOfItsTests(t *testing.T) {
	casetest.Slow(t)
	for name, tc := range map[string]struct {
		main, test, flag string
		want             report.Result
		says             string
	}{
		"silenced":             {"os.Stdout = nil", "", "-short", report.Error, "stock/stock_test.go:12 takes os.Stdout away"},
		"silenced by a helper": {"if helper.Short() { helper.Silence() }", "", "-short", report.Error, "helper/helper.go:9"},
		"silenced unseen":      {"hidden()", "", "-short", report.Error, "calls m.Run"},
		"silenced and failing": {"os.Stdout = nil", "t.Fail()", "-short", report.Failed, "none of its tests was heard"},
		"silenced, not chosen": {"os.Stdout = nil", "", "-run=Table", report.Passed, ""},
		"skipped on purpose":   {"if helper.Short() { return }", "helper.Silence()", "-short", report.Passed, "without calling m.Run"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := casetest.New(t, fmt.Sprintf(withTestMain, tc.main, tc.test)).Test("go", "test", "./...", tc.flag)
			said := fmt.Sprint(got.Error, got.Notes, got.Failures)
			if got.Result != tc.want || got.Summary.Passed != 2 || got.Summary.NotRun != 0 || !strings.Contains(said, tc.says) {
				t.Errorf("got %s with %+v: %s", got.Result, got.Summary, said)
			}
		})
	}
}

func TestGoWithoutFullPathNamesTheVersion(t *testing.T) {
	p := casetest.New(t, `-- results.json --
{"Action":"output","Package":"shop","Output":"flag provided but not defined: -fullpath\n"}
{"Action":"fail","Package":"shop"}
`)
	if got := p.Read("results.json").Error; !strings.Contains(got, "Go 1.21") {
		t.Errorf("got %q", got)
	}
}
