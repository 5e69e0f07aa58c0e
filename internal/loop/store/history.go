package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"fixloop/internal/base/state"
	"fixloop/internal/loop/history"
	"fixloop/internal/report"
)

const (
	historyFile = "history.json"
	// damagedHistory is where a history that cannot be read is moved, so that it is not lost.
	damagedHistory = "history.damaged.json"
)

// History reads the history. With an error it returns an empty one.
func (s Store) History() (*history.History, error) {
	content, err := os.ReadFile(s.Path(historyFile))
	if errors.Is(err, fs.ErrNotExist) || !s.isFolder() {
		return history.New(), nil
	}
	var past *history.History
	if err == nil {
		past, err = history.Parse(content)
	}
	if err != nil {
		return history.New(), fmt.Errorf("%s/%s cannot be read: %w", state.Name, historyFile, err)
	}
	return past, nil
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
		past, err := s.History()
		if _, newer := errors.AsType[history.NewerError](err); newer {
			return err
		} else if err != nil {
			past.Lost = true
			if err := os.Rename(s.Path(historyFile), s.Path(damagedHistory)); err != nil {
				return err
			}
		}
		change(past)
		changed = true
		content, err := past.Marshal()
		if err != nil {
			return err
		}
		return errors.Join(s.Replace(historyFile, state.Content(string(content))), s.keepOpen(past, latest))
	})
	if !changed {
		past, _ := s.History()
		change(past)
	}
	return err
}
