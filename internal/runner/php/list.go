package php

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

var reportFlag = lazy.Compile(`^--(log-|coverage-|testdox-(html|text|xml))`)

// list has the runner itself load the tests, so that its configuration and the command's filters hold.
func (c call) list(ctx context.Context, at runner.Site) (runner.Command, []event.Test, error) {
	attachLister := func(launch runner.Launch) (runner.Session, error) { return inject(launch, newLister) }
	listing, err := probe.List(ctx, at, c.with(c.line.withoutReports()), attachLister)
	err = cmp.Or(err, listing.Err())
	if err == nil && (listing.Code != 0 || listing.Events == nil) {
		err = errors.New("the runner ended (" + listing.Status + ") before it had loaded them")
	}
	if err != nil {
		return c.command, nil, fmt.Errorf("%w\n%s", err, clip.Ends(strings.TrimSpace(clip.Colour(listing.Log)), lastWords))
	}
	return c.with(c.line), listing.Tests(probe.Listed), nil
}

// withoutReports keeps PHPUnit from opening its logs, which empties them. Codeception writes its own after the tests.
func (l commandLine) withoutReports() commandLine {
	if l.runner == phpunit {
		isReport := func(arg runner.Arg) bool { return reportFlag().MatchString(arg.Flag) }
		l.args = slices.DeleteFunc(slices.Clone(l.args), isReport)
		l.args = append(runner.ParseArgs([]string{"--no-logging", "--no-coverage"}, nil), l.args...)
	}
	return l
}

// lister is a run that loads its tests and runs none.
type lister struct {
	emit  func(event.Event)
	names *namer
	tests []testRecord
}

func newLister(launch runner.Launch, first record) probe.Run[record] {
	if first.Type != "launched" {
		return nil
	}
	launch.Emit(event.Event{Type: event.RunStarted})
	return &lister{emit: launch.Emit, names: newNamer(launch.Root, first)}
}

// Add implements probe.Run.
func (l *lister) Add(from record) {
	if from.Type == "listed" {
		l.tests = append(l.tests, from.Tests...)
	} else if from.Type == "broken" && from.Test != nil { // its data provider failed, so that it is in no list
		l.tests = append(l.tests, *from.Test)
	}
}

// Finish implements probe.Run. It lists each class, or file without one, with what it needs of others.
func (l *lister) Finish(runner.Ending) {
	var units []event.Test
	index := map[string]int{}
	for _, from := range l.tests {
		class := testRecord{Class: from.Class, File: from.File, Needs: from.Needs, Suite: from.Suite, Project: from.Project}
		unit := l.names.name(class, false)
		key := cmp.Or(from.Class, from.File)
		if _, known := index[key]; !known && from.File != "" {
			index[key] = len(units)
			units = append(units, unit)
		}
		if i, known := index[key]; known {
			s := selectorOf(unit)
			s.Needs = slices.DeleteFunc(append(s.Needs, selectorOf(units[i]).Needs...), func(needed string) bool {
				return strings.HasPrefix(needed, from.Class+"::")
			})
			s.Needs = slices.Compact(slices.Sorted(slices.Values(s.Needs)))
			units[i].Selector = s.String()
		}
	}
	for _, unit := range units {
		l.emit(event.Event{Type: probe.Listed, Test: unit})
	}
}
