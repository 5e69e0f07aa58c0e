// Package state is the .fixloop folder of a project, in which files are replaced whole and under a lock.
package state

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Name is the folder's name.
const Name = ".fixloop"

const (
	temporaryFiles = "*.tmp"
	// abandonedAfter is the age at which a temporary file is taken for a killed run's.
	abandonedAfter = 24 * time.Hour
)

// Folder is one .fixloop folder.
type Folder struct{ dir string }

// At returns the folder of the project at root. It need not exist yet.
func At(root string) Folder { return Folder{filepath.Join(root, Name)} }

// Path returns the path of one of the folder's files.
func (f Folder) Path(name string) string { return filepath.Join(f.dir, name) }

// Create makes the folder, and has git ignore it.
func (f Folder) Create() error {
	if err := os.MkdirAll(f.dir, 0o755); err != nil {
		return err
	}
	if _, err := os.Lstat(f.Path(".gitignore")); err == nil {
		return nil
	}
	return f.Replace(".gitignore", Content("*\n"))
}

// Locked runs change while no other fixloop reads or changes the folder.
func (f Folder) Locked(change func() error) error {
	lock := flock.New(f.Path("lock"))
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
func (f Folder) Replace(name string, write func(io.Writer) error) error {
	file, err := f.CreateTemporary()
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	return f.Install(file, name, errors.Join(write(buffered), buffered.Flush()))
}

// Install closes a temporary file and gives it its name, unless writing it failed.
func (f Folder) Install(file *os.File, name string, err error) error {
	if err = errors.Join(err, file.Chmod(0o644), file.Close()); err == nil {
		err = os.Rename(file.Name(), f.Path(name))
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// CreateTemporary creates a file for Install.
func (f Folder) CreateTemporary() (*os.File, error) { return os.CreateTemp(f.dir, temporaryFiles) }

// RemoveAbandoned removes the temporary files that killed runs have left.
func (f Folder) RemoveAbandoned() {
	entries, _ := os.ReadDir(f.dir)
	for _, entry := range entries {
		temporary, _ := filepath.Match(temporaryFiles, entry.Name())
		if info, err := entry.Info(); temporary && err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(f.Path(entry.Name()))
		}
	}
}
