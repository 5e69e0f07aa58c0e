package render

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"fixloop/internal/report"
)

func writeAIReportText(w io.Writer, r *report.Report, o Options) error {
	document := newAIReport(r, o)
	s := document.Summary
	blocks := []string{aiBlock("Context",
		"generated_at: "+document.Run.GeneratedAt,
		"project_root: "+document.Run.ProjectRoot,
		fmt.Sprintf("totals: tests=%d successful=%d failures=%d errors=%d warnings=%d skipped=%d incomplete=%d useless=%d assertions=%d",
			s.Tests, s.Successful, s.Failures, s.Errors, s.Warnings, s.Skipped, s.Incomplete, s.Useless, s.Assertions),
	)}
	if len(document.Failures) == 0 {
		blocks = append(blocks, aiBlock("Failure"))
	}
	for i, entry := range document.Failures {
		blocks = append(blocks, entry.blocks(i+1)...)
	}
	_, err := io.WriteString(w, visible(strings.Join(blocks, "\n")))
	return err
}

func aiBlock(title string, lines ...string) string {
	if len(lines) == 0 {
		lines = []string{"none"}
	}
	return title + "\n" + strings.Join(lines, "\n") + "\n"
}

func (f aiFailure) blocks(number int) []string {
	var steps, trace, artifacts, hints []string
	for _, step := range f.Steps {
		line := "- " + step.Step
		if step.File != "" {
			line += " (" + step.Where() + ")"
		}
		if step.Failed {
			line += " [FAILED]"
		}
		steps = append(steps, line)
	}
	for i, frame := range f.Trace {
		trace = append(trace, strings.TrimSpace(fmt.Sprintf("#%d %s %s", i+1, frame.Where(), frame.Call)))
	}
	for _, name := range slices.Sorted(maps.Keys(f.Artifacts)) {
		artifacts = append(artifacts, "- "+name+": "+f.Artifacts[name])
	}
	for _, hint := range f.Hints {
		hints = append(hints, "- "+hint)
	}
	file := *cmp.Or(f.Test.File, new(""))
	return []string{
		aiBlock(fmt.Sprint("Failure ", number), "status: "+f.Status, "suite: "+f.Suite, "test: "+f.Test.DisplayName,
			"test_file: "+file, "test_signature: "+f.Test.Signature, "duration_seconds: "+decimalSeconds(f.Seconds)),
		aiBlock("Exception", f.Exception.lines()...),
		aiBlock("Scenario", steps...),
		aiBlock("Trace", trace...),
		aiBlock("Artifacts", artifacts...),
		aiBlock("Hints", hints...),
	}
}

func (e aiException) lines() []string {
	lines := []string{"exception_class: " + e.Class, "message: " + e.Message}
	if e.Expected != "" || e.Actual != "" {
		lines = append(lines, "comparison_expected: "+e.Expected, "comparison_actual: "+e.Actual)
	}
	if e.Diff != "" {
		lines = append(lines, "comparison_diff:", strings.Trim(e.Diff, "\n"))
	}
	if len(e.Previous) > 0 {
		lines = append(lines, "previous_exceptions:")
	}
	for _, cause := range e.Previous {
		lines = append(lines, "- "+cause.Class+": "+cause.Message)
	}
	return lines
}
