package render

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/report"
)

// exunitDocument is the version 1 document of ex_unit_json (`mix test.json`), for any runner.
type exunitDocument struct {
	Version        int             `json:"version"`
	Seed           *int64          `json:"seed"`
	Summary        exunitSummary   `json:"summary"`
	Tests          []exunitTest    `json:"tests,omitzero"`
	Flaky          []exunitTest    `json:"flaky,omitempty"`
	ErrorGroups    []exunitGroup   `json:"error_groups,omitempty"`
	ModuleFailures []exunitModule  `json:"module_failures,omitempty"`
	Hint           string          `json:"hint,omitempty"`
	Coverage       *exunitCoverage `json:"coverage,omitempty"`
}

type exunitSummary struct {
	Total    int           `json:"total"`
	Passed   int           `json:"passed"`
	Failed   int           `json:"failed"`
	Skipped  int           `json:"skipped"`
	Excluded int           `json:"excluded"`
	Invalid  int           `json:"invalid"`
	Duration int64         `json:"duration_us"`
	Result   report.Result `json:"result"`
	Filtered int           `json:"filtered,omitempty"`
	Flaky    int           `json:"flaky,omitempty"`
}

type exunitName struct {
	Name   string `json:"name"`
	Module string `json:"module"`
	File   string `json:"file"`
	Line   int    `json:"line"`
}

type exunitTest struct {
	exunitName
	State    string          `json:"state"`
	Duration int64           `json:"duration_us"`
	Tags     map[string]any  `json:"tags"`
	Failures []exunitFailure `json:"failures"`
	Filtered bool            `json:"filtered,omitempty"`
}

type exunitModule struct {
	Name     string          `json:"name"`
	File     string          `json:"file"`
	State    string          `json:"state"`
	Failures []exunitFailure `json:"failures"`
	Filtered bool            `json:"filtered,omitempty"`
}

type exunitFailure struct {
	Kind       string           `json:"kind"`
	Message    string           `json:"message"`
	Stacktrace []exunitFrame    `json:"stacktrace"`
	Assertion  *exunitAssertion `json:"assertion,omitempty"`
}

type exunitAssertion struct {
	Left  string `json:"left"`
	Right string `json:"right"`
	Expr  string `json:"expr"`
}

type exunitFrame struct {
	Module   *string `json:"module"`
	Function *string `json:"function"`
	Arity    *int64  `json:"arity"`
	File     string  `json:"file"`
	Line     int     `json:"line"`
	App      *string `json:"app"`
}

type exunitGroup struct {
	Pattern string     `json:"pattern"`
	Count   int        `json:"count"`
	Example exunitName `json:"example"`
}

type exunitCoverage struct {
	Percentage   float64               `json:"total_percentage"`
	Total        int                   `json:"total_lines"`
	Covered      int                   `json:"covered_lines"`
	Modules      []exunitCoveredModule `json:"modules"`
	Threshold    *float64              `json:"threshold,omitempty"`
	ThresholdMet *bool                 `json:"threshold_met,omitempty"`
}

type exunitCoveredModule struct {
	Module     string  `json:"module"`
	File       string  `json:"file"`
	Percentage float64 `json:"percentage"`
	Covered    int     `json:"covered_lines"`
	Uncovered  []int   `json:"uncovered_lines"`
}

func writeExUnitJSON(w io.Writer, r *report.Report, o Options) error {
	document := exunitDocument{
		Version: 1, Seed: integer(r.Run.Seed), Summary: summarise(r),
		Hint: exunitHint(r), Coverage: coverageByModule(r.Coverage),
	}
	if !o.View.SummaryOnly {
		document.Tests = []exunitTest{}
	}
	for _, entry := range listed(r, o.Tests) {
		test := entry.exunit()
		if test.Name != "" {
			document.Tests = append(document.Tests, test)
			continue
		}
		module := exunitModule{cmp.Or(test.Module, test.File, entry.failure.Title()), test.File, test.State, test.Failures, test.Filtered}
		document.ModuleFailures = append(document.ModuleFailures, module)
	}
	for _, entry := range listed(&report.Report{Failures: r.Flaky}, o.Tests) {
		document.Flaky = append(document.Flaky, entry.exunit())
	}
	examples := map[string]exunitName{}
	if len(r.Groups) > 0 {
		for _, entry := range listed(&report.Report{Failures: o.Whole.Listed().Slice()}, o.Tests) {
			examples[entry.failure.ID] = entry.name()
		}
	}
	for _, group := range r.Groups {
		document.ErrorGroups = append(document.ErrorGroups, exunitGroup{group.Pattern, group.Count, examples[group.IDs[0]]})
	}
	return report.NewEncoder(w, "").Encode(document)
}

