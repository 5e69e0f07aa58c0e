package edit

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"fixloop/internal/base/state"

	"github.com/natefinch/atomic"
)

// ErrStale is the error for a file that is no longer the one which an edit was made for.
var ErrStale = errors.New("stale")

// Stale returns ErrStale for a file.
func Stale(path, since string) error {
	return fmt.Errorf("%w: %s has changed since %s", ErrStale, path, since)
}

// Change is one file's text before and after its edits. Path is the one that Read returned.
type Change struct {
	Path          string
	Before, After []byte
}

// Check returns an error unless each file is still the project's, and has the text Before.
func Check(root string, changes []Change) error {
	seen := map[string]bool{}
	for _, change := range changes {
		path, text, err := Read(root, change.Path)
		switch {
		case err != nil:
			return err
		case path != change.Path || !bytes.Equal(text, change.Before):
			return Stale(change.Path, "it was read")
		case seen[path]:
			return fmt.Errorf("%w in %s", ErrOverlap, path)
		}
		seen[path] = true
	}
	return nil
}

// Write makes all the changes or none, while no other fixloop writes in the project.
// If it is killed, Recover sees to that.
func Write(ctx context.Context, root string, changes []Change) error {
	folder := state.At(root)
	if err := folder.Create(); err != nil {
		return fmt.Errorf("cannot take the project's lock: %w", err)
	}
	return folder.Locked(func() error { return write(ctx, root, changes, realDisk{}) })
}

// write prepares every new file first, so that all that is left to go wrong is a rename.
func write(ctx context.Context, root string, changes []Change, d disk) error {
	if _, err := recoverBatch(root, d); err != nil {
		return err
	}
	if err := Check(root, changes); err != nil {
		return err
	}
	b := &batch{ID: rand.Text(), Changes: changes, root: root, disk: d}
	err := b.prepare()
	if err == nil {
		// An editor takes no lock, and syncing took a while.
		err = errors.Join(context.Cause(ctx), Check(root, changes))
	}
	if err == nil {
		err = b.setJournal(finishJournal)
	}
	if err == nil {
		err = b.finish()
	}
	if err != nil {
		return errors.Join(err, b.undo())
	}
	return nil
}

// disk is all that a batch does to files, so that a test can stop it at each step.
type disk interface {
	// create writes a new file. It has the mode and owner of like, or else is private.
	create(path string, text []byte, like fs.FileInfo) error
	rename(from, to string) error
	// remove takes a file that is missing for removed.
	remove(path string) error
}

type realDisk struct{}

func (realDisk) create(path string, text []byte, like fs.FileInfo) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if like != nil {
		keepOwner(file, like)
		err = file.Chmod(like.Mode())
	}
	if err == nil {
		_, err = file.Write(text)
	}
	return errors.Join(err, file.Sync(), file.Close())
}

func (realDisk) rename(from, to string) error { return atomic.ReplaceFile(from, to) }

func (realDisk) remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
