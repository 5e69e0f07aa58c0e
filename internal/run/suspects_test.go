package run_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
)

// ampleTime is a limit that even a loaded machine does not reach.
const ampleTime = 10 * time.Minute

func rankSuspects(p *casetest.Project, limit time.Duration, command ...string) *report.Report {
	return p.Run(run.Request{Target: run.Target{Command: command}, Suspects: limit}).Report
}

func wantFirstSuspect(t *testing.T, got *report.Report, where, why string) {
	t.Helper()
	if got.Result != report.Failed || len(got.Suspects) == 0 || got.Suspects[0].Where() != where || got.Suspects[0].Why != why {
		t.Fatalf("want %s first, as %q; got %s with %+v\nnotes: %q\nerror: %s", where, why, got.Result, got.Suspects, got.Notes, got.Error)
	}
}

func wantSuspectsNote(t *testing.T, got *report.Report, part string) {
	t.Helper()
	if !slices.ContainsFunc(got.Notes, func(note string) bool { return strings.Contains(note, part) }) {
		t.Errorf("no note says %q: %q", part, got.Notes)
	}
}

// In each language, the bug is in bulk, which only the large order runs.
const goPrices = `
-- go.mod --
module shop

go 1.16
-- price/price.go --
package price

func Total(n int) int {
	if n >= 10 {
		return bulk(n)
	}
	return single(n)
}

func single(n int) int {
	return n * 5
}

func bulk(n int) int {
	return n * 3
}
`

func goPricesWith(t *testing.T, tests string) *casetest.Project {
	casetest.Slow(t)
	t.Parallel()
	return casetest.New(t, goPrices+"-- cart/cart_test.go --\npackage cart_test\n\nimport (\n\t\"testing\"\n\n\t\"shop/price\"\n)\n\n"+tests)
}

// named is the reason that TestTotal gives Total.
const named = "has the words of a failure; "

const goPriceTable = `
var flag, os = 0, 0 // the probe's imports must not clash with these

func TestTotal(t *testing.T) {
rows:
	for _, c := range [][2]int{{1, 5}, {10, 40}, {2, 10}} {
		if price.Total(c[0]) == c[1] {
			continue rows
		}
		t.Errorf("wrong for %d", c[0])
	}
}
`

