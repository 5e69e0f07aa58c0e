package heal

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/heal/flow"
	"fixloop/internal/heal/locator/seen"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/plan"
	"fixloop/internal/run/reporter"
	"fixloop/internal/run/trial"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
	"fixloop/internal/source/edit"
	"fixloop/internal/source/syntax"
)

//go:embed probe/*.cjs
var probeFiles embed.FS

// experiment is some tests, to be run as if the changes were written.
type experiment struct {
	// only names the tests. Without it, the whole command is run.
	only    []collect.Failure
	changes []edit.Change
	// base, if set, is the base commit, which then takes the place of the project.
	base trial.Variant
	// advise, if set, answers for the steps that find no element. It is called while the tests run.
	advise func(stepRecord) advice
}

// isOwn reports whether it is the user's own run: the whole command, with no change.
func (e experiment) isOwn() bool { return len(e.only) == 0 && len(e.changes) == 0 }

func (e experiment) commands(p plan.Plan) []runner.Command {
	if len(e.only) == 0 {
		return p.Commands
	}
	return p.RerunFailures(e.only)
}

// lab runs experiments with run-time healing off. All but the user's own run are trials.
type lab struct {
	plan plan.Plan
	// reports learns the secrets that the runs tell of.
	reports *reporter.Reporter
	// tell takes a note for the user.
	tell func(string)
	dir  string
	// copy is opened for the first trial.
	copy *trial.Copy
	// own is the last of the user's own runs.
	own execute.Execution
}

func newLab(plan plan.Plan, reports *reporter.Reporter, tell func(string)) (*lab, error) {
	dir, err := probe.NewFolder()
	return &lab{plan: plan, reports: reports, tell: tell, dir: dir}, err
}

func (l *lab) close() {
	_ = os.RemoveAll(l.dir)
	if l.copy != nil {
		l.copy.Close()
	}
}

// record is a line of one of the files in probe.
type record struct {
	Type, File, Hash string
	Test, Method     string
	Offers           []offer
	Step             stepRecord
}

// offer is what one recipe gave: code, a value of another type, or an error.
type offer struct{ Recipe, Code, Gave, Error string }

func (l *lab) run(ctx context.Context, e experiment) (o *observation, err error) {
	if e.isOwn() {
		if o, err = l.watch(ctx, l.plan, e, execute.Run); err == nil {
			l.own = o.Execution
		}
		return o, err
	}
	if l.copy == nil {
		if l.copy, err = trial.Open(ctx, l.plan.Root, trial.Options{}); err != nil {
			return nil, err
		}
	}
	notes, spareErr := execute.SparingOutside(ctx, l.copy.Top(), l.plan, l.own, func() { o, err = l.try(ctx, e) })
	for _, note := range notes {
		l.tell(note)
	}
	return o, cmp.Or(spareErr, err)
}

// try runs an experiment in the copy.
func (l *lab) try(ctx context.Context, e experiment) (*observation, error) {
	variant, err := l.variantOf(e)
	if err == nil {
		err = l.copy.Set(ctx, variant)
	}
	if err != nil {
		return nil, err
	}
	p := l.copy.Plan(l.plan)
	e.only = slices.Clone(e.only)
	for i, failure := range e.only {
		e.only[i].Test = l.copy.Test(failure.Test)
		e.only[i].From = l.copy.Invocation(failure.From)
	}
	p.Commands = e.commands(p)
	laid := map[string]string{}
	for _, change := range e.changes {
		laid[change.Path] = hashOf(p.Root, change.Path)
	}
	o, err := l.watch(ctx, p, e, l.copy.Run)
	if err != nil {
		return nil, err
	}
	for _, failure := range e.only {
		if suite := failure.Test.Suite; e.base != nil && o.records[suite] == nil {
			o.records[suite] = seen.At(p.Root, l.reports.Redactor).Suite(suite)
		}
	}
	for i := range o.offers {
		o.offers[i].File = l.copy.Back(o.offers[i].File)
	}
	for i := range o.steps {
		o.steps[i] = l.back(o.steps[i])
	}
	for path, hashes := range o.loaded {
		// A script may have formatted code, but data it may have written anew.
		o.ranEdited[path] = !flow.IsJSON(path) || slices.Contains(hashes, laid[path])
		// It is the real file that must not change meanwhile.
		o.loaded[path] = []string{hashOf(l.plan.Root, path)}
	}
	return o, nil
}

