package gotest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/process"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

// gotestsum retries by running a package again for one failed test at a time. This file
// makes the results of such a run replace the earlier ones, which within one run they never do.

const laterPass = "a test that failed passes later in the file, which cannot show that this was a retry," +
	" so the failure stands; `fixloop test -- gotestsum --rerun-fails …` can tell"

// earlierTry is what a package's last run leaves for a retry.
type earlierTry struct {
	// Statuses covers the top-level tests in which something failed, and their subtests.
	Statuses map[string]event.Status
	// Incomplete says that no pass clears a failure, as where one may have kept tests from running.
	Incomplete bool
}

// tries holds them by package. A save of nothing forgets one.
type tries interface {
	load(pkg string) *earlierTry
	save(pkg string, try *earlierTry)
}

// triesInStream serves a file that holds several runs, so that a test which is repeated counts once.
type triesInStream map[string]*earlierTry

func (t triesInStream) load(pkg string) *earlierTry      { return t[pkg] }
func (t triesInStream) save(pkg string, try *earlierTry) { t[pkg] = try }

// triesInScript serves a script, each of whose commands is heard by a process of its own.
type triesInScript struct {
	folder string
	// setting is all that must be the same for one command to be a retry of another.
	setting []string
	isRetry bool
}

// triesOf returns nothing for a command that gotestsum would not have given.
func triesOf(line commandLine, launch runner.Launch) tries {
	folder := process.Getenv(launch.Environ, probe.RunVariable)
	if !launch.Shimmed || !line.enabled("json") || folder == "" {
		return nil
	}
	flags := line.flags.Without("run", "coverprofile").Words()
	return triesInScript{
		folder:  folder,
		setting: slices.Concat([]string{launch.Command.Dir}, flags, slices.Sorted(slices.Values(launch.Environ))),
		isRetry: isRetry(line, launch),
	}
}

// isRetry knows gotestsum's retries by its own spelling of -run.
func isRetry(line commandLine, launch runner.Launch) bool {
	choosesOne := func(word string) bool { return strings.HasPrefix(word, "-test.run=^") }
	return launch.Shimmed && line.enabled("json") && slices.ContainsFunc(line.flags.Words(), choosesOne)
}

func (t triesInScript) file(pkg string) string {
	return filepath.Join(t.folder, fmt.Sprintf("go-try-%x.json", sha256.Sum256(fmt.Appendf(nil, "%q %q", pkg, t.setting))))
}

func (t triesInScript) load(pkg string) (try *earlierTry) {
	if content, err := os.ReadFile(t.file(pkg)); err != nil || !t.isRetry || json.Unmarshal(content, &try) != nil {
		return nil
	}
	return try
}

// save need not succeed: with no file, a failure stands.
func (t triesInScript) save(pkg string, try *earlierTry) {
	if try == nil {
		_ = os.Remove(t.file(pkg))
		return
	}
	content, _ := json.Marshal(try)
	_ = os.WriteFile(t.file(pkg), content, 0o600)
}

// sendEnd emits the end of a test, or holds it for as long as the run may be a retry.
func (p *packageRun) sendEnd(ended event.Event) {
	if p.earlier == nil {
		p.emit(ended)
	} else {
		p.heldEnds = append(p.heldEnds, ended)
	}
}

// checkRetry is told of each top-level test. A retry has only one, in which something had failed.
func (p *packageRun) checkRetry(test string) {
	if p.earlier != nil && (p.earlier.Statuses[test] == "" || p.retried != "" && p.retried != test) {
		p.endRetry()
	}
	p.retried = test
}

// endRetry makes the run one in its own right.
func (p *packageRun) endRetry() {
	for _, ended := range p.heldEnds {
		p.emit(ended)
	}
	p.earlier, p.heldEnds = nil, nil
}

// settleTry ends a package's run, as a retry or as one that may be retried.
func (p *packageRun) settleTry() {
	switch {
	case p.tries == nil:
	case p.earlier == nil:
		p.tries.save(p.path, p.asTry())
	default:
		p.earlier.Incomplete = p.earlier.Incomplete || p.incomplete
		for _, ended := range p.heldEnds {
			p.emit(p.replaceEarlier(ended))
		}
		p.tries.save(p.path, p.earlier)
	}
}

func (p *packageRun) asTry() *earlierTry {
	if !p.failed {
		return nil
	}
	failedIn := map[string]bool{}
	for key, status := range p.statuses {
		if status == event.Failed {
			failedIn[outermost(key)] = true
		}
	}
	failsFast := p.line != nil && p.line.enabled("failfast")
	try := &earlierTry{Statuses: map[string]event.Status{}, Incomplete: p.incomplete || failsFast}
	for key, status := range p.statuses {
		if failedIn[outermost(key)] {
			try.Statuses[key] = status
		}
	}
	return try
}

// replaceEarlier turns the end of a test in a retry into what it changes of the earlier result.
func (p *packageRun) replaceEarlier(ended event.Event) event.Event {
	key := keyOf(ended.Test)
	was := p.earlier.Statuses[key]
	passed := ended.Status == event.Passed || ended.Status == event.Group
	switch {
	case ended.Status != p.statuses[key]: // another of its runs under -count outranks this one
		return counted(ended.Test)
	case was == event.Failed && passed && p.line == nil:
		// A retry leaves the same stream as a run with other variables or flags, or of other code.
		p.emit(event.Event{Type: event.Note, Text: laterPass})
		return counted(ended.Test)
	case was == event.Failed && passed && !p.earlier.Incomplete:
		ended.Status, ended.Flaky = event.Passed, true
	case was != "" && ended.Status != event.Failed && rank(ended.Status) <= rank(was):
		return counted(ended.Test)
	}
	ended.Replaces = was
	p.earlier.Statuses[key] = ended.Status
	return ended
}
