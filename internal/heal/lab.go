package heal

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/heal/flow"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/plan"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
	"fixloop/internal/source"
	"fixloop/internal/source/edit"
	"fixloop/internal/source/syntax"
)

//go:embed probe/*.cjs
var probeFiles embed.FS

// experiment is some commands, to be run as if the changes were written.
type experiment struct {
	commands []runner.Command
	changes  []edit.Change
}

// lab runs experiments with run-time healing off. Edited files exist only in its own folder, so
// that nothing of the user's is changed even if fixloop is killed.
type lab struct {
	plan plan.Plan
	hide func(*event.Event)
	dir  string
	// results are the files of the last run of the whole command on the real source.
	results *execute.Results
	// notify, if set, takes a note for the user.
	notify func(string)
}

func newLab(plan plan.Plan, hide func(*event.Event)) (*lab, error) {
	dir, err := probe.NewFolder()
	if err != nil {
		return nil, err
	}
	return &lab{plan: plan, hide: hide, dir: dir}, nil
}

// close leaves the project's result files as they were before any experiment.
func (l *lab) close() error {
	_ = os.RemoveAll(l.dir)
	return l.restoreResults()
}

func (l *lab) restoreResults() error {
	if l.results == nil {
		return nil
	}
	defer func() { l.results = nil }()
	note, err := l.results.Restore()
	if note != "" && l.notify != nil {
		l.notify(note)
	}
	return err
}

// isReal reports whether an experiment is the user's own run.
func (l *lab) isReal(e experiment) bool {
	same := func(a, b runner.Command) bool { return a.Shell("") == b.Shell("") }
	return len(e.changes) == 0 && slices.EqualFunc(e.commands, l.plan.Commands, same)
}

// record is a line of probe/preload.cjs or probe/recipes.cjs.
type record struct {
	Type, File, Hash string
	Test, Method     string
	Offers           []offer
}

// offer is what one recipe gave: code, a value of another type, or an error.
type offer struct{ Recipe, Code, Gave, Error string }

func (l *lab) run(ctx context.Context, e experiment) (*observation, error) {
	dir, err := os.MkdirTemp(l.dir, "run-")
	if err == nil {
		err = l.install(dir, e.changes)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot prepare the overlay: %w", err)
	}
	if l.isReal(e) {
		if err := l.restoreResults(); err != nil {
			return nil, err
		}
	}
	o := newObservation()
	finish, err := probe.Follow(dir, o.noteRecord)
	if err != nil {
		return nil, err
	}
	plan := l.plan
	plan.Commands = nil
	for _, command := range e.commands {
		plan.Commands = append(plan.Commands, l.withProbe(command, dir))
	}
	o.Execution = execute.Run(ctx, plan, collect.Observer{Secret: l.hide, Test: o.noteTest})
	if err := finish(); err != nil {
		return nil, err
	}
	if l.isReal(e) {
		l.results, err = execute.KeepResults(ctx, plan, o.Execution)
		if err != nil {
			return nil, err
		}
	}
	for i, failure := range o.Failures {
		// The runner's own copy does not outlast its next run.
		if page, err := os.ReadFile(project.Abs(plan.Root, failure.Artifacts["html"])); err == nil {
			o.pages[i] = filepath.Join(dir, fmt.Sprintf("page-%d.html", i))
			if err := os.WriteFile(o.pages[i], page, 0o600); err != nil {
				return nil, err
			}
		}
	}
	return o, nil
}

func (l *lab) install(dir string, changes []edit.Change) error {
	err := probe.Install(dir, probe.Folder(probeFiles, "probe"))
	copies := map[string]string{}
	for i, change := range changes {
		copies[change.Path] = "copy-" + strconv.Itoa(i)
		text := string(change.After)
		if !flow.IsJSON(change.Path) {
			text += "\n// @ts-ignore\n;globalThis.fixloopEvaluated?.(" + source.Quote(change.Path, '"') + ");\n"
		}
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, copies[change.Path]), []byte(text), 0o600))
	}
	plan, planErr := json.Marshal(map[string]any{"root": l.plan.Root, "largest": syntax.MaxBytes, "copies": copies})
	return errors.Join(err, planErr, os.WriteFile(filepath.Join(dir, "plan.json"), plan, 0o600))
}

func (l *lab) withProbe(command runner.Command, dir string) runner.Command {
	preload := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(dir, "preload.cjs"))
	options := process.Getenv(slices.Concat(l.plan.Environ, command.Env), "NODE_OPTIONS") + ` --require "` + preload + `"`
	command.Env = append(slices.Clip(command.Env), "NODE_OPTIONS="+strings.TrimSpace(options), "FIXLOOP_HEAL="+dir, "FIXLOOP_NO_HEAL=1")
	return command
}
