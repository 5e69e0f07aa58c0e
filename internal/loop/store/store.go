// Package store keeps the last run in the project's .fixloop folder.
package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"

	"fixloop/internal/base/shelf"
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
	file, err := os.Open(s.Path(wholeFile))
	if err != nil {
		return Stored{}, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Size() == 0 {
		return Stored{}, errors.New("the last run could not be stored, as on a full disk: run the tests again")
	}
	var stored Stored
	if stored.Report, err = decode(file); err != nil {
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

// decode reads a report, and keeps a flood of failures out of memory.
func decode(from io.Reader) (*report.Report, error) {
	failures := shelf.New[report.Failure](report.Few)
	var whole struct {
		report.Report
		Failures []shelved `json:"failures"`
	}
	shelve := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, _ *shelved) error {
		var failure report.Failure
		err := json.UnmarshalDecode(decoder, &failure)
		failures.Add(failure)
		return err
	})
	err := json.UnmarshalRead(from, &whole, json.WithUnmarshalers(shelve))
	whole.SetListed(report.List{Len: failures.Len(), At: failures.At})
	return &whole.Report, err
}

// shelved marks the place of a failure that has gone to the shelf.
type shelved struct{}

// Log returns the runner's own output from the last run.
func (s Store) Log() (string, error) {
	content, err := os.ReadFile(s.Path(logFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", errors.New("the last report has no log: it was read from files, or its run has not finished")
	}
	return string(content), err
}
