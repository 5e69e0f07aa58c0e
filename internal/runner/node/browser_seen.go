package node

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fixloop/internal/event"
	"fixloop/internal/heal/locator"
	"fixloop/internal/heal/locator/seen"
)

// reached is the type of the records of probes/elements.cjs. Their Data is a reachedElement.
const reached event.Type = "reached"

// reachedElement is a step that found its element.
type reachedElement struct {
	// Attempt tells apart the tests that run at one time.
	Attempt string
	// Code is the step, and Page the file that holds its page with the element marked.
	Code, Page          string
	Index, Milliseconds int
}

// seenElements keeps the elements that passing tests reached, for heal to know them again.
type seenElements struct {
	run       *run
	byAttempt map[string][]reachedElement
	// kept has the files of the records that the run wrote.
	kept []string
}

func (s *seenElements) add(rec record) {
	var element reachedElement
	if s.run.decode(rec, &element) {
		s.byAttempt[element.Attempt] = append(s.byAttempt[element.Attempt], element)
	}
}

// settle ends an attempt at a test. What a failing one saw may be the changed page, and is dropped.
// A record that cannot be made or written is no fault of the run.
func (s *seenElements) settle(attempt string, test event.Test, passed bool) {
	var steps []seen.Step
	texts := map[string]bool{}
	for _, element := range s.byAttempt[attempt] {
		page := filepath.Join(s.run.launch.Scratch, filepath.Base(element.Page))
		if passed {
			if step, err := s.describe(element, page, texts); err == nil {
				steps = append(steps, step)
			}
		}
		_ = os.Remove(page)
	}
	delete(s.byAttempt, attempt)
	if len(steps) > 0 {
		texts[test.Name] = true
		_ = s.keep(seen.Test{Suite: test.Suite, Name: test.Name}, steps, texts)
	}
}

func (s *seenElements) folder() seen.Folder {
	return seen.At(s.run.launch.Root, s.run.pages.redactor.Text)
}

// describe adds the parts of the step and of its page to texts. Most are those of the step before.
func (s *seenElements) describe(element reachedElement, path string, texts map[string]bool) (seen.Step, error) {
	step, err := locator.ParseStep(element.Code)
	if err != nil {
		return seen.Step{}, err
	}
	if step.Locator() == "" {
		return seen.Step{}, errors.New("the step has no locator")
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return seen.Step{}, err
	}
	texts[step.Locator()] = true
	for part := range strings.SplitSeq(string(content), "<") {
		texts[part] = true
	}
	record, err := s.folder().Describe(string(content))
	waited := time.Duration(element.Milliseconds) * time.Millisecond
	return seen.Step{Locator: step.Locator(), Index: element.Index, Waited: waited, Record: record}, err
}

func (s *seenElements) keep(test seen.Test, steps []seen.Step, texts map[string]bool) error {
	record := s.folder().FileOf(test)
	file, err := os.OpenFile(s.textsOf(record), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(s.run.pages.redactor.Text(strings.Join(slices.Sorted(maps.Keys(texts)), "\n") + "\n"))
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	s.kept = append(s.kept, record)
	return s.folder().Keep(test, steps)
}

// finish takes back each record that was made of a password which only a later test typed, and bounds the rest.
func (s *seenElements) finish() {
	for _, record := range s.kept {
		texts, err := os.ReadFile(s.textsOf(record))
		if err != nil || s.run.pages.redactor.Text(string(texts)) != string(texts) {
			_ = os.Remove(record)
		}
	}
	if len(s.kept) > 0 {
		s.folder().Prune()
	}
}

// textsOf names the file that holds, for the length of the run, the texts that a record was made of.
func (s *seenElements) textsOf(record string) string {
	return filepath.Join(s.run.launch.Scratch, filepath.Base(record)+".texts")
}
