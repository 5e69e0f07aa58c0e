package render

import (
	"io"

	"fixloop/internal/report"
)

// Compact is JSON lines with the short keys of ex_unit_json. It needs the tests for where they are declared.
var Compact = Format{Name: "compact", Write: writeCompact, NeedsTests: true}

// compactLine is one test or failure. At and ID are fixloop's own.
type compactLine struct {
	Place    string `json:"f,omitempty"`
	Name     string `json:"n"`
	State    string `json:"s"`
	Error    string `json:"e,omitempty"`
	Filtered bool   `json:"x,omitempty"`
	At       string `json:"a,omitempty"`
	ID       string `json:"i,omitempty"`
}

type compactSummary struct {
	exunitSummary
	// Result hides the one above, which cannot be "error".
	Result   report.Result     `json:"result"`
	Error    string            `json:"error,omitempty"`
	Errors   int               `json:"errors,omitempty"`
	Weakened []report.Weakened `json:"weakened,omitempty"`
	Notes    []string          `json:"notes,omitempty"`
}

func writeCompact(w io.Writer, r *report.Report, o Options) error {
	encoder := jsonLines(w)
	for _, entry := range listed(r, o.Tests) {
		line := compactLine{Place: entry.test.Where(), Name: entry.test.Test, State: exunitState(entry.test.Status), Filtered: entry.filtered}
		if f := entry.failure; f != nil {
			line.Name, line.Error, line.ID = f.Title(), f.FirstLine(), f.ID
			// A line inside the test selects it as well as its first line does.
			if f.File == entry.test.File {
				line.Place = f.Where()
			} else {
				line.At = f.Where()
			}
		}
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	summary := compactSummary{summarise(r), r.Result, r.Error, r.Summary.Errors, r.Weakened, r.Notes}
	return encoder.Encode(map[string]compactSummary{"summary": summary})
}
