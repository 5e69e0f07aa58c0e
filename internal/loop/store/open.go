package store

import (
	"encoding/json"
	"io"
	"os"
	"slices"

	"fixloop/internal/loop/history"
	"fixloop/internal/report"
)

// openFile holds the failures that the history has open, whole, in the reports that last listed them.
const openFile = "open.json"

// Open returns reports that hold the open failures and no others, the newest first.
func (s Store) Open() []*report.Report {
	var reports []*report.Report
	// Without the file, only the last report's failures can be shown.
	if content, err := os.ReadFile(s.Path(openFile)); err != nil || json.Unmarshal(content, &reports) != nil {
		return nil
	}
	return slices.DeleteFunc(reports, func(r *report.Report) bool { return r == nil })
}

// keepOpen adds a report's failures to the open ones, and drops those that the history has closed.
func (s Store) keepOpen(past *history.History, latest *report.Report) error {
	unplaced := past.OpenIDs()
	var kept []*report.Report
	for _, whole := range append([]*report.Report{latest}, s.Open()...) {
		part := &report.Report{Version: whole.Version, Result: report.Failed, Run: whole.Run, Summary: whole.Summary}
		for _, failure := range whole.Failures {
			if unplaced[failure.ID] {
				part.Failures = append(part.Failures, failure)
			}
			delete(unplaced, failure.ID)
		}
		if len(part.Failures) > 0 {
			kept = append(kept, part)
		}
	}
	if len(kept) == 0 {
		return s.remove(openFile)
	}
	return s.Replace(openFile, func(w io.Writer) error { return json.NewEncoder(w).Encode(kept) })
}
