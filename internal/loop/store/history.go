package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"fixloop/internal/base/state"
	"fixloop/internal/loop/history"
	"fixloop/internal/report"
)

const (
	historyFile = "history.json"
	// damagedHistory is where a history that cannot be read is moved, so that it is not lost.
	damagedHistory = "history.damaged.json"
	// openFile holds the failures that the history has open, whole, in the reports that last listed them.
	openFile = "open.json"
)

// History reads the history. With an error it returns an empty one.
func (s Store) History() (*history.History, error) {
	content, err := os.ReadFile(s.Path(historyFile))
	if errors.Is(err, fs.ErrNotExist) || !s.isFolder() {
		return history.New(), nil
	}
	var h *history.History
	if err == nil {
		h, err = history.Parse(content)
	}
	if err != nil {
		return history.New(), fmt.Errorf("%s/%s cannot be read: %w", state.Name, historyFile, err)
	}
	return h, nil
}

func (s Store) isFolder() bool {
	info, err := os.Stat(s.Path(""))
	return err == nil && info.IsDir()
}

// ChangeHistory applies change to the history as it is now, with other runs shut
// out, and keeps the open failures of the latest report. If the store cannot be written, change is still called.
func (s Store) ChangeHistory(latest *report.Report, change func(*history.History)) error {
	changed := false
	err := s.Locked(func() error {
		h, err := s.History()
		if _, newer := errors.AsType[history.NewerError](err); newer {
			return err
		} else if err != nil {
			h.Lost = true
			if err := os.Rename(s.Path(historyFile), s.Path(damagedHistory)); err != nil {
				return err
			}
		}
		change(h)
		changed = true
		content, err := h.Marshal()
		if err != nil {
			return err
		}
		return errors.Join(s.Replace(historyFile, state.Content(string(content))), s.keepOpen(h, latest))
	})
	if !changed {
		h, _ := s.History()
		change(h)
	}
	return err
}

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
func (s Store) keepOpen(h *history.History, latest *report.Report) error {
	unplaced := h.OpenIDs()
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
