// Package tracing runs one test again in a trial, and records the calls that it makes of the project's code.
package tracing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/loop/suspects"
	"fixloop/internal/report"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/plan"
	"fixloop/internal/run/reporter"
	"fixloop/internal/run/trial"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
	"fixloop/internal/runner/probe"
)

// Request names a test, by the project's own paths.
type Request struct {
	// Of must have its Origin.
	Of   event.Invocation
	Test event.Test
	// Function and At are as in runner.Tracing.
	Function string
	At       runner.Place
	// Built says that the script has run on the project as it is now, so that what it builds is in place.
	Built bool
	// WithFile runs the other tests of its file or package too, for what they set up.
	WithFile bool
}

// Result is one run of the test. It has the project's own paths, and its text is not redacted yet.
type Result struct {
	// Trace holds what all the run's processes did.
	event.Trace
	// Status is empty if the run did not get to the end of the test.
	Status event.Status
	// Failure is the test's own, or else the first one that may have kept it from running.
	Failure *collect.Failure
	// Errors are as in collect.Outcome, and Notes as in runner.Instruments.
	Errors, Notes []string
}

// Ran reports whether the test was executed.
func (r *Result) Ran() bool { return r.Status == event.Passed || r.Status == event.Failed }

// Tracer traces tests in one copy of a project, which it holds until Close.
type Tracer struct {
	Plan     plan.Plan
	Reporter *reporter.Reporter
	// OnTrial is as in run.Options, and may be nil.
	OnTrial func(what string)

	copy *trial.Copy
}

// Close gives back the copy, if one was needed.
func (t *Tracer) Close() {
	if t.copy != nil {
		t.copy.Close()
	}
}

// Supports returns an error unless the runner of an invocation has a tracer.
func Supports(of event.Invocation) error {
	if r, _ := known.Named(of.Runner); r.Trace == nil && of.Origin != nil && len(of.Origin.JUnit) > 0 {
		return errors.New("trace does not support tests whose results come from JUnit files")
	} else if r.Trace == nil {
		return fmt.Errorf("trace does not support %s: it is for tests in Go, Python, JavaScript and TypeScript",
			cmp.Or(of.Tool, of.Runner, "this command"))
	}
	return nil
}

// Suits reports whether a failure is a test's, and comes of code that can be traced.
// A scenario's code runs in a browser, out of reach.
func Suits(f *reporter.Finding) bool {
	inCode := (f.Kind == report.Assertion || f.Kind == report.Exception) && len(f.Steps)+len(f.Artifacts) == 0
	return inCode && f.Origin.Type == event.TestEnded && Supports(f.Origin.From) == nil
}

// Files lists the project's code, which is what gets traced, by its slashed paths from the root.
func Files(ctx context.Context, root string) ([]string, error) {
	files, err := project.Files(ctx, root)
	return slices.DeleteFunc(files, func(file string) bool { return !suspects.MayBeCode(file) }), err
}

// Trace records the calls of a test.
func (t *Tracer) Trace(ctx context.Context, request Request) (Result, error) {
	if err := Supports(request.Of); err != nil {
		return Result{}, err
	}
	var best Result
	for i, way := range t.ways(request) {
		if way == afterScript && best.Ran() {
			break
		}
		result, err := t.run(ctx, request, way, true)
		if err != nil || result.Ran() && len(result.Calls)+len(result.Visits) > 0 {
			return result, err
		}
		if i == 0 || result.Ran() {
			best = result
		}
	}
	return best, nil
}

// Plain runs the test with nothing added.
func (t *Tracer) Plain(ctx context.Context, request Request) (Result, error) {
	return t.run(ctx, request, t.ways(request)[0], false)
}

// way is a way to get a test to run.
type way int

const (
	// alone calls the runner for the one test.
	alone way = iota
	// inScript runs the whole command, so that what it builds is built from the instrumented code.
	inScript
	// afterScript first runs the whole command as it is, since a step such as a linter may refuse instrumented code.
	afterScript
)

// ways returns those that may work, the quickest first.
func (t *Tracer) ways(request Request) []way {
	origin := request.Of.Origin
	sameScript := origin.Script == "" || origin.Script == reporter.ScriptDigest(origin)
	switch {
	case !sameScript || len(t.Plan.RerunOnly(request.Of, []event.Test{request.Test})) == 0:
		return []way{inScript}
	case plan.OnlyTests(plan.CommandOf(origin)):
		return []way{alone}
	case request.Built:
		return []way{alone, inScript, afterScript}
	}
	return []way{inScript, afterScript}
}

