// Package trial runs tests on a variant of a project: another commit, a mix of two, an edit.
// The variant is laid out in a private copy, so nothing of the user's is written, even if fixloop is killed.
package trial

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"fixloop/internal/base/git"
	"fixloop/internal/event"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/plan"
	"fixloop/internal/runner"
)

// Variant holds the files that take the place of the project's, by their slashed paths from Copy.Top.
// A nil file is one that the variant lacks.
type Variant map[string]*File

// Options choose a copy. The zero value is the whole project, as its tests see it.
type Options struct {
	// Purpose keeps this copy apart from the usual one.
	Purpose string
	// Omit, if set, names the files and folders to leave out, by their slashed paths from the top.
	// Such a copy is given neither the project's repository nor its neighbours, and Set leaves it no cache.
	Omit func(name string) bool
}

// Copy is a private copy of a project, which one goroutine of one fixloop has at a time.
type Copy struct {
	mirror
	slot slot
	// differing lists the files in which the variant that is set is not the project.
	differing []string
	opened    string
}

// Open takes the copy of the project at root, which is empty or out of date until Set is called.
func Open(ctx context.Context, root string, options Options) (*Copy, error) {
	top, isRepository := TopOf(ctx, root)
	taken, err := takeSlot(top, options.Purpose)
	if err != nil {
		return nil, err
	}
	c := &Copy{slot: taken}
	c.paths = paths{original: top, copy: filepath.Join(taken.folder, "in", lastFolders(top)), alias: aliasOf(top)}
	c.omit = options.Omit
	c.caches = map[string]bool{}
	c.load(c.manifest())
	if err = os.MkdirAll(filepath.Dir(c.copy), 0o700); err == nil {
		err = makeFolder(c.copy)
	}
	if err == nil && isRepository && options.Omit == nil {
		err = git.Lend(ctx, top, filepath.Join(c.copy, ".git"))
	}
	if err != nil {
		c.Close()
		return nil, cannotCopy(err)
	}
	if options.Omit == nil {
		c.linkNeighbours()
	}
	return c, nil
}

func (c *Copy) manifest() string { return filepath.Join(c.slot.folder, "copied") }

// Top is the real folder that is copied: the repository's top level, or else the root.
func (c *Copy) Top() string { return c.original }

// Close gives the copy back. It stays on disk, within the bounds of the private folder.
func (c *Copy) Close() {
	c.save(c.manifest())
	size := c.size
	for name := range c.caches {
		size += sizeOf(filepath.Join(c.copy, name))
	}
	c.slot.release(c.original, size)
}

// Set makes the copy the project as it is now, with a variant's files. Of what earlier trials wrote, only caches stay.
func (c *Copy) Set(ctx context.Context, variant Variant) error {
	c.differing = nil
	c.listed = sync.OnceValue(func() map[string]bool { return listedIn(ctx, c.original) })
	laid := Variant{}
	for _, name := range slices.Sorted(maps.Keys(variant)) {
		original, err := read(filepath.Join(c.original, name), recordBudget)
		if err != nil || !original.Equal(variant[name]) {
			c.differing = append(c.differing, name)
			laid[name] = variant[name]
		}
	}
	err := c.sync(ctx, laid)
	for _, name := range c.differing {
		if err == nil {
			err = c.layAt(c.twins(name), variant[name])
		}
	}
	if err == nil {
		err = c.installGuard()
	}
	if err != nil {
		return cannotCopy(err)
	}
	return nil
}

// Add lays further files over the variant that is set. Unlike Set, it keeps what trials have written, such as a build.
func (c *Copy) Add(files Variant) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		c.differing = append(c.differing, name)
		if err := c.layAt(append(c.twins(name), name), files[name]); err != nil {
			return cannotCopy(err)
		}
	}
	return c.installGuard()
}

func (c *Copy) layAt(names []string, file *File) error {
	for _, name := range names {
		if err := c.lay(name, file); err != nil {
			return err
		}
	}
	return nil
}

func cannotCopy(err error) error { return fmt.Errorf("cannot copy the project: %w", err) }

// Differing lists the files in which the variant that is set is not the project.
func (c *Copy) Differing() []string { return c.differing }

// Site returns the copy's counterpart of a place in the project.
func (c *Copy) Site(original runner.Site) runner.Site {
	site := runner.Site{Root: c.Inside(original.Root), Workdir: c.Inside(original.Workdir)}
	site.Environ = c.guarded(each(original.Environ, c.Inside), site.Root)
	return site
}

// Invocation returns the copy's counterpart of a runner's invocation.
func (c *Copy) Invocation(original event.Invocation) event.Invocation {
	return translator(c.Inside).invocation(original)
}

// Original is the reverse of Invocation.
func (c *Copy) Original(inside event.Invocation) event.Invocation {
	return translator(c.Back).invocation(inside)
}

// Test returns the copy's counterpart of a test.
func (c *Copy) Test(original event.Test) event.Test { return translator(c.Inside).test(original) }

// Plan returns the copy's counterpart of a plan. Its Rerun takes what Invocation and Test return.
func (c *Copy) Plan(original plan.Plan) plan.Plan {
	p := original
	p.Site = c.Site(original.Site)
	p.JUnit = each(original.JUnit, c.Inside)
	p.Whole = c.Command(original.Whole)
	p.Commands = each(original.Commands, c.Command)
	return p
}

// Command returns the copy's counterpart of a command.
func (c *Copy) Command(original runner.Command) runner.Command {
	return runner.Command{
		Args: each(original.Args, c.Inside), Dir: c.Inside(original.Dir), Env: each(original.Env, c.Inside),
		Origin: translator(c.Inside).origin(original.Origin),
	}
}

// Run runs a plan that Plan has made, on the variant that is set. All that it tells has the project's own paths, but
// for artifacts. If the tests are seen to load the project's file in place of the variant's, that is its first error.
func (c *Copy) Run(ctx context.Context, p plan.Plan, observer collect.Observer) execute.Execution {
	back := translator(c.Back)
	if record := observer.Test; record != nil {
		observer.Test = func(ended *event.Event) { record(new(back.event(*ended))) }
	}
	p.Commands = each(p.Commands, c.guardedCommand)
	opened := watchOpens(c.realFiles())
	done := execute.Run(ctx, p, observer)
	c.opened = opened()
	if escaped := c.escaped(done); escaped != "" {
		done.Errors = slices.Insert(done.Errors, 0, Escape(escaped))
	}
	failure := func(f collect.Failure) collect.Failure {
		return collect.Failure{Event: back.event(f.Event), From: back.invocation(f.From)}
	}
	done.Invocations = each(done.Invocations, back.invocation)
	done.Failures = each(done.Failures, failure)
	done.Flaky = each(done.Flaky, failure)
	done.Cached = each(done.Cached, failure)
	done.Healed, done.Covered = each(done.Healed, back.event), each(done.Covered, back.event)
	done.Running = each(done.Running, back.test)
	done.Errors, done.Notes = each(done.Errors, c.Back), each(done.Notes, c.Back)
	done.Log = c.Back(done.Log)
	return done
}
