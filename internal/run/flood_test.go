package run_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/result/render"
	"fixloop/internal/result/view"
	"fixloop/internal/run"
)

func TestAFloodOfFailuresIsListedWhole(t *testing.T) {
	const failed = 3200
	var xml strings.Builder
	add := func(name, inside string) {
		fmt.Fprintf(&xml, `<testcase classname="shop.Cart" name="%s">%s</testcase>`, name, inside)
	}
	xml.WriteString(`<testsuite name="shop.Cart" timestamp="2026-01-02T03:04:05">`)
	add("z()", `<failure message="the other cause"/>`)
	for i := failed - 1; i >= 0; i-- {
		add(fmt.Sprintf("t%04d()", i), fmt.Sprintf(`<failure message="row %d is wrong"/>`, i))
	}
	add("t1000()", "") // a retry, which takes back a failure that has left the memory
	p := casetest.New(t, "")
	p.Write("results.xml", xml.String()+"</testsuite>")
	read := p.Read("results.xml")
	loaded, err := run.Last(p.Root, false)
	if err != nil {
		t.Fatal(err)
	}
	rendered := func(name string, r *report.Report, budget int) string {
		var out strings.Builder
		format, _ := render.Named(name)
		if err := format.View(&out, r, view.Defaults(), render.Options{Budget: budget}); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}

	var got report.Report
	text := rendered("json", read, 0)
	if json.Unmarshal([]byte(text), &got) != nil || text != rendered("json", loaded.Report, 0) {
		t.Fatal("the stored report differs from the one that was read")
	}
	byName := func(a, b report.Failure) int { return strings.Compare(a.Test, b.Test) }
	if len(got.Failures) != failed || len(got.Flaky) != 1 || !slices.IsSortedFunc(got.Failures, byName) {
		t.Fatalf("got %d failures and %d flaky, or they are not sorted", len(got.Failures), len(got.Flaky))
	}
	one, err := run.Find(p.Root, got.Failures[0].ID, view.Defaults())
	if err != nil || one.Report.Failures[0].Message != "row 0 is wrong" {
		t.Errorf("the last failure to be read is %+v (%v)", one.Report, err)
	}
	for format, counted := range map[string]string{
		"text": "3193 more with this cause", "github": "3190 more", "markdown": "3200 failures", "junit": `failures="3200"`,
	} {
		text := rendered(format, read, render.DefaultBudget)
		if !strings.Contains(text, counted) || !strings.Contains(text, "the other cause") {
			t.Errorf("%s lacks %q or the other cause:\n%.2000s", format, counted, text)
		}
	}
	if blocks := strings.Count(rendered("text", read, 0), "\n["); blocks != failed {
		t.Errorf("with no budget, %d failures are shown", blocks)
	}
}
