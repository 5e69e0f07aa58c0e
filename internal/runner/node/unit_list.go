package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

// The types of record with which a probe answers the task "list".
const (
	listed event.Type = "listed"
	// helper is a file that the runner loads and that has no test.
	helper event.Type = "helper"
)

// listByProbe starts the runner, whose probe stops it once it knows its files.
func listByProbe(ctx context.Context, c call, at runner.Site) (tests, helpers []string, err error) {
	scratch, err := os.MkdirTemp("", "fixloop-")
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	resolved, err := filepath.EvalSymlinks(scratch)
	if err != nil {
		return nil, nil, err
	}
	log := &clip.Buffer{Limit: 1 << 20}
	ended := false
	launch := runner.Launch{Site: at, Command: c.command(c.args), Direct: true, Scratch: resolved, Stdout: log, Stderr: log}
	launch.Environ = slices.Concat(at.Environ, c.env, []string{probe.RunVariable + "=" + filepath.Dir(resolved), probe.InsideVariable + "="})
	launch.Emit = func(e event.Event) {
		switch e.Type {
		case listed:
			tests = append(tests, e.Test.File)
		case helper:
			helpers = append(helpers, e.Test.File)
		case event.RunEnded:
			ended = e.Exit == 0 || e.Empty
		}
	}
	session, err := attach(launch, "list")
	if err != nil {
		return nil, nil, err
	}
	exit, err := process.Run(ctx, launch.Spec(session))
	session.Finish(runner.Ending{Exit: exit, Log: log.String()})
	if err == nil && !ended {
		err = c.cannotList(log.String())
	}
	return tests, helpers, errors.Join(err, context.Cause(ctx))
}

// listByOutput runs a command that prints an absolute path on each line.
func listByOutput(ctx context.Context, c call, args []string, at runner.Site) ([]string, error) {
	var stdout strings.Builder
	stderr := &clip.Buffer{Limit: 1 << 20}
	launch := runner.Launch{Site: at, Command: c.command(args), Stdout: &stdout, Stderr: stderr}
	launch.Environ = slices.Concat(at.Environ, c.env)
	exit, err := process.Run(ctx, launch.Spec())
	if err == nil && (exit.Code != 0 || exit.Stopped) {
		err = c.cannotList(stdout.String() + stderr.String())
	}
	lines := strings.FieldsFunc(stdout.String(), func(r rune) bool { return r == '\n' || r == '\r' })
	return slices.DeleteFunc(lines, func(line string) bool { return !filepath.IsAbs(line) || !project.Holds(line, ".") }), err
}

func (c call) cannotList(log string) error {
	return fmt.Errorf("%s could not list its test files: %s", c.tool.name, ownWords(log))
}

func asUnits(files []string) []event.Test {
	var units []event.Test
	for _, file := range distinct(files) {
		units = append(units, event.Test{File: file})
	}
	return units
}
