package seen

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fixloop/internal/base/state"
	"fixloop/internal/heal/locator"
)

// Draft is what a test's record is made of.
type Draft struct {
	Steps []draftStep
	// Parts has each tag of the pages once, with the text before it. Most of a page is that of the step before.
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
func (d *Draft) Add(step Step, markup string) {
	if d.partAt == nil {
		d.partAt = map[string]int{}
	}
	var page []int
	for part := range strings.SplitAfterSeq(markup, ">") {
		if _, known := d.partAt[part]; !known {
			part = strings.Clone(part) // or it would keep the whole page in memory
			d.partAt[part] = len(d.Parts)
			d.Parts = append(d.Parts, part)
		}
		page = append(page, d.partAt[part])
	}
	d.Steps = append(d.Steps, draftStep{step.Locator, step.Index, step.Waited, page})
}

// conceal hides the secrets in a draft's pages, and drops the steps whose page shows one that its markup splits.
// It reports whether any step held a secret.
func (f Folder) conceal(d *Draft) (held bool) {
	for i, part := range d.Parts {
		d.Parts[i] = f.secrets.Markup(part)
		held = held || d.Parts[i] != part
	}
	d.Steps = slices.DeleteFunc(d.Steps, func(step draftStep) bool {
		var texts strings.Builder
		for _, at := range step.Page {
			text, _, _ := strings.Cut(d.Parts[at], "<")
			texts.WriteString(text)
		}
		text := strings.Join(strings.Fields(html.UnescapeString(texts.String())), " ")
		isSplit := f.secrets.Text(text) != text
		held = held || isSplit || f.key(step.Locator) != hash(step.Locator)
		return isSplit
	})
	return held
}

// described leaves out the steps whose pages cannot be read.
func (d *Draft) described() (steps []Step) {
	for _, step := range d.Steps {
		var markup bytes.Buffer
		for _, at := range step.Page {
			markup.WriteString(d.Parts[at])
		}
		page, err := locator.ReadPage(&markup)
		if err != nil {
			continue
		}
		if record, err := page.Record(); err == nil {
			steps = append(steps, Step{step.Locator, step.Index, step.Waited, record})
		}
	}
	return steps
}

// Recorder holds back the records of a run until its end, as a later test may type a password that an earlier page shows.
type Recorder struct {
	folder  Folder
	scratch string
	tests   map[Test]*pending
}

// pending is a test that has passed. Its files are in the scratch folder.
type pending struct {
	drafts []string
	record string
	// learnt is what Redactor.Learnt gave before the first draft.
	learnt int
}

// Recorder returns one that works in the private folder scratch.
func (f Folder) Recorder(scratch string) *Recorder { return &Recorder{f, scratch, map[Test]*pending{}} }

// Add takes the draft of a test that has passed.
func (r *Recorder) Add(test Test, draft Draft) error {
	r.folder.conceal(&draft)
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(draft); err != nil {
		return err
	}
	saved, err := r.save(content.Bytes())
	if err != nil {
		return err
	}
	p := cmp.Or(r.tests[test], &pending{learnt: r.folder.secrets.Learnt()})
	r.tests[test], p.drafts = p, append(p.drafts, saved)
	return r.prepare(test, p, draft)
}

func (r *Recorder) save(content []byte) (string, error) {
	file, err := os.CreateTemp(r.scratch, "seen")
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	return file.Name(), errors.Join(err, file.Close())
}

func (r *Recorder) prepare(test Test, p *pending, draft Draft) error {
	content, err := r.folder.encode(draft.described(), read(cmp.Or(p.record, r.folder.fileOf(test))))
	if err == nil {
		p.record, err = r.save(content)
	}
	return err
}

// revise makes a record again if a draft holds what has since become known as a secret.
func (r *Recorder) revise(test Test, p *pending) error {
	if p.learnt == r.folder.secrets.Learnt() {
		return nil
	}
	drafts, held := make([]Draft, len(p.drafts)), r.folder.fileName(test) != fileName(test)
	for i, saved := range p.drafts {
		content, err := os.ReadFile(saved)
		if err := cmp.Or(err, gob.NewDecoder(bytes.NewReader(content)).Decode(&drafts[i])); err != nil {
			return err
		}
		held = r.folder.conceal(&drafts[i]) || held
	}
	if !held {
		return nil
	}
	p.record = ""
	for _, draft := range drafts {
		if err := r.prepare(test, p, draft); err != nil {
			return err
		}
	}
	return nil
}

// Finish stores the records, when all the run's secrets are known. A test whose record cannot be made keeps its earlier one.
func (r *Recorder) Finish() (err error) {
	if len(r.tests) == 0 {
		return nil
	}
	f := r.folder
	if err := errors.Join(f.state.Create(), os.MkdirAll(f.path(""), 0o755)); err != nil {
		return err
	}
	for test, p := range r.tests {
		err = errors.Join(err, r.store(test, p))
	}
	f.prune()
	return err
}

func (r *Recorder) store(test Test, p *pending) error {
	f := r.folder
	if err := r.revise(test, p); err != nil {
		return err
	}
	content, err := os.ReadFile(p.record)
	if err != nil {
		return err
	}
	// A run that did not know a secret in the test's name has left its hash.
	if bare := fileName(test); bare != f.fileName(test) {
		_ = os.Remove(f.path(bare))
	}
	return f.state.Replace(filepath.Join(folderName, f.fileName(test)), state.Content(string(content)))
}
