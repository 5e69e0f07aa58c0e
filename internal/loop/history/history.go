// Package history remembers a project's open failures between runs. It tells
// what changed, and whether a test that stopped failing was fixed or weakened.
package history

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"fixloop/internal/base/git"
	"fixloop/internal/event"
	"fixloop/internal/report"
)

// Version is the version of the file's format.
const Version = 1

// These bound the file. The docs state them.
const (
	mostBranches = 8
	mostEntries  = 5000
	mostScopes   = 8
)

// History is the content of the file.
type History struct {
	Version int `json:"version"`
	// Lost says that an earlier file could not be read, until a person accepts that.
	Lost     bool               `json:"lost,omitempty"`
	Branches map[string]*Branch `json:"branches,omitempty"`
	// Texts holds the source of the Variants, without secrets, by digest.
	Texts map[string]string `json:"texts,omitempty"`
}

// Branch is the history of one git branch. Another branch's tests are other tests.
type Branch struct {
	Commit  string    `json:"commit,omitempty"`
	Updated time.Time `json:"updated"`
	Green   Green     `json:"green,omitzero"`
	Entries []*Entry  `json:"entries,omitempty"`
	// Invocations holds the commands of the entries, with Dir relative to the root, by digest.
	Invocations map[string]event.Invocation `json:"invocations,omitempty"`
	// Overflow says that there were more failures than entries.
	Overflow bool `json:"overflow,omitempty"`
}

// Green is the last run that passed.
type Green struct {
	Time   time.Time `json:"time"`
	Commit string    `json:"commit,omitempty"`
	Tree   string    `json:"tree,omitempty"`
}

// Entry is a failure that has not been seen fixed.
type Entry struct {
	Key  string      `json:"key"`
	ID   string      `json:"id"`
	Test event.Test  `json:"test"`
	Kind report.Kind `json:"kind"`
	// IsTest is false for a build, a hook and the like.
	IsTest bool `json:"is_test,omitempty"`
	// Check is true for what judges a whole suite or command after its tests, such as a threshold.
	Check      bool   `json:"check,omitempty"`
	Invocation string `json:"invocation,omitempty"`
	// Others are the further invocations under which it failed, where a script ran it several times.
	Others []string `json:"others,omitempty"`
	// Scopes are the kinds of run that are known to include it, and Within those
	// that probably do, since it failed in a narrowing of them. They are digests,
	// as a command may hold a secret.
	Scopes []string `json:"scopes,omitempty"`
	Within []string `json:"within,omitempty"`
	// Symptom is a digest of how it fails, and Runs how often in a row it has failed so.
	Symptom string    `json:"symptom"`
	Runs    int       `json:"runs"`
	Seen    time.Time `json:"seen"`
	// Tree names the project's files as they were when it failed, and Judged when it was found changed.
	Tree   string `json:"tree,omitempty"`
	Judged string `json:"judged,omitempty"`
	// Variants stand in for Tree in a history that was written without one. The newest is last.
	Variants []Variant        `json:"variants,omitempty"`
	Weakened *report.Weakened `json:"weakened,omitempty"`
	// Review is set for a test that was changed with the code, or for an unknown reason.
	Review *report.Judged `json:"review,omitempty"`
}

func (e *Entry) invocations() []string { return append([]string{e.Invocation}, e.Others...) }

// isRerun reports whether --failed runs an entry.
func (e *Entry) isRerun() bool {
	return e.Review == nil && (e.Weakened == nil || e.Weakened.How != report.Deleted && e.Weakened.How != report.Renamed)
}

// Variant is one form in which a test was seen to fail.
type Variant struct {
	Digest       string `json:"digest"`
	Named        bool   `json:"named,omitempty"`
	SnapshotFile string `json:"snapshot_file,omitempty"`
	// The rest are keys of Texts. Expected is this test's part of the snapshot, without layout.
	Body     string `json:"body,omitempty"`
	File     string `json:"file,omitempty"`
	Snapshot string `json:"snapshot,omitempty"`
	Expected string `json:"expected,omitempty"`
}

// NewerError is a file that a later fixloop wrote, which must be left as it is.
type NewerError struct{ Version int }

func (e NewerError) Error() string {
	return fmt.Sprintf("it has format version %d, and this fixloop reads %d", e.Version, Version)
}

// New returns an empty history.
func New() *History { return &History{Version: Version} }

