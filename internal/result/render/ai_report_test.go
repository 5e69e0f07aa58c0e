package render_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/result/render"
	"fixloop/internal/result/view"
)

func writeAI(t *testing.T, format render.Format, r *report.Report, tests []report.Test) string {
	t.Helper()
	var out strings.Builder
	through := view.Defaults()
	through.SummaryOnly = true // which must hide nothing from this format's readers
	if err := format.View(&out, r, through, render.Options{Tests: tests}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAIReportHasEveryTestThatDidNotSucceed(t *testing.T) {
	const class = `Tests\Functional\LoginCest`
	at := func(line int) report.Place { return report.Place{File: "tests/Functional/LoginCest.php", Line: line} }
	tests := []report.Test{
		{Suite: class, Test: "showsForm", Place: at(5), Status: "passed"},
		{Suite: class, Test: "signsIn", Place: at(10), Status: "failed", Seconds: 0.25, Tags: map[string]string{"suite": "Functional"}},
		{Suite: class, Test: "signsOut", Place: at(20), Status: "skipped", Label: "incomplete", Reason: "undecided"},
		{Suite: class, Test: "idles", Place: at(30), Status: "passed", Label: "useless"},
		{Test: "has no file", Status: "skipped"},
	}
	r := &report.Report{
		Result:  report.Failed,
		Run:     report.Run{Root: "/shop", Started: time.Date(2026, 2, 19, 12, 0, 0, 0, time.UTC), Seconds: 1.5},
		Summary: report.Summary{Tests: 5, Passed: 2, Failed: 1, Skipped: 2, Errors: 1, Incomplete: 1, Useless: 1, Assertions: 7},
		Failures: []report.Failure{{
			Kind: report.Assertion, Suite: class, Test: "signsIn", Rerun: "codecept run",
			Problem: report.Problem{
				Place: at(12), Type: "ExpectationFailedException", Message: "not identical", Expected: "'<a>'", Actual: "'b'",
				Trace:  []report.Frame{{Place: at(12), Call: "LoginCest->signsIn"}},
				Causes: []report.Cause{{Message: "locked"}},
			},
			Errors:    []report.Problem{{Place: at(13), Message: "no button"}},
			Steps:     []report.Step{{Step: "I click \"Go\"", Place: at(11)}, {Step: "I see \"Hi\"", Place: at(12), Failed: true}},
			Artifacts: map[string]string{"html": "tests/_output/fail.html"},
		}, {
			Kind: report.Build, Problem: report.Problem{Place: report.Place{File: "src/Site.php", Line: 3}, Message: "syntax error"},
		}},
	}
	casetest.Golden(t, "testdata/ai-report.json", writeAI(t, named(t, "ai-report"), r, tests))
	casetest.Golden(t, "testdata/ai-report.txt", writeAI(t, named(t, "ai-report-text"), r, tests))
}

func TestAIReportIsSuccessfulOnlyForACleanPass(t *testing.T) {
	for name, c := range map[string]struct {
		report     *report.Report
		successful bool
		errors     int
	}{
		"a pass":                {&report.Report{Result: report.Passed}, true, 0},
		"a pass with a warning": {&report.Report{Result: report.Passed, Summary: report.Summary{Warnings: 1}}, false, 0},
		"a refusal":             {report.Refusal(errors.New("no runner")), false, 1},
		"a weakened test":       {&report.Report{Result: report.Failed}, false, 1},
	} {
		var got struct {
			Summary struct {
				Errors     int
				Successful bool `json:"successful_run"`
			}
			Failures []any
		}
		if err := json.Unmarshal([]byte(writeAI(t, named(t, "ai-report"), c.report, nil)), &got); err != nil {
			t.Fatal(err)
		}
		if got.Summary.Successful != c.successful || got.Summary.Errors != c.errors || got.Failures == nil || len(got.Failures) != c.errors {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func named(t *testing.T, name string) render.Format {
	t.Helper()
	format, err := render.Named(name)
	if err != nil {
		t.Fatal(err)
	}
	return format
}
