package edit

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/base/state"
)

var batchID = lazy.Compile(`^\w+$`)

// Recover finishes or undoes what a killed Write has left in any project that holds a folder,
// and returns a line on each. The folder must be free of links.
func Recover(folder string) (notes []string) {
	for root := range project.Upwards(folder) {
		if journalIn(root) == "" {
			continue
		}
		// A writer that is still alive holds the lock, and leaves no journal.
		err := state.At(root).Locked(func() error {
			note, err := recoverBatch(root, realDisk{})
			if note != "" {
				notes = append(notes, note)
			}
			return err
		})
		if err != nil {
			notes = append(notes, fmt.Sprintf("an interrupted edit in %s may be half written: %v", root, err))
		}
	}
	return notes
}

func journalIn(root string) string {
	for _, name := range []string{stagingJournal, finishJournal, undoJournal} {
		if info, err := os.Lstat(state.At(root).Path(name)); err == nil && info.Mode().IsRegular() {
			return name
		}
	}
	return ""
}

func recoverBatch(root string, d disk) (note string, err error) {
	b := &batch{root: root, journal: journalIn(root), disk: d}
	if b.journal == "" {
		return "", nil
	}
	text, err := os.ReadFile(b.journalPath())
	if err != nil {
		return "", err
	}
	// A journal that was cut short had nothing written after it.
	if json.Unmarshal(text, b) != nil || !b.staysInRoot() {
		return "dropped the journal of an interrupted edit, which was not valid", d.remove(b.journalPath())
	}
	outcome := "finished"
	if b.journal != finishJournal || !b.canFinish() || b.finish() != nil {
		outcome = "undid"
		if err := b.undo(); err != nil {
			return "", err
		}
	}
	return b.describe(outcome), nil
}

// staysInRoot distrusts a journal, since it may have come with a clone.
func (b *batch) staysInRoot() bool {
	isForeign := func(change Change) bool {
		return !fs.ValidPath(change.Path) || foreignFolder(change.Path) != ""
	}
	return batchID().MatchString(b.ID) && !slices.ContainsFunc(b.Changes, isForeign)
}

func (b *batch) describe(outcome string) string {
	var files []string
	for _, change := range b.Changes {
		file := fmt.Sprintf("%q", change.Path)
		if !b.holds(change.Path, change.Before, change.After) {
			file += " (changed since, and left as it is)"
		}
		files = append(files, file)
	}
	return outcome + " an interrupted edit of " + strings.Join(files, ", ")
}
