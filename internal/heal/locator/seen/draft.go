package seen

import (
	"bytes"
	"encoding/gob"
	"errors"
	"os"
	"strings"
	"time"
)

// Draft is what a test's record is made of. A later test may type a password that this one's pages show,
// so a run saves its drafts, and revises their records at its end.
type Draft struct {
	Test  Test
	Steps []draftStep
	// Parts has each tag of the pages once, with the text after it. Most of a page is that of the step before.
	Parts []string

	partAt map[string]int
}

type draftStep struct {
	Locator string
	Index   int
	Waited  time.Duration
	// Page holds indexes of Parts.
	Page []int
}

// Add takes a step without its Record, and the page in which its element is marked.
func (d *Draft) Add(step Step, html string) {
	if d.partAt == nil {
		d.partAt = map[string]int{}
	}
	var page []int
	for part := range strings.SplitSeq(html, "<") {
		if _, known := d.partAt[part]; !known {
			part = strings.Clone(part) // or it would keep the whole page in memory
			d.partAt[part] = len(d.Parts)
			d.Parts = append(d.Parts, part)
		}
		page = append(page, d.partAt[part])
	}
	d.Steps = append(d.Steps, draftStep{step.Locator, step.Index, step.Waited, page})
}

// conceal reports whether the draft held a secret.
func (d *Draft) conceal(hide func(string) string) (held bool) {
	replace := func(text *string) {
		hidden := hide(*text)
		held = held || hidden != *text
		*text = hidden
	}
	replace(&d.Test.Name)
	for i := range d.Steps {
		replace(&d.Steps[i].Locator)
	}
	for i := range d.Parts {
		replace(&d.Parts[i])
	}
	return held
}

// Saved names the files of a draft and of its record.
type Saved struct{ draft, record string }

// Record keeps the steps of a draft, and saves the draft in the folder scratch.
func (f Folder) Record(draft Draft, scratch string) (Saved, error) {
	draft.conceal(f.hide)
	file, err := os.CreateTemp(scratch, "draft")
	if err != nil {
		return Saved{}, err
	}
	if err := errors.Join(gob.NewEncoder(file).Encode(draft), file.Close()); err != nil {
		return Saved{}, err
	}
	return Saved{file.Name(), f.fileOf(draft.Test)}, f.keepDraft(draft)
}

// Revise makes a record again if its draft holds what has since become known as a secret.
// A record whose draft is lost cannot be checked, and is removed.
func (f Folder) Revise(saved Saved) error {
	var draft Draft
	content, err := os.ReadFile(saved.draft)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(content)).Decode(&draft)
	}
	if err == nil && !draft.conceal(f.hide) {
		return nil
	}
	_ = os.Remove(saved.record) // there may be none
	if err != nil {
		return err
	}
	return f.keepDraft(draft)
}

// keepDraft leaves out the steps whose pages cannot be described.
func (f Folder) keepDraft(draft Draft) error {
	var steps []Step
	for _, step := range draft.Steps {
		parts := make([]string, len(step.Page))
		for i, at := range step.Page {
			parts[i] = draft.Parts[at]
		}
		if record, err := f.Describe(strings.Join(parts, "<")); err == nil {
			steps = append(steps, Step{step.Locator, step.Index, step.Waited, record})
		}
	}
	if len(steps) == 0 {
		return nil
	}
	return f.Keep(draft.Test, steps)
}
