package render

import (
	"cmp"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fixloop/internal/report"
)

// aiReport is the document of the Codeception AI reporter, whose schema allows no further field and no null list.
// It lists every test that did not succeed, skipped ones too, and counts failures by what it lists.
type aiReport struct {
	Run struct {
		GeneratedAt string  `json:"generated_at"`
		Seconds     float64 `json:"duration_seconds"`
		ProjectRoot string  `json:"project_root"`
		OutputDir   string  `json:"output_dir"`
	} `json:"run"`
	Summary  aiSummary   `json:"summary"`
	Failures []aiFailure `json:"failures"`
}

type aiSummary struct {
	Tests         int  `json:"tests"`
	Successful    int  `json:"successful"`
	Failures      int  `json:"failures"`
	Errors        int  `json:"errors"`
	Warnings      int  `json:"warnings"`
	Skipped       int  `json:"skipped"`
	Incomplete    int  `json:"incomplete"`
	Useless       int  `json:"useless"`
	Assertions    int  `json:"assertions"`
	SuccessfulRun bool `json:"successful_run"`
}

type aiFailure struct {
	Status    string            `json:"status"`
	Suite     string            `json:"suite"`
	Test      aiTest            `json:"test"`
	Seconds   float64           `json:"time_seconds"`
	Exception aiException       `json:"exception"`
	Steps     []aiStep          `json:"scenario_steps"`
	Trace     []report.Frame    `json:"trace"`
	Artifacts map[string]string `json:"artifacts"`
	Hints     []string          `json:"hints"`
}

type aiTest struct {
	DisplayName string  `json:"display_name"`
	Signature   string  `json:"signature"`
	FullName    string  `json:"full_name"`
	File        *string `json:"file"`
}

type aiException struct {
	aiCause
	Previous []aiCause `json:"previous"`
	Expected string    `json:"comparison_expected,omitempty"`
	Actual   string    `json:"comparison_actual,omitempty"`
	Diff     string    `json:"comparison_diff,omitempty"`
}

type aiCause struct {
	Class   string `json:"class"`
	Message string `json:"message"`
}

type aiStep struct {
	Step string `json:"step"`
	report.Place
	Failed bool `json:"failed"`
}

func writeAIReport(w io.Writer, r *report.Report, o Options) error {
	return report.NewEncoder(w, "    ").Encode(newAIReport(r, o))
}

func newAIReport(r *report.Report, o Options) aiReport {
	var document aiReport
	written := r.Run.Started.Add(time.Duration(r.Run.Seconds * float64(time.Second)))
	if r.Run.Started.IsZero() {
		written = time.Now()
	}
	document.Run.GeneratedAt = written.UTC().Format("2006-01-02T15:04:05-07:00")
	document.Run.Seconds = r.Run.Seconds
	document.Run.ProjectRoot = filepath.ToSlash(cmp.Or(r.Run.Root, o.Workdir, "."))
	document.Run.OutputDir = path.Join(document.Run.ProjectRoot, ".fixloop")
	document.Failures = aiFailures(r, o.Tests)
	for _, entry := range document.Failures {
		if file := entry.Test.File; o.View.AbsolutePaths && file != nil && !filepath.IsAbs(*file) {
			*file = path.Join(document.Run.ProjectRoot, *file)
		}
	}
	document.Summary = aiSummaryOf(r, document.Failures)
	return document
}

func aiSummaryOf(r *report.Report, listed []aiFailure) aiSummary {
	s := r.Summary
	summary := aiSummary{
		Tests: s.Tests, Successful: max(0, s.Passed-s.Useless-s.Warnings), Warnings: s.Warnings,
		Skipped: max(0, s.Skipped-s.Incomplete), Incomplete: s.Incomplete, Useless: s.Useless, Assertions: s.Assertions,
		SuccessfulRun: soleResult(r) == report.Passed && s.Warnings == 0,
	}
	for _, entry := range listed {
		switch entry.Status {
		case "failure":
			summary.Failures++
		case "error":
			summary.Errors++
		}
	}
	// Past a limit, failures are counted and not kept.
	summary.Errors = max(summary.Errors, s.Failed+s.Errors-summary.Failures)
	return summary
}