func (t *Tracer) run(ctx context.Context, request Request, how way, traced bool) (result Result, err error) {
	if err = t.reset(ctx); err != nil {
		return result, err
	}
	p := t.copy.Plan(t.Plan)
	p.Cover = runner.NoCover
	p.Fresh = true
	of := t.copy.Invocation(request.Of)
	p.Commands = []runner.Command{plan.CommandOf(of.Origin)}
	if how == afterScript {
		t.announce("running the script's steps")
		t.copy.Run(ctx, p, collect.Observer{Secret: t.Reporter.Hide})
	}
	if how != inScript {
		selected := request.Test
		if request.WithFile {
			selected = request.Test.Unit()
		}
		p.Commands = p.Rerun(of, []event.Test{t.copy.Test(selected)})
	}
	if !traced {
		t.announce("running the test without tracing")
		return t.execute(ctx, p, request.Test), context.Cause(ctx)
	}

	t.announce("tracing the test")
	scratch, err := probe.NewFolder()
	if err != nil {
		return result, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	notes, err := t.instrument(ctx, &p, request, scratch)
	if err != nil {
		return result, err
	}
	result = t.execute(ctx, p, request.Test)
	var unread []string
	result.Trace, unread = read(os.DirFS(scratch), t.copy.Back)
	result.Notes = append(notes, unread...)
	return result, context.Cause(ctx)
}

// reset makes the copy the project as it is.
func (t *Tracer) reset(ctx context.Context) (err error) {
	if t.copy == nil {
		if t.copy, err = trial.Open(ctx, t.Plan.Root, trial.Options{}); err != nil {
			return err
		}
	}
	return t.copy.Set(ctx, nil)
}

func (t *Tracer) announce(what string) {
	if t.OnTrial != nil {
		t.OnTrial(what)
	}
}

// instrument changes the copy, and the commands of its plan, so that they write traces to scratch.
func (t *Tracer) instrument(ctx context.Context, p *plan.Plan, request Request, scratch string) ([]string, error) {
	files, err := Files(ctx, t.Plan.Root)
	if err != nil {
		return nil, err
	}
	asked := runner.Tracing{
		Site: p.Site, Of: t.copy.Invocation(request.Of), Test: t.copy.Test(request.Test), Scratch: scratch,
		Function: request.Function, At: runner.Place{Path: t.copy.Inside(request.At.Path), Line: request.At.Line},
	}
	for _, file := range files {
		// A copy leaves out caches and other checkouts.
		if project.Holds(p.Root, file) {
			asked.Files = append(asked.Files, filepath.Join(p.Root, file))
		}
	}
	r, _ := known.Named(request.Of.Runner)
	instruments, err := r.Trace(asked)
	if err != nil {
		return nil, fmt.Errorf("cannot trace the test: %s", t.copy.Back(err.Error()))
	}
	for i := range p.Commands {
		env := slices.Concat(p.Commands[i].Env, instruments.Env)
		for _, loader := range instruments.Loaders {
			env = append(env, loader.AddedTo(slices.Concat(p.Environ, env)))
		}
		p.Commands[i].Env = env
	}
	var notes []string
	for _, note := range instruments.Notes {
		notes = append(notes, t.copy.Back(note))
	}
	return notes, t.lay(instruments.Files)
}

func (t *Tracer) lay(files map[string][]byte) error {
	top := t.copy.Inside(t.copy.Top())
	variant := trial.Variant{}
	for path, content := range files {
		name, err := filepath.Rel(top, path)
		if err != nil || !filepath.IsLocal(name) {
			return fmt.Errorf("cannot trace the test: %s is outside the project", path)
		}
		file := &trial.File{Data: content, Mode: 0o644}
		if info, err := os.Stat(path); err == nil {
			file.Mode = info.Mode().Perm()
		}
		variant[filepath.ToSlash(name)] = file
	}
	return t.copy.Add(variant)
}

// execute runs a plan in the copy, and tells what became of one test.
func (t *Tracer) execute(ctx context.Context, p plan.Plan, test event.Test) (result Result) {
	observer := collect.Observer{Secret: t.Reporter.Hide, Test: func(ended *event.Event) {
		if ended.Test.Identity() == test.Identity() && ended.Status != event.Excluded && ended.Status != event.NotRun {
			result.Status = ended.Status
		}
	}}
	done := t.copy.Run(ctx, p, observer)
	result.Errors = done.Errors
	own := slices.IndexFunc(done.Failures, func(f collect.Failure) bool { return f.Test.Identity() == test.Identity() })
	switch {
	case own >= 0:
		result.Status = event.Failed
		result.Failure = &done.Failures[own]
	case result.Status == event.Group:
		result.Status = event.Passed // it had failed by itself, and now only holds others
	case result.Status != "":
	case len(done.Failures) > 0:
		result.Failure = &done.Failures[0]
	case len(done.Errors) == 0 && done.Summary.Tests == 0:
		result.Errors = []string{execute.Tail(done.Log)}
	}
	return result
}
