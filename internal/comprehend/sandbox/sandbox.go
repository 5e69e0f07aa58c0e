// Package sandbox runs a test of a target in a copy of its project, with a time
// limit and a bare environment. That guards against accidents; it is no jail.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"fixloop/internal/base/clip"
	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/result/collect"
	"fixloop/internal/run"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/plan"
)

// buildTime is allowed for what runs no agent's code, and may have to fill a cold build cache.
const buildTime = 5 * time.Minute

// Box holds the copies of one run. Tests take turns in it, so that none times out for another's load.
type Box struct {
	environ []string
	limit   time.Duration

	turn   sync.Mutex
	dir    string
	copies map[string]string
}

// New returns a Box in which one run of a test may take the limit. It makes nothing until it is used.
func New(environ []string, limit time.Duration) *Box {
	return &Box{environ: environ, limit: limit, copies: map[string]string{}}
}

// Close removes the copies.
func (b *Box) Close() {
	_ = os.RemoveAll(b.dir) // what is left is in the system's temporary folder
}

func (b *Box) home() string { return filepath.Join(b.dir, "home") }

func (b *Box) copyOf(ctx context.Context, root string) (string, error) {
	if b.dir == "" {
		dir, err := os.MkdirTemp("", "fixloop-copy-")
		if err == nil {
			b.dir, err = filepath.EvalSymlinks(dir)
		}
		if err != nil {
			return "", err
		}
	}
	if b.copies[root] == "" {
		to := filepath.Join(b.dir, strconv.Itoa(len(b.copies)))
		if err := copyTree(ctx, root, to); err != nil {
			return "", errors.Join(err, os.RemoveAll(to))
		}
		b.copies[root] = to
	}
	return b.copies[root], nil
}

// Stage is one target's turn in a Box.
type Stage struct {
	box     *Box
	tools   Toolchain
	environ []string
	// subject, dir and root are the toolchain's, in the copy.
	subject, dir, root string
	// own holds the paths that the copy had at first.
	own map[string]bool
}

// Use waits for the target's turn, and gives it to work.
func (b *Box) Use(ctx context.Context, tools Toolchain, work func(*Stage) error) error {
	b.turn.Lock()
	defer b.turn.Unlock()
	root, err := b.copyOf(ctx, tools.root)
	if err != nil {
		return fmt.Errorf("cannot copy the project: %w", err)
	}
	inCopy := func(path string) string { return filepath.Join(root, strings.TrimPrefix(path, tools.root)) }
	s := &Stage{box: b, tools: tools, subject: inCopy(tools.subject), dir: inCopy(tools.dir), root: root, own: map[string]bool{}}
	// Through a link, as in node_modules, the mutants would be written over the real code.
	if resolved, _ := filepath.EvalSymlinks(filepath.Dir(s.subject)); resolved != filepath.Dir(s.subject) {
		return fmt.Errorf("%s is in a folder that is not copied, so it cannot be run", tools.Target.Path())
	}
	s.environ, err = b.environFor(ctx, tools)
	if err != nil {
		return err
	}
	err = filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		s.own[path] = true
		return err
	})
	if err != nil {
		return err
	}
	return work(s)
}

// Trial is one run of a test.
type Trial struct {
	// Subject replaces the text of the target's file, unless it is empty.
	Subject string
	Test    string
	// Beside holds further files for the target's folder, by their names.
	Beside map[string]string
	Env    []string
}

// Outcome is what a Trial did.
type Outcome struct {
	Passed   map[event.Identity]bool
	Failures []collect.Failure
	// Green is fixloop's own verdict.
	Green    bool
	TimedOut bool
	// Log is the runner's output, without the place of the copy.
	Log string
	// Written is what the test wrote to the file that the variable OutputVariable names.
	Written []byte
}

// OutputVariable names a file in which a test can hand back data.
const OutputVariable = "FIXLOOP_OUTPUT"

var errTimeLimit = errors.New("the time limit has passed")

