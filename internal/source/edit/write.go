package edit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"fixloop/internal/runner"
	"fixloop/internal/store"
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
func Write(ctx context.Context, root string, changes []Change) error {
	folder := store.At(root)
	if err := folder.Create(); err != nil {
		return fmt.Errorf("cannot take the project's lock: %w", err)
	}
	return folder.Locked(func() error { return write(ctx, root, changes, atomic.ReplaceFile) })
}

// write prepares every new file first, so that all that is left to go wrong is a rename.
func write(ctx context.Context, root string, changes []Change, rename func(from, to string) error) error {
	if err := Check(root, changes); err != nil {
		return err
	}
	var staged []string
	defer func() {
		for _, path := range staged {
			_ = os.Remove(path) // gone already, unless the batch failed
		}
	}()
	for _, change := range changes {
		path, err := stage(runner.Abs(root, change.Path), change.After)
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", change.Path, err)
		}
		staged = append(staged, path)
	}
	// An editor takes no lock, and syncing took a while.
	if err := errors.Join(context.Cause(ctx), Check(root, changes)); err != nil {
		return err
	}
	for i, change := range changes {
		if err := rename(staged[i], runner.Abs(root, change.Path)); err != nil {
			err = fmt.Errorf("cannot write %s: %w", change.Path, err)
			for _, done := range changes[:i] {
				err = errors.Join(err, atomic.WriteFile(runner.Abs(root, done.Path), bytes.NewReader(done.Before)))
			}
			return err
		}
	}
	return nil
}

// stage writes a file's next text beside it, with its mode and owner.
func stage(path string, text []byte) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if info.Mode().Perm()&0o222 == 0 {
		return "", errors.New("it is read-only")
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".fixloop-*.tmp")
	if err != nil {
		return "", err
	}
	keepOwner(file, info)
	_, err = file.Write(text)
	if err = errors.Join(err, file.Chmod(info.Mode()), file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}
