package node

import (
	"os"
	"path/filepath"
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
	recorder  *seen.Recorder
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
	var draft seen.Draft
	for _, element := range s.byAttempt[attempt] {
		page := filepath.Join(s.run.launch.Scratch, filepath.Base(element.Page))
		if passed {
			element.addTo(&draft, page)
		}
		_ = os.Remove(page)
	}
	delete(s.byAttempt, attempt)
	if len(draft.Steps) > 0 {
		_ = s.recorder.Add(seen.Test{Suite: test.Suite, Name: test.Name}, draft)
	}
}

// addTo leaves out a step that has no locator or no page.
func (e reachedElement) addTo(draft *seen.Draft, page string) {
	step, stepErr := locator.ParseStep(e.Code)
	html, pageErr := os.ReadFile(page)
	if stepErr == nil && pageErr == nil && step.Locator() != "" {
		waited := time.Duration(e.Milliseconds) * time.Millisecond
		draft.Add(seen.Step{Locator: step.Locator(), Index: e.Index, Waited: waited}, string(html))
	}
}