func aiFailures(r *report.Report, tests []report.Test) []aiFailure {
	failed := map[identity]report.Test{}
	entries := []aiFailure{}
	var others []aiFailure
	for _, test := range tests {
		status := test.Label
		switch {
		case test.Status == "failed":
			failed[identity{test.Suite, test.Test, test.Occurrence}] = test
			continue
		case slices.Contains([]string{"incomplete", "useless", "warning"}, status):
		case test.Status == "skipped":
			status = test.Status
		default:
			continue
		}
		others = append(others, newAIFailure(status, test, aiCause{status, test.Reason}))
	}
	for _, f := range r.Listed().All() {
		test, known := failed[identity{f.Suite, f.Test, f.Occurrence}]
		if !known {
			test = report.Test{Suite: f.Suite, Test: f.Title(), Place: f.Place, Tags: f.Tags}
		}
		entries = append(entries, aiFailureOf(f, test))
	}
	// Readers look for the cause of a red run in this list.
	if message, detail, found := beyondFailures(r); found {
		cause := aiCause{string(soleResult(r)), strings.TrimSpace(message + "\n" + detail)}
		entries = append(entries, newAIFailure("error", report.Test{Test: "the run"}, cause))
	}
	slices.SortStableFunc(others, func(a, b aiFailure) int { return cmp.Compare(a.Test.Signature, b.Test.Signature) })
	return append(entries, others...)
}

func newAIFailure(status string, test report.Test, cause aiCause) aiFailure {
	join := func(scope, separator string) string {
		if scope == "" {
			return test.Test
		}
		return scope + separator + test.Test
	}
	entry := aiFailure{
		Status: status, Suite: cmp.Or(test.Tags["suite"], test.Suite), Seconds: max(0, test.Seconds),
		Test: aiTest{
			DisplayName: join(test.Suite[strings.LastIndexByte(test.Suite, '\\')+1:], ": "),
			Signature:   join(test.Suite, ":"),
			FullName:    join(cmp.Or(test.File, test.Suite), ":"),
		},
		Exception: aiException{aiCause: cause, Previous: []aiCause{}},
		Steps:     []aiStep{}, Trace: []report.Frame{}, Artifacts: map[string]string{}, Hints: []string{},
	}
	if test.File != "" {
		entry.Test.File = &test.File
	}
	return entry
}

func aiFailureOf(f report.Failure, test report.Test) aiFailure {
	status := "error"
	if f.Kind == report.Assertion {
		status = "failure"
	}
	entry := newAIFailure(status, test, aiCause{cmp.Or(f.Type, string(f.Kind), status), f.Message})
	entry.Exception.Expected, entry.Exception.Actual = f.Expected, f.Actual
	entry.Exception.Diff = aiDiff(f.Problem)
	for _, cause := range f.Causes {
		entry.Exception.Previous = append(entry.Exception.Previous, aiCause{cmp.Or(cause.Type, "error"), cause.Message})
	}
	for _, step := range f.Steps {
		entry.Steps = append(entry.Steps, aiStep{step.Step, step.Place, step.Failed})
	}
	entry.Trace = append(entry.Trace, traceFromPlace(f.Problem)...)
	maps.Copy(entry.Artifacts, f.Artifacts)
	// The schema has no other place for these.
	entry.Hints = append(entry.Hints, f.Hints...)
	for _, further := range f.Errors {
		entry.Hints = append(entry.Hints, strings.TrimSpace("also "+further.Where())+": "+further.Message)
	}
	if f.Output != "" {
		entry.Hints = append(entry.Hints, "output: "+f.Output)
	}
	if f.Rerun != "" {
		entry.Hints = append(entry.Hints, "rerun: "+f.Rerun)
	}
	return entry
}

// aiDiff writes a diff with PHPUnit's header, for values of one line too.
func aiDiff(p report.Problem) string {
	const header = "\n--- Expected\n+++ Actual\n"
	marked := func(mark, value string) string { return mark + strings.ReplaceAll(value, "\n", "\n"+mark) + "\n" }
	switch {
	case p.Diff != "":
		return header + p.Diff + "\n"
	case p.Expected != p.Actual:
		return header + "@@ @@\n" + marked("-", p.Expected) + marked("+", p.Actual)
	}
	return ""
}
