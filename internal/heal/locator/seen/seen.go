// Package seen keeps, in .fixloop/elements, what the steps of each browser test found when it last passed.
//
// Each test has a file of its own. So a run replaces no more than it saw pass, and the folders of several
// machines merge by being copied together.
//
// A hash confirms a guess, so secrets are hidden in a page, a locator and a test's name before any is hashed.
package seen

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fixloop/internal/base/redact"
	"fixloop/internal/base/state"
	"fixloop/internal/heal/locator"
)

const (
	folderName = "elements"
	version    = 2
	// mostSteps is how many steps of one test are kept.
	mostSteps = 200
	// largestTest bounds the pages of one test before compression, and largestFolder all files after it.
	largestTest   = 16 << 20
	largestFolder = 64 << 20
)

// Step is one step of a test, and the element that it found.
type Step struct {
	// Locator is what locator.Step's method of that name gives. Only a hash of it is stored.
	Locator string
	// Index counts the test's earlier steps on elements, and Waited is how long the element took to appear.
	Index  int
	Waited time.Duration
	Record locator.Record
}

// Test names a test, as event.Test does.
type Test struct{ Suite, Name string }

// stored is the content of one test's file.
type stored struct {
	Version      int          `json:"version"`
	Fingerprints int          `json:"fingerprints"`
	Steps        []storedStep `json:"steps"`
	// Pages holds the controls of each page once, by their hash.
	Pages map[string]json.RawMessage `json:"pages"`
}

type storedStep struct {
	Locator      string          `json:"locator"`
	Index        int             `json:"index"`
	Milliseconds int64           `json:"waited,omitempty"`
	Element      json.RawMessage `json:"element"`
	Page         string          `json:"page"`
}

// Folder is the record of one project.
type Folder struct {
	state   state.Folder
	secrets *redact.Redactor
}

// At returns the record of the project at root. It need not exist.
func At(root string, secrets *redact.Redactor) Folder { return Folder{state.At(root), secrets} }

func hash(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

func (f Folder) key(text string) string { return hash(f.secrets.Text(text)) }

func fileName(t Test) string { return hash(t.Suite) + "-" + hash(t.Name) + ".json.gz" }

func (f Folder) fileName(t Test) string { return fileName(Test{t.Suite, f.secrets.Text(t.Name)}) }

func (f Folder) fileOf(test Test) string { return f.path(f.fileName(test)) }

func (f Folder) path(name string) string { return f.state.Path(filepath.Join(folderName, name)) }

// encode returns the file of a test that has passed. The locators that it no longer uses stay behind its steps,
// as an edit may be taken back.
func (f Folder) encode(steps []Step, earlier stored) ([]byte, error) {
	next := stored{Version: version, Fingerprints: locator.RecordVersion, Pages: map[string]json.RawMessage{}}
	used := map[string]bool{}
	for _, step := range steps {
		element, elementErr := json.Marshal(step.Record.Element)
		page, pageErr := json.Marshal(step.Record.Controls)
		if err := errors.Join(elementErr, pageErr); err != nil {
			return nil, err
		}
		key := f.key(step.Locator)
		next.add(storedStep{key, step.Index, step.Waited.Milliseconds(), element, hash(string(page))}, page)
		// An earlier run may not have known a secret in the locator.
		used[key], used[hash(step.Locator)] = true, true
	}
	for _, step := range earlier.Steps {
		if !used[step.Locator] {
			next.add(step, earlier.Pages[step.Page])
		}
	}
	var content bytes.Buffer
	zipped := gzip.NewWriter(&content)
	err := errors.Join(json.NewEncoder(zipped).Encode(next), zipped.Close())
	return content.Bytes(), err
}

// add leaves out a step for which there is no room.
func (s *stored) add(step storedStep, page json.RawMessage) {
	size := len(page)
	for name, other := range s.Pages {
		if name != step.Page {
			size += len(other)
		}
	}
	if len(s.Steps) < mostSteps && size <= largestTest {
		s.Steps = append(s.Steps, step)
		s.Pages[step.Page] = page
	}
}

// read gives no steps for a file that is missing, damaged or of another version. The next green run replaces it.
func read(path string) stored {
	file, err := os.Open(path)
	if err != nil {
		return stored{}
	}
	defer func() { _ = file.Close() }()
	var content stored
	zipped, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(io.LimitReader(zipped, 2*largestTest)).Decode(&content)
	}
	if err != nil || content.Version != version || content.Fingerprints != locator.RecordVersion {
		return stored{}
	}
	return content
}

// prune removes the tests that passed longest ago, until the folder is within its bound.
func (f Folder) prune() {
	var size int64
	f.state.Prune(folderName, func(file os.FileInfo) bool {
		size += file.Size()
		return size <= largestFolder
	})
}

// Suite is the record of the tests in one file.
type Suite struct {
	folder Folder
	// tests has them by the names of their own files.
	tests map[string]stored
}

// Suite reads the record of a test file.
func (f Folder) Suite(name string) *Suite {
	suite := &Suite{f, map[string]stored{}}
	entries, _ := os.ReadDir(f.path("")) // there may be no record
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), hash(name)) {
			suite.tests[entry.Name()] = read(f.path(entry.Name()))
		}
	}
	return suite
}

// Find returns what a locator found in a test, at the use that is nearest to index. A hook, or a test that
// is new or renamed, gets what the file's other tests found, if they all found the same.
func (s *Suite) Find(test Test, code string, index int) (Step, bool) {
	key := s.folder.key(code)
	source := s.tests[s.folder.fileName(test)]
	uses := source.uses(key)
	if len(uses) == 0 {
		for _, name := range slices.Sorted(maps.Keys(s.tests)) {
			its := s.tests[name].uses(key)
			if len(uses) == 0 {
				source, uses = s.tests[name], its
			}
			if slices.ContainsFunc(its, func(use storedStep) bool { return !slices.Equal(use.Element, uses[0].Element) }) {
				return Step{}, false
			}
		}
	}
	if len(uses) == 0 {
		return Step{}, false
	}
	distance := func(use storedStep) int { return max(use.Index-index, index-use.Index) }
	nearest := slices.MinFunc(uses, func(a, b storedStep) int { return distance(a) - distance(b) })
	step := Step{Locator: code, Index: nearest.Index, Waited: time.Duration(nearest.Milliseconds) * time.Millisecond}
	elementErr := json.Unmarshal(nearest.Element, &step.Record.Element)
	pageErr := json.Unmarshal(source.Pages[nearest.Page], &step.Record.Controls)
	return step, elementErr == nil && pageErr == nil
}

func (s stored) uses(key string) []storedStep {
	return slices.DeleteFunc(slices.Clone(s.Steps), func(step storedStep) bool { return step.Locator != key })
}
