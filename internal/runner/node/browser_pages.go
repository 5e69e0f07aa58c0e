package node

import (
	"crypto/sha256"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/redact"
	"fixloop/internal/base/state"
	"fixloop/internal/event"
	"fixloop/internal/heal/locator"
)

const (
	artifactsFolder = "artifacts"
	// keptArtifacts is how many files of earlier runs the folder holds.
	keptArtifacts = 200
	// A shorter password is hidden only between quotes, or it would blot out ordinary text.
	shortestBarePassword = 4
	closestElements      = 3
)

// savedPages turns the pages that a probe has saved into artifacts and hints.
type savedPages struct {
	run      *run
	redactor *redact.Redactor
	written  int
	// pages has what Redactor.Learnt gave when each was written.
	pages map[string]int
}

// hide keeps a typed password out of the report and of the pages.
func (s *savedPages) hide(password string) {
	spellings := []string{password, html.EscapeString(password)}
	if len(password) < shortestBarePassword {
		spellings = []string{`"` + password + `"`, "'" + password + "'"}
	}
	// The marker itself says this word.
	if password == "password" {
		return
	}
	for _, spelling := range slices.Compact(spellings) {
		s.run.emit(event.Event{Type: event.Secret, Text: spelling})
	}
}

// attach gives a failure the page saved under name, and a hint if its step, which is code, found no element.
func (s *savedPages) attach(e *event.Event, name, step string) {
	saved := filepath.Join(s.run.launch.Scratch, filepath.Base(name))
	content, err := os.ReadFile(saved + ".html")
	page := s.redactor.Markup(string(content))
	if err == nil {
		s.keep(e, "html", ".html", page)
		if hint := closestHint(page, step); hint != "" && len(e.Problems) > 0 {
			e.Problems[0].Hints = append(e.Problems[0].Hints, hint)
		}
	}
	if image, err := os.ReadFile(saved + ".png"); err == nil {
		s.keep(e, "screenshot", ".png", string(image))
	}
}

// keep stores an artifact under a name that comes from the test's identity. Where it cannot, the report goes without.
func (s *savedPages) keep(e *event.Event, kind, suffix, content string) {
	identity := fmt.Sprintf("%s\x00%s\x00%s\x00%d", e.Type, e.Test.Suite, e.Test.Name, e.Test.Occurrence)
	if e.Type == event.Failure && len(e.Problems) > 0 {
		identity += e.Problems[0].Message // a file's hooks share their Test
	}
	name := filepath.Join(artifactsFolder, fmt.Sprintf("%.6x%s", sha256.Sum256([]byte(identity)), suffix))
	folder := state.At(s.run.launch.Root)
	if folder.Create() != nil || os.MkdirAll(folder.Path(artifactsFolder), 0o755) != nil ||
		folder.Replace(name, state.Content(content)) != nil {
		return
	}
	s.written++
	if kind == "html" {
		s.pages[name] = s.redactor.Learnt()
	}
	addArtifact(e, kind, folder.Path(name))
}

func addArtifact(e *event.Event, kind, path string) {
	if e.Artifacts == nil {
		e.Artifacts = map[string]string{}
	}
	e.Artifacts[kind] = path
}

// finish hides in the pages what later tests have shown to be secret, and removes the oldest artifacts of earlier runs.
func (s *savedPages) finish() {
	if s.written == 0 {
		return
	}
	folder := state.At(s.run.launch.Root)
	for name, learnt := range s.pages {
		if learnt == s.redactor.Learnt() {
			continue
		}
		page, err := os.ReadFile(folder.Path(name))
		if err != nil || folder.Replace(name, state.Content(s.redactor.Markup(string(page)))) != nil {
			_ = os.Remove(folder.Path(name))
		}
	}
	room := keptArtifacts + s.written
	folder.Prune(artifactsFolder, func(fs.FileInfo) bool {
		room--
		return room >= 0
	})
}

func closestHint(content, step string) string {
	lookup, err := locator.Parse(step)
	if err != nil {
		return ""
	}
	page, err := locator.ReadPage(strings.NewReader(content))
	if err != nil {
		return ""
	}
	closest := page.Closest(lookup, closestElements)
	if len(closest) == 0 {
		return ""
	}
	return "closest on the page: " + strings.Join(closest, ", ")
}