// Parse reads the file.
func Parse(content []byte) (*History, error) {
	var h History
	err := json.Unmarshal(content, &h)
	switch {
	case h.Version > Version:
		return nil, NewerError{h.Version}
	case err != nil:
		return nil, err
	case h.Version != Version:
		return nil, fmt.Errorf("it has the unknown format version %d", h.Version)
	}
	for name, branch := range h.Branches {
		if branch == nil || slices.Contains(branch.Entries, nil) {
			return nil, fmt.Errorf("its record of the branch %q is incomplete", name)
		}
		for _, entry := range branch.Entries {
			// Earlier versions marked some parallel Go tests so.
			entry.Test.Selector = strings.TrimSuffix(entry.Test.Selector, " (waits)")
		}
	}
	return &h, nil
}

// HasEntries reports whether any branch has a failure on record.
func (h *History) HasEntries() bool {
	return len(h.OpenIDs()) > 0
}

// OpenIDs returns the ids of the failures on record, on any branch.
func (h *History) OpenIDs() map[string]bool {
	ids := map[string]bool{}
	for _, branch := range h.Branches {
		for _, entry := range branch.Entries {
			ids[entry.ID] = true
		}
	}
	return ids
}

// On returns the branch that is checked out, and adds it if it is new.
// A new branch takes over the failures of the one that it has grown from.
func (h *History) On(head git.Head) *Branch {
	name := cmp.Or(head.Branch, head.Commit)
	if branch, known := h.Branches[name]; known {
		return branch
	}
	branch := &Branch{}
	for _, other := range h.newestFirst() {
		from := h.Branches[other]
		same := from.Commit == head.Commit || from.Commit == ""
		if !same && (len(from.Entries) == 0 || !head.Follows(from.Commit)) {
			continue
		}
		*branch = *from
		branch.Invocations = maps.Clone(from.Invocations)
		branch.Entries = nil
		for _, entry := range from.Entries {
			branch.Entries = append(branch.Entries, new(*entry))
		}
		if from.Commit == "" {
			delete(h.Branches, other) // the repository's first commit has given it a name
		}
		break
	}
	if h.Branches == nil {
		h.Branches = map[string]*Branch{}
	}
	h.Branches[name] = branch
	return branch
}

func (h *History) newestFirst() []string {
	names := slices.Sorted(maps.Keys(h.Branches))
	slices.SortStableFunc(names, func(a, b string) int { return h.Branches[b].Updated.Compare(h.Branches[a].Updated) })
	return names
}

// InReview returns the tests that failed during a run's change and were then edited, short of being weakened.
func (b *Branch) InReview(run Run) (review []report.Judged) {
	for _, entry := range b.Entries {
		if entry.Review != nil && run.verifies(entry) {
			review = append(review, *entry.Review)
		}
	}
	return review
}

// Accept forgets the changed tests with the given ids, or all of them, and returns them.
// By its id it also forgets any other failure, such as a check whose command will never be run again.
func (h *History) Accept(branch *Branch, ids []string) []report.Weakened {
	var accepted []report.Weakened
	branch.Entries = slices.DeleteFunc(branch.Entries, func(e *Entry) bool {
		if !slices.Contains(ids, e.ID) && (len(ids) > 0 || !e.isChanged()) {
			return false
		}
		forgotten := report.Weakened{ID: e.ID, Suite: e.Test.Suite, Test: e.Test.Name, Why: "it has not been seen to pass"}
		if e.Review != nil {
			forgotten.Why = e.Review.Why
		}
		accepted = append(accepted, *cmp.Or(e.Weakened, &forgotten))
		return true
	})
	h.Lost = h.Lost && len(ids) > 0
	return accepted
}

// Marshal returns the file, less the oldest branches and all that nothing refers to.
func (h *History) Marshal() ([]byte, error) {
	texts := map[string]string{}
	for i, name := range h.newestFirst() {
		if i >= mostBranches {
			delete(h.Branches, name)
			continue
		}
		branch := h.Branches[name]
		used := map[string]bool{}
		for _, entry := range branch.Entries {
			for _, key := range entry.invocations() {
				used[key] = true
			}
			for _, variant := range entry.Variants {
				for _, key := range []string{variant.Expected, variant.Body, variant.Snapshot, variant.File} {
					if text, held := h.Texts[key]; held {
						texts[key] = text
					}
				}
			}
		}
		maps.DeleteFunc(branch.Invocations, func(key string, _ event.Invocation) bool { return !used[key] })
	}
	h.Texts = texts
	return json.Marshal(h)
}
