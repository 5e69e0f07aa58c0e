// Package plan finds a project's root, and the commands that run all or some of its tests.
package plan

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
)

// Target says which tests to run.
type Target struct {
	// Workdir is absolute and free of symlinks.
	Workdir string
	Environ []string
	// Command is what to run, in CommandDir if that is set. Without it, one is detected.
	Command    []string
	CommandDir string
	// Runner chooses among the detected runners.
	Runner string
	// JUnit holds patterns for the result files that Command writes.
	JUnit []string
	// Paths, each PATH or PATH:LINE, and Name narrow the run.
	Paths []string
	Name  string
}

// Plan is a Target resolved into commands.
type Plan struct {
	runner.Site
	Commands []runner.Command
	Cover    runner.Cover
	// Fresh is as in runner.Launch.
	Fresh bool
	// Overlapping says that several of the commands may choose the same test.
	Overlapping bool
	// Notes say what was chosen on the user's behalf.
	Notes []string

	// Whole is the command before paths or a name narrowed it, and Narrowed says that they did.
	Whole    runner.Command
	Narrowed bool
	// Configured says that the command is the project's own, and not one that was typed.
	Configured bool
	// JUnit is as in Target.
	JUnit []string

	// detected is the runner that was chosen, if one was.
	detected string
}

// New finds the root and the command for a target.
func New(target Target) (Plan, error) {
	site := runner.Site{Root: target.Workdir, Workdir: target.Workdir, Environ: target.Environ}
	plan := Plan{Site: site, JUnit: target.JUnit}
	places, err := parsePlaces(target.Paths, target.Workdir)
	if err != nil {
		return plan, err
	}
	command := runner.Command{Args: target.Command, Dir: target.Workdir}
	if target.CommandDir != "" {
		command.Dir = target.CommandDir
	}
	if len(command.Args) == 0 {
		if command, err = plan.detect(target.Runner, places); err != nil {
			return plan, err
		}
	} else {
		plan.Root = rootFor(command)
	}
	plan.Whole = command
	plan.Configured = len(target.Command) == 0 || target.CommandDir != ""
	plan.Narrowed = len(places) > 0 || target.Name != ""
	if plan.Narrowed {
		if command, err = narrow(command, plan.Site, runner.Selection{Places: places, Name: target.Name}); err != nil {
			return plan, err
		}
	}
	plan.Commands = []runner.Command{command}
	return plan, nil
}

func narrow(command runner.Command, at runner.Site, to runner.Selection) (runner.Command, error) {
	_, call, _ := known.Parse(command)
	if call.Narrow == nil {
		return command, runner.CannotNarrow(command)
	}
	return call.Narrow(at, to)
}

func parsePlaces(paths []string, workdir string) ([]runner.Place, error) {
	var places []runner.Place
	for _, path := range paths {
		place, err := parsePlace(path, workdir)
		if err != nil {
			return nil, err
		}
		places = append(places, place)
	}
	return places, nil
}

func parsePlace(text, workdir string) (runner.Place, error) {
	path := strings.TrimSuffix(text, "...") // "./..." is a habit worth honouring
	line := 0
	if colon := strings.LastIndexByte(path, ':'); colon > 0 && !project.Holds(workdir, path) {
		if n, err := strconv.Atoi(path[colon+1:]); err == nil && n > 0 {
			path = path[:colon]
			line = n
		}
	}
	resolved, err := filepath.EvalSymlinks(project.Abs(workdir, path))
	if err != nil {
		return runner.Place{}, fmt.Errorf("%s: no such file or folder (a command to run goes after --)", path)
	}
	if info, err := os.Stat(resolved); err == nil && info.IsDir() && line > 0 {
		return runner.Place{}, fmt.Errorf("%s is a folder, so it has no line %d", path, line)
	}
	return runner.Place{Path: resolved, Line: line}, nil
}

func rootFor(command runner.Command) string {
	owner, call, found := known.Parse(command)
	if !found {
		return known.NearestRoot(command.Dir)
	}
	if root, found := runner.FindRoot(owner.Marks, cmp.Or(call.Dir, command.Dir)); found {
		return root
	}
	return command.Dir
}