// summarise has two results, as its readers expect: all that is not a pass has failed.
func summarise(r *report.Report) exunitSummary {
	s := r.Summary
	summary := exunitSummary{
		Total: s.Tests + s.Excluded + s.NotRun, Passed: s.Passed, Failed: s.Failed, Skipped: s.Skipped,
		Excluded: s.Excluded, Invalid: s.NotRun, Filtered: s.Filtered, Flaky: s.Flaky,
		Duration: microseconds(r.Run.Seconds), Result: report.Failed,
	}
	if soleResult(r) == report.Passed {
		summary.Result = report.Passed
	}
	return summary
}

// exunitHint holds what the document has no other place for.
func exunitHint(r *report.Report) string {
	var lines []string
	if cause := errorOf(r); cause != "" {
		lines = append(lines, "error: "+cause)
	}
	for _, test := range weakenedOf(r) {
		lines = append(lines, fmt.Sprintf("weakened: %s (%s): %s", cmp.Or(test.Test, test.Suite), test.Where(), test.Why))
	}
	for _, t := range findingsOf(r) {
		if t.Finding != "" {
			lines = append(lines, t.sentence())
		}
	}
	return strings.Join(append(lines, notesOf(r)...), "\n")
}

// identity tells the tests of a run apart.
type identity struct {
	suite, name string
	occurrence  int
}

// listing is one test of a report, or a failure that has none.
type listing struct {
	test     report.Test
	failure  *report.Failure
	filtered bool
}

// listed joins the failures of a view with their tests, adds the other tests that
// it lists, and sorts them all by where they are declared.
func listed(r *report.Report, all []report.Test) []listing {
	var entries []listing
	index := map[identity]int{}
	shown := r.Listed()
	for i, failure := range slices.Concat(shown.Slice(), r.FilteredOut.Slice()) {
		index[identity{failure.Suite, failure.Test, failure.Occurrence}] = i
		test := report.Test{Suite: failure.Suite, Test: failure.Test, Place: failure.Place, Status: "failed", Tags: failure.Tags}
		entries = append(entries, listing{test, &failure, i >= shown.Len})
	}
	for _, test := range all {
		if i, failed := index[identity{test.Suite, test.Test, test.Occurrence}]; failed {
			entries[i].test.Seconds = test.Seconds
			if test.Line > 0 {
				entries[i].test.Place = test.Place
			}
		}
	}
	for _, test := range r.Tests {
		if test.Status != "failed" {
			entries = append(entries, listing{test: test})
		}
	}
	slices.SortStableFunc(entries, func(a, b listing) int {
		return cmp.Or(cmp.Compare(a.test.File, b.test.File), a.test.Line-b.test.Line, cmp.Compare(a.test.Test, b.test.Test))
	})
	return entries
}

func (l listing) name() exunitName {
	return exunitName{l.test.Test, l.test.Suite, l.test.File, l.test.Line}
}

func (l listing) exunit() exunitTest {
	test := exunitTest{
		exunitName: l.name(), State: exunitState(l.test.Status), Duration: microseconds(l.test.Seconds),
		Tags: map[string]any{}, Failures: []exunitFailure{}, Filtered: l.filtered,
	}
	for tag, value := range l.test.Tags {
		test.Tags[tag] = tagValue(value)
	}
	if l.failure != nil {
		for _, problem := range l.failure.Problems() {
			test.Failures = append(test.Failures, exunitProblem(problem, l.failure.Kind))
		}
	}
	return test
}

func exunitState(status string) string {
	if status == "not-run" {
		return "invalid"
	}
	return status
}

// expectedCode matches the Elixir that the ExUnit adapter takes for an expected value: one named so, or plain data.
const expectedCode = `(?:@?(?:expected|want)\w*|(?:"(?:\\.|#[^{"]|[^"\\#])*"|\w+[?!]?: |:\w+[?!]?|(?:\.?[A-Z]\w*)+|\d[\w.]*|true|false|nil|=>|[][{}%,\s-])+)`

