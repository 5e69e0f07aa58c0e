package render

import (
	"io"

	"fixloop/internal/report"
)

// compactLine is one test or failure.
type compactLine struct {
	Place    string `json:"f,omitempty"`
	Name     string `json:"n"`
	State    string `json:"s"`
	Error    string `json:"e,omitempty"`
	Filtered bool   `json:"x,omitempty"`
	ID       string `json:"i,omitempty"`
}

type compactSummary struct {
	Result report.Result `json:"result"`
	Error  string        `json:"error,omitempty"`
	Total  int           `json:"total"`
	report.Summary
	Notes []string `json:"notes,omitempty"`
}

func writeCompact(w io.Writer, r *report.Report, _ Options) error {
	var lines []any
	failed := func(failures []report.Failure, filtered bool) {
		for _, f := range failures {
			lines = append(lines, compactLine{f.Where(), f.Title(), "failed", f.FirstLine(), filtered, f.ID})
		}
	}
	failed(r.Failures, false)
	failed(r.FilteredOut, true)
	for _, test := range r.Tests {
		if test.Status != "failed" {
			lines = append(lines, compactLine{Place: test.Where(), Name: test.Test, State: test.Status})
		}
	}
	summary := compactSummary{r.Result, r.Error, r.Summary.Tests, r.Summary, r.Notes}
	encoder := jsonLines(w)
	for _, line := range append(lines, map[string]compactSummary{"summary": summary}) {
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return nil
}
