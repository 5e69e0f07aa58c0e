package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"fixloop/internal/base/project"
	"fixloop/internal/base/state"
)

// A batch's journal lies in the store while the batch is written. Its name says how far the batch has come.
const (
	stagingJournal = "edit-staging.json"
	finishJournal  = "edit-finish.json"
	undoJournal    = "edit-undo.json"
)

// batch is the content of a journal. Each new text is staged beside its file, and a rename puts it in place.
type batch struct {
	// ID is in the names of the staged files.
	ID      string
	Changes []Change

	root    string
	journal string
	disk    disk
}

// prepare writes the journal first, so that no staged file is ever unaccounted for.
func (b *batch) prepare() error {
	b.journal = stagingJournal
	text, err := json.Marshal(b)
	if err == nil {
		err = b.disk.create(b.journalPath(), text, nil)
	}
	if err != nil {
		return fmt.Errorf("cannot write the edit's journal: %w", err)
	}
	for i, change := range b.Changes {
		if err := b.stage(i, change.After); err != nil {
			return fmt.Errorf("cannot write %s: %w", change.Path, err)
		}
	}
	return nil
}

// finish puts the staged files in place.
func (b *batch) finish() error {
	for i, change := range b.Changes {
		if !b.isStaged(i) {
			continue
		}
		if err := b.install(i); err != nil {
			return fmt.Errorf("cannot write %s: %w", change.Path, err)
		}
	}
	return b.disk.remove(b.journalPath())
}

// canFinish is false once a person has changed a file that is still to be written, or has
// taken back one that was, or has removed its staged text.
func (b *batch) canFinish() bool {
	for i, change := range b.Changes {
		ready := b.holds(b.staged(i), change.After) && b.holds(change.Path, change.Before, change.After)
		done := !b.isStaged(i) && !b.holds(change.Path, change.Before)
		if !ready && !done {
			return false
		}
	}
	return true
}

// undo gives their old text to the files that still have the new one.
func (b *batch) undo() error {
	begun := b.journal != stagingJournal
	if begun {
		if err := b.setJournal(undoJournal); err != nil {
			return err
		}
	}
	for i, change := range b.Changes {
		var err error
		if b.isStaged(i) {
			err = b.disk.remove(project.Abs(b.root, b.staged(i)))
		}
		if err == nil && begun && b.holds(change.Path, change.After) {
			err = b.restore(i)
		}
		if err != nil {
			return fmt.Errorf("cannot put %s back: %w", change.Path, err)
		}
	}
	return b.disk.remove(b.journalPath())
}

func (b *batch) restore(i int) error {
	if err := b.stage(i, b.Changes[i].Before); err != nil {
		return err
	}
	return b.install(i)
}

func (b *batch) stage(i int, text []byte) error {
	info, err := os.Stat(project.Abs(b.root, b.Changes[i].Path))
	if err != nil {
		return err
	}
	if info.Mode().Perm()&0o222 == 0 {
		return errors.New("it is read-only")
	}
	return b.disk.create(project.Abs(b.root, b.staged(i)), text, info)
}

func (b *batch) install(i int) error {
	return b.disk.rename(project.Abs(b.root, b.staged(i)), project.Abs(b.root, b.Changes[i].Path))
}

func (b *batch) staged(i int) string {
	return path.Join(path.Dir(b.Changes[i].Path), fmt.Sprintf(".fixloop-%s-%d.tmp", b.ID, i))
}

// isStaged, like holds, sees nothing through a link.
func (b *batch) isStaged(i int) bool {
	resolved, err := Resolve(b.root, b.staged(i))
	return err == nil && resolved == b.staged(i)
}

// holds reports whether a file of the project has one of the texts.
func (b *batch) holds(file string, texts ...[]byte) bool {
	resolved, found, err := Read(b.root, file)
	return err == nil && resolved == file && slices.ContainsFunc(texts, func(text []byte) bool { return bytes.Equal(text, found) })
}

func (b *batch) journalPath() string { return state.At(b.root).Path(b.journal) }

func (b *batch) setJournal(name string) error {
	if b.journal == name {
		return nil
	}
	if err := b.disk.rename(b.journalPath(), state.At(b.root).Path(name)); err != nil {
		return err
	}
	b.journal = name
	return nil
}