func projectFiles(t *testing.T, p *casetest.Project) map[string]string {
	files := map[string]string{}
	project := os.DirFS(p.Root)
	if err := fs.WalkDir(project, ".", func(name string, _ fs.DirEntry, err error) error {
		if content, _ := fs.ReadFile(project, name); !strings.HasPrefix(name, ".fixloop") {
			files[name] = string(content)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

func TestSuspectsTellTheRowsOfAGoTableApart(t *testing.T) {
	p := goPricesWith(t, goPriceTable)
	before := projectFiles(t, p)
	got := rankSuspects(p, ampleTime)
	// The one test runs all three functions, and only its rows clear single.
	if len(got.Suspects) != 2 || got.Suspects[0].Where() != "price/price.go:5" || got.Suspects[1].Function != "bulk" || got.Notes != nil {
		t.Errorf("got %+v, %q", got.Suspects, got.Notes)
	}
	if again := rankSuspects(p, ampleTime); !reflect.DeepEqual(got.Suspects, again.Suspects) {
		t.Errorf("got %+v, and then %+v", got.Suspects, again.Suspects)
	}
	if after := projectFiles(t, p); !reflect.DeepEqual(before, after) {
		t.Errorf("the project changed: %v", after)
	}
}

func TestSuspectsLeaveWhatTheRunWrote(t *testing.T) {
	p := goPricesWith(t, "")
	p.Write("cart/cart_test.go", `package cart_test

import ("os"; "testing"; "shop/price")

func TestTotal(t *testing.T) {
	file, _ := os.OpenFile("runs.db", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0600)
	file.WriteString("x")
	total := price.Total(10)
	t.Error(total)
}
`)
	wantFirstSuspect(t, rankSuspects(p, ampleTime), "price/price.go:4", named+"run by 1/1 failing and 0/0 passing tests")
	if runs := projectFiles(t, p)["cart/runs.db"]; runs != "x" {
		t.Errorf("the measuring wrote to the project: %q", runs)
	}
}

func TestSuspectsMeasureGoSubtestsWithTheUsersFlags(t *testing.T) {
	p := goPricesWith(t, `
func TestTotal(t *testing.T) {
	for name, c := range map[string][2]int{"one item": {1, 5}, "ten (10)": {10, 40}} {
		c := c
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if price.Total(c[0]) != c[1] && testing.Short() && built && stamp == "a b" && *mode == "x" {
				t.Fail()
			}
		})
	}
}

func TestLeftOut(t *testing.T) { price.Total(10) }
`)
	p.Write("cart/tag_test.go", "//go:build extra\n\npackage cart_test\n\nimport \"flag\"\n\nconst built = true\n\nvar stamp, mode = \"\", flag.String(\"mode\", \"\", \"\")\n")
	got := rankSuspects(p, ampleTime, "go", "test", "-short", "-tags", "extra", "-ldflags", "-X 'shop/cart_test.stamp=a b'", "-run", "Total", "./cart", "-args", "-mode", "x")
	wantFirstSuspect(t, got, "price/price.go:5", named+"run by 1/1 failing and 0/1 passing tests")
}

func TestSuspectsMeasureGoTestsThatDie(t *testing.T) {
	for name, body := range map[string]string{"panic": "return []int{}[n]", "hang": "return <-make(chan int)"} {
		t.Run(name, func(t *testing.T) {
			p := goPricesWith(t, goPriceTable+"func TestNeverReached(t *testing.T) { price.Total(1) }\n")
			p.Edit("price/price.go", "return n * 3", body)
			got := rankSuspects(p, ampleTime, "go", "test", "-timeout=2s", "./cart")
			wantFirstSuspect(t, got, "price/price.go:15", "innermost on a failure's stack; run by 1/1 failing and 0/1 passing tests")
		})
	}
}

func TestSuspectsMeasureWholeGoTestsWhereTheProbeDoesNotBuild(t *testing.T) {
	p := goPricesWith(t, goPriceTable+"var fixloopState int\n\nfunc TestOne(t *testing.T) { price.Total(1) }\n")
	wantFirstSuspect(t, rankSuspects(p, ampleTime), "price/price.go:5", named+"run by 1/1 failing and 0/1 passing tests")
}

func TestSuspectsFollowChanges(t *testing.T) {
	casetest.Need(t, "git")
	p := goPricesWith(t, goPriceTable)
	git := func(args ...string) {
		cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}, args...)...)
		cmd.Dir = p.Root
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s", output)
		}
	}
	p.Edit("price/price.go", "n * 3", "n * 4")
	git("init")
	git("add", ".")
	git("commit", "-m", "green")
	p.Edit("price/price.go", "n * 4", "n * 3")
	got := rankSuspects(p, time.Nanosecond)
	wantFirstSuspect(t, got, "price/price.go:15", "changed since git's HEAD")
	wantSuspectsNote(t, got, "stacks and changes alone: the limit of 1ns")

	p.Edit("price/price.go", "n * 3", "n * 4")
	if got := rankSuspects(p, ampleTime); got.Result != report.Passed || got.Suspects != nil {
		t.Fatalf("%+v", got)
	}
	p.Edit("price/price.go", "n * 4", "n * 3")
	git("commit", "-am", "red")
	wantFirstSuspect(t, rankSuspects(p, ampleTime), "price/price.go:15", "changed since the last green run; run by 1/1 failing and 0/0 passing tests")
}