// back gives a step of a trial the project's own paths.
func (l *lab) back(step stepRecord) stepRecord {
	step.File = l.copy.Back(step.File)
	for i := range step.Stack {
		step.Stack[i].File = l.copy.Back(step.Stack[i].File)
	}
	return step
}

func hashOf(root, path string) string {
	text, _ := os.ReadFile(filepath.Join(root, path)) // one that is gone has changed too
	return edit.Hash(text)
}

func (l *lab) variantOf(e experiment) (trial.Variant, error) {
	if e.base != nil {
		return e.base, nil
	}
	variant := trial.Variant{}
	for _, change := range e.changes {
		path := filepath.Join(l.plan.Root, change.Path)
		info, statErr := os.Stat(path)
		name, err := filepath.Rel(l.copy.Top(), path)
		if statErr != nil {
			return nil, edit.Stale(change.Path, "the tests ran")
		} else if err != nil {
			return nil, err
		}
		variant[filepath.ToSlash(name)] = &trial.File{Data: change.After, Mode: info.Mode()}
	}
	return variant, nil
}

// watch has run carry out a plan, with heal's probe in the runners.
func (l *lab) watch(ctx context.Context, p plan.Plan, e experiment,
	run func(context.Context, plan.Plan, collect.Observer) execute.Execution) (*observation, error) {
	dir, err := os.MkdirTemp(l.dir, "run-")
	if err == nil {
		err = install(dir, p.Root, e)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot prepare the probe: %w", err)
	}
	o := newObservation()
	var secrets sync.Mutex // advice reads them while the runner tells of more
	finish, err := probe.Follow(dir, func(r record) {
		o.noteRecord(r)
		if r.Type == "question" && e.advise != nil {
			secrets.Lock()
			defer secrets.Unlock()
			answer(filepath.Join(dir, filepath.Base(r.Step.Page)), e.advise(l.back(r.Step)))
		}
	})
	if err != nil {
		return nil, err
	}
	p.Commands = slices.Clone(p.Commands)
	for i, command := range p.Commands {
		p.Commands[i] = withProbe(command, p.Environ, dir)
	}
	hide := func(told *event.Event) {
		secrets.Lock()
		defer secrets.Unlock()
		l.reports.Hide(told)
	}
	o.Execution = run(ctx, p, collect.Observer{Secret: hide, Test: o.noteTest})
	if err := finish(); err != nil {
		return nil, err
	}
	for i, failure := range o.Failures {
		// The runner's own copy does not outlast its next run.
		if page, err := os.ReadFile(project.Abs(p.Root, failure.Artifacts["html"])); err == nil {
			o.pages[i] = filepath.Join(dir, fmt.Sprintf("page-%d.html", i))
			if err := os.WriteFile(o.pages[i], page, 0o600); err != nil {
				return nil, err
			}
		}
	}
	return o, nil
}

// answer puts advice beside the page that a step asked about, all at once. Without it, the step goes on as it is.
func answer(page string, given advice) {
	text, _ := json.Marshal(given) // it always marshals
	if os.WriteFile(page+".tmp", text, 0o600) == nil {
		_ = os.Rename(page+".tmp", page+".json")
	}
}

func install(dir, root string, e experiment) error {
	settings, _ := json.Marshal(map[string]any{ // these always marshal
		"root": root, "largest": syntax.MaxBytes, "scouting": e.advise != nil, "onTrial": !e.isOwn() && e.base == nil,
	})
	return errors.Join(
		probe.Install(dir, probe.Folder(probeFiles, "probe")),
		os.WriteFile(filepath.Join(dir, "settings.json"), settings, 0o600),
	)
}

func withProbe(command runner.Command, environ []string, dir string) runner.Command {
	preload := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(dir, "preload.cjs"))
	options := process.Getenv(slices.Concat(environ, command.Env), "NODE_OPTIONS") + ` --require "` + preload + `"`
	command.Env = append(slices.Clip(command.Env),
		"NODE_OPTIONS="+strings.TrimSpace(options), "FIXLOOP_HEAL="+dir, "FIXLOOP_NO_HEAL=1")
	return command
}