var (
	atom = lazy.Compile(`^:\w+$`)
	// elixirCall is Module.function/arity, where the function may be quoted.
	elixirCall = lazy.Compile(`^((?:[A-Z]\w*\.)*[A-Z]\w*|:\w+)\."?(.+?)"?/(\d+)$`)
	// printedSides is how the ExUnit adapter gives an assertion that has no expected side.
	printedSides  = lazy.Compile(`(?s)\ncode:  (.*?)\nleft:  (.*?)\nright: (.*)$`)
	expectedLeft  = lazy.Compile(`^assert ` + expectedCode + `\s+===?\s`)
	expectedRight = lazy.Compile(`\s===?\s+` + expectedCode + `$`)
)

// tagValue gives a tag, which reports hold as text, its JSON type.
func tagValue(text string) any {
	switch number := integer(text); {
	case text == "true" || text == "false":
		return text == "true"
	case number != nil:
		return *number
	case atom().MatchString(text):
		return text[1:]
	}
	return text
}

func exunitProblem(p report.Problem, kind report.Kind) exunitFailure {
	failure := exunitFailure{Kind: "error", Message: p.Message, Stacktrace: []exunitFrame{}}
	if sides := printedSides().FindStringSubmatch(p.Message); sides != nil {
		unindent := strings.NewReplacer("\n       ", "\n").Replace
		failure.Assertion = &exunitAssertion{Expr: unindent(sides[1]), Left: unindent(sides[2]), Right: unindent(sides[3])}
	} else if p.Expected != "" || p.Actual != "" {
		failure.Assertion = &exunitAssertion{Expr: p.Expression, Left: p.Actual, Right: p.Expected}
		isPattern := strings.HasPrefix(p.Message, "match (")
		isFirst := expectedLeft().MatchString(p.Expression) && !expectedRight().MatchString(p.Expression)
		if isPattern || isFirst || strings.HasPrefix(p.Expression, "assert "+p.Expected+" =") {
			failure.Assertion.Left, failure.Assertion.Right = p.Expected, p.Actual
		}
	}
	switch {
	case p.Type == "exit" || p.Type == "throw":
		failure.Kind = p.Type
	case kind == report.Crash:
		failure.Kind = "exit"
	case kind == report.Assertion || failure.Assertion != nil:
		failure.Kind = "assertion"
	}
	// The stack is this format's only place for the line that failed.
	for _, from := range traceFromPlace(p) {
		frame := exunitFrame{File: from.File, Line: from.Line}
		if call := elixirCall().FindStringSubmatch(from.Call); call != nil {
			frame.Module, frame.Function, frame.Arity = &call[1], &call[2], integer(call[3])
		} else if from.Call != "" {
			frame.Function = &from.Call
		}
		failure.Stacktrace = append(failure.Stacktrace, frame)
	}
	return failure
}

func coverageByModule(from *report.Coverage) *exunitCoverage {
	if from == nil {
		return nil
	}
	coverage := &exunitCoverage{
		Percentage: from.Percent, Total: from.Total, Covered: from.Covered,
		Modules: []exunitCoveredModule{}, Threshold: from.Threshold,
	}
	if from.Threshold != nil {
		coverage.ThresholdMet = new(float64(from.Covered)*100 >= *from.Threshold*float64(from.Total))
	}
	for _, file := range from.Files {
		modules := file.Modules
		if len(modules) == 0 {
			name := cmp.Or(file.Module, file.File)
			modules = []report.ModuleCoverage{{Module: name, Share: file.Share, Missed: file.Missed}}
		}
		for _, m := range modules {
			module := exunitCoveredModule{m.Module, file.File, m.Percent, m.Covered, append([]int{}, m.Missed...)}
			coverage.Modules = append(coverage.Modules, module)
		}
	}
	slices.SortStableFunc(coverage.Modules, func(a, b exunitCoveredModule) int { return cmp.Compare(a.Module, b.Module) })
	return coverage
}

func integer(text string) *int64 {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return nil
	}
	return &number
}

func microseconds(seconds float64) int64 { return int64(math.Round(seconds * 1e6)) }