func TestSuspectsFollowModifiedFilesWithoutGit(t *testing.T) {
	p := goPricesWith(t, "func TestRate(t *testing.T) {\n\tif price.Rate != 2 {\n\t\tt.Fail()\n\t}\n}\n")
	p.Write("price/rate.go", "package price\n\nconst Rate = 2\n")
	if got := p.Test(); got.Result != report.Passed {
		t.Fatalf("%+v", got)
	}
	p.Edit("price/rate.go", "2", "3")
	wantFirstSuspect(t, rankSuspects(p, time.Nanosecond), "price/rate.go:3", "changed since the last green run")
}

func TestSuspectsOfABuildFailureRunNothing(t *testing.T) {
	p := goPricesWith(t, goPriceTable)
	p.Edit("price/price.go", "n * 3", "m * 3")
	got := rankSuspects(p, ampleTime)
	wantFirstSuspect(t, got, "price/price.go:15", "innermost on a failure's stack")
	wantSuspectsNote(t, got, "does not build")
}

func TestSuspectsOfPytest(t *testing.T) {
	casetest.Need(t, "python3", "pytest")
	t.Parallel()
	p := casetest.New(t, `
-- pytest.ini --
[pytest]
addopts = --junitxml=build/out.xml
-- price.py --
def total(n):
    return (bulk if n >= 10 else single)(n)

def single(n):
    return n * 5

def bulk(n):
    return n * 3
-- test_price.py --
import pytest
from price import total

@pytest.mark.parametrize("n, want", [(1, 5), (10, 40), (2, 10)])
def test_cost(n, want):
    assert total(n) == want
`)
	wantFirstSuspect(t, rankSuspects(p, ampleTime, "pytest"), "price.py:8", "run by 1/1 failing and 0/2 passing tests")
	outside := filepath.Join(t.TempDir(), "results")
	rankSuspects(p, ampleTime, "pytest", "--junitxml="+outside)
	for _, path := range []string{filepath.Join(p.Root, "build/out.xml"), outside} {
		if content, _ := os.ReadFile(path); !strings.Contains(string(content), `failures="1" skipped="0" tests="3"`) {
			t.Errorf("%s does not hold the whole run: %s", path, content)
		}
	}
}

func TestSuspectsIncludeATableThatIsRead(t *testing.T) {
	casetest.Need(t, "python3", "pytest")
	t.Parallel()
	p := casetest.New(t, `
-- pytest.ini --
-- price.py --
RATES = {
    "book": 5,
}

def rate(kind):
    return RATES.get(kind, 20)
-- test_price.py --
from price import rate

def test_food():
    assert rate("food") == 0
`)
	got := rankSuspects(p, ampleTime, "pytest").Suspects
	isTable := func(s report.Suspect) bool { return strings.HasPrefix(s.Why, "RATES is read at price.py:6") }
	if len(got) != 2 || !slices.ContainsFunc(got, isTable) {
		t.Errorf("got %+v", got)
	}
}

func TestSuspectsRepeatATestWithItsScriptsSecrets(t *testing.T) {
	p := goPricesWith(t, goPriceTable)
	got := rankSuspects(p, ampleTime, "sh", "-c", "API_TOKEN=made-up-42 go test ./cart")
	wantFirstSuspect(t, got, "price/price.go:5", named+"run by 1/1 failing and 0/0 passing tests")
}

func TestSuspectsOfJestAndVitest(t *testing.T) {
	for _, c := range []struct{ command, export, head string }{
		{"jest", "module.exports = { total };", "const { total } = require('./price');"},
		{"vitest run", "export { total };", "import { test, expect } from 'vitest';\nimport { total } from './price';"},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, `
-- package.json --
{}
-- price.js --
function total(n) {
  return (n >= 10 ? bulk : single)(n);
}
function single(n) {
  return n * 5;
}
function bulk(n) {
  return n * 3;
}
`+c.export+`
-- price.test.js --
`+c.head+`
test('one', () => expect(total(1)).toBe(5));
test('ten', () => expect(total(10)).toBe(40));
`)
			p.LinkNodeModules("js")
			wantFirstSuspect(t, rankSuspects(p, ampleTime, strings.Fields(c.command)...), "price.js:8", "run by 1/1 failing and 0/1 passing tests")
		})
	}
}