// Run runs a trial. An error means that it could not be made, or was interrupted.
func (s *Stage) Run(ctx context.Context, trial Trial) (Outcome, error) {
	return s.run(ctx, trial, s.box.limit)
}

// Check runs a test that cannot fail in place of the trial's own. If that fails
// all the same, the fault is the toolchain's and not the agent's.
func (s *Stage) Check(ctx context.Context, trial Trial) (Outcome, error) {
	trial.Test = s.tools.smokeTest()
	outcome, err := s.run(ctx, trial, buildTime)
	if err == nil && !outcome.Green {
		err = fmt.Errorf("%s cannot run even an empty test of %s: %s", s.tools.Runner, s.tools.Target.Path(), outcome.Complaint())
	}
	return outcome, err
}

func (s *Stage) run(ctx context.Context, trial Trial, limit time.Duration) (Outcome, error) {
	defer s.clear()
	if err := s.set(trial); err != nil {
		return Outcome{}, err
	}
	command := s.command()
	output := filepath.Join(s.box.home(), "output")
	plan, err := plan.New(run.Target{
		Workdir: command.Dir, Command: command.Args,
		Environ: slices.Concat(s.environ, command.Env, trial.Env, []string{OutputVariable + "=" + output}),
	})
	if err != nil {
		return Outcome{}, err
	}
	limited, cancel := context.WithTimeoutCause(ctx, limit, errTimeLimit)
	defer cancel()
	outcome := Outcome{Passed: map[event.Identity]bool{}}
	done := execute.Run(limited, plan, collect.Observer{Test: func(ended *event.Event) {
		delete(outcome.Passed, ended.Test.Identity())
		if ended.Status == event.Passed && !ended.Flaky {
			outcome.Passed[ended.Test.Identity()] = true
		}
	}})
	verdict, _ := collect.Verdict(done.Summary, done.Errors, false)
	outcome.Failures = done.Failures
	outcome.Green = verdict == report.Passed
	outcome.TimedOut = slices.Contains(done.Errors, errTimeLimit.Error())
	outcome.Log = clip.Colour(strings.ReplaceAll(done.Log, s.dir+string(filepath.Separator), ""))
	outcome.Written, _ = os.ReadFile(output) // most tests write nothing
	return outcome, context.Cause(ctx)
}

func (s *Stage) set(trial Trial) error {
	if trial.Subject == "" {
		trial.Subject = string(s.tools.Target.File.Text)
	}
	beside := filepath.Dir(s.subject)
	files := map[string]string{
		s.subject: s.tools.reachable(trial.Subject),
		filepath.Join(beside, s.tools.TestFile()): s.tools.unchecked(trial.Test),
	}
	for name, text := range trial.Beside {
		files[filepath.Join(beside, name)] = text
	}
	if s.tools.Runner == Vitest {
		files[filepath.Join(s.dir, vitestConfigFile)] = s.tools.vitestConfig()
	}
	err := os.MkdirAll(s.box.home(), 0o700)
	for path, text := range files {
		err = errors.Join(err, replace(path, []byte(text)))
	}
	return err
}

// replace removes the file first, since it may be a link.
func replace(path string, text []byte) error {
	_ = os.Remove(path) // there may be none
	return os.WriteFile(path, text, 0o600)
}

// clear keeps a test from noting the real code's results in one run to compare with in the next.
// What it cannot remove, the next run trips over and reports.
func (s *Stage) clear() {
	_ = filepath.WalkDir(s.root, func(path string, _ fs.DirEntry, _ error) error {
		if !s.own[path] {
			_ = os.RemoveAll(path)
		}
		return nil
	})
	_ = os.RemoveAll(s.box.home())
	_ = replace(s.subject, s.tools.Target.File.Text)
}

// Complaint is the first thing that went wrong, in a few words.
func (o Outcome) Complaint() string {
	switch {
	case o.TimedOut:
		return errTimeLimit.Error()
	case len(o.Failures) > 0 && len(o.Failures[0].Problems) > 0:
		return clip.Ends(o.Failures[0].Problems[0].Message, 400)
	}
	return clip.Ends(strings.TrimSpace(o.Log), 400)
}
