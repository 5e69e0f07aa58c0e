package node

import (
	"context"
	"fmt"
	"strings"

	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

// helper is the type of record for a file that the runner loads and that has no test.
const helper event.Type = "helper"

// listByProbe starts the runner, whose probe stops it once it knows its files.
func listByProbe(ctx context.Context, c call, at runner.Site) (tests, helpers []string, err error) {
	listing, err := probe.List(ctx, at, c.part(c.args), attach)
	var ended, failed bool
	for _, e := range listing.Events {
		switch e.Type {
		case probe.Listed:
			tests = append(tests, e.Test.File)
		case helper:
			helpers = append(helpers, e.Test.File)
		case event.Failure:
			failed = true
		case event.RunEnded:
			ended = e.Exit == 0 || e.Empty
		}
	}
	if err == nil && (failed || !ended) {
		err = c.cannotList(listing.Log)
	}
	return tests, helpers, err
}

// listingOutput runs the runner with other arguments and no probe, and returns its stdout.
func listingOutput(ctx context.Context, c call, args []string, at runner.Site) (string, error) {
	var stdout strings.Builder
	listing, err := probe.List(ctx, at, c.part(args), func(launch runner.Launch) (runner.Session, error) {
		session := runner.Session{Stdout: &stdout, Finish: func(runner.Ending) {}}
		session.Args, session.Env = asInScript(launch.Command, launch.Site)
		return session, nil
	})
	if err == nil && (listing.Code != 0 || listing.Stopped) {
		err = c.cannotList(stdout.String() + listing.Log)
	}
	return stdout.String(), err
}

func (c call) cannotList(log string) error {
	return fmt.Errorf("%s could not list its test files: %s", c.tool.name, logExcerpt(log))
}

func asUnits(files []string) []event.Test {
	var units []event.Test
	for _, file := range distinct(files) {
		units = append(units, event.Test{File: file})
	}
	return units
}
