// Package store keeps the last run in the project's .fixloop folder.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/gofrs/flock"

	"fixloop/internal/base/state"
	"fixloop/internal/report"
)

const (
	wholeFile  = "whole.json" // the report with no field cut; all views are made from it
	reportFile = "report.json"
	textFile   = "report.txt"
	logFile    = "log.txt"
	testsFile  = "tests.jsonl"
)

// Store is the runs and the history in one .fixloop folder.
type Store struct{ state.Folder }

// At returns the store of the project at root. It need not exist yet.
func At(root string) Store { return Store{state.At(root)} }

// Exists reports whether a run has been stored.
func (s Store) Exists() bool {
	_, err := os.Stat(s.Path(wholeFile))
	return err == nil
}

// Writable reports whether a run could have replaced the last report.
func (s Store) Writable() bool {
	file, err := os.OpenFile(s.Path(wholeFile), os.O_WRONLY, 0)
	return err == nil && file.Close() == nil
}

// Stored is the last run.
type Stored struct {
	Report *report.Report
	Tests  []report.Test
}

// Load reads the last run, with every test if asked.
func (s Store) Load(withTests bool) (Stored, error) {
	// A store that cannot be locked, being read-only, has no writer to wait for.
	if lock := flock.New(s.Path("lock")); lock.RLock() == nil {
		defer func() { _ = lock.Unlock() }()
	}
	content, err := os.ReadFile(s.Path(wholeFile))
	if err != nil {
		return Stored{}, err
	}
	if len(content) == 0 {
		return Stored{}, errors.New("the last run could not be stored, as on a full disk: run the tests again")
	}
	stored := Stored{Report: &report.Report{}}
	if err := json.Unmarshal(content, stored.Report); err != nil {
		return Stored{}, fmt.Errorf("%s is damaged (%w): run the tests again", s.Path(wholeFile), err)
	}
	if stored.Report.Version != report.Version {
		return Stored{}, fmt.Errorf("%s has format version %d, and this fixloop reads %d", s.Path(wholeFile), stored.Report.Version, report.Version)
	}
	if withTests {
		stored.Tests, err = s.loadTests()
	}
	return stored, err
}

// Log returns the runner's own output from the last run.
func (s Store) Log() (string, error) {
	content, err := os.ReadFile(s.Path(logFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", errors.New("the last report has no log: it was read from files, or its run has not finished")
	}
	return string(content), err
}
