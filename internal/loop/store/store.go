// Package store keeps the last run in the project's .fixloop folder.
package store

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"fixloop/internal/report"
)

const (
	folderName = ".fixloop"

	wholeFile  = "whole.json" // the report with no field cut; all views are made from it
	reportFile = "report.json"
	textFile   = "report.txt"
	logFile    = "log.txt"
	testsFile  = "tests.jsonl"

	temporaryFiles = "*.tmp"
)

// Store is one .fixloop folder.
type Store struct{ dir string }

// At returns the store of the project at root. It need not exist yet.
func At(root string) Store { return Store{filepath.Join(root, folderName)} }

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

// Path returns the path of one of the store's files.
func (s Store) Path(name string) string { return filepath.Join(s.dir, name) }

// Create makes the folder, and has git ignore it.
func (s Store) Create() error {
	if err := os.MkdirAll(s.dir, 0o755); err != nil {
		return err
	}
	if _, err := os.Lstat(s.Path(".gitignore")); err == nil {
		return nil
	}
	return s.Replace(".gitignore", Content("*\n"))
}

// Locked runs change while no other fixloop reads or changes the store.
func (s Store) Locked(change func() error) error {
	lock := flock.New(s.Path("lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	return errors.Join(change(), lock.Unlock())
}

// Content writes a file's text.
func Content(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

// Replace swaps in a file whole, so that no reader and no kill sees half of it.
// It does not sync: that would cost more than the rest of a short run.
func (s Store) Replace(name string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(s.dir, temporaryFiles)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	return s.install(file, name, errors.Join(write(buffered), buffered.Flush()))
}

// install closes a temporary file and gives it its name, unless writing it failed.
func (s Store) install(file *os.File, name string, err error) error {
	if err = errors.Join(err, file.Chmod(0o644), file.Close()); err == nil {
		err = os.Rename(file.Name(), s.Path(name))
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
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
