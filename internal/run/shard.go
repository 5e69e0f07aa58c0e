package run

import (
	"context"
	"errors"
	"fmt"
	"os"

	"fixloop/internal/base/git"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/loop/shard"
	"fixloop/internal/report"
	"fixloop/internal/run/plan"
	"fixloop/internal/runner/known"
)

// limitToShard limits the plan to one part of its tests, and sets the shard's Split. A part
// that is left without tests has no command.
func limitToShard(ctx context.Context, p plan.Plan, request Request) (plan.Plan, error) {
	part, timesFile := request.Shard, request.ShardTimes
	command := p.Commands[0]
	owner, call, _ := known.Parse(command)
	if call.List == nil || len(p.JUnit) > 0 {
		return p, fmt.Errorf("--shard cannot split `%s`: give the own command of a runner that lists its tests", command.Shell(command.Dir))
	}
	times, err := readTimes(p, timesFile)
	if err != nil {
		return p, fmt.Errorf("--shard-times %s: %w", timesFile, err)
	}
	part.Revision = git.Revision(ctx, p.Root)
	direct, units, err := call.List(ctx, p.Site)
	if err != nil {
		return p, fmt.Errorf("--shard cannot list the tests: %w", err)
	} else if len(units) == 0 {
		return p, errors.New("--shard found no tests to split")
	}
	for i, unit := range units {
		if unit.File != "" {
			units[i].File = project.PathArg(p.Root, project.Abs(p.Root, unit.File))
		}
	}
	invocation := event.Invocation{Runner: owner.Names[0], Args: direct.Args, Dir: direct.Dir, Env: direct.Env}
	var own []event.Test
	own, part.Split = shard.Split(units, request.Name, times, *part)
	if len(own) == 0 {
		p.Commands, p.Notes = nil, append(p.Notes, fmt.Sprintf("shard %d/%d is empty: there are fewer packages or files than shards", part.Index, part.Count))
	} else if p.Commands = p.RerunOnly(invocation, own); len(p.Commands) == 0 {
		return p, fmt.Errorf("--shard cannot split `%s`", command.Shell(command.Dir))
	}
	return p, nil
}

func readTimes(p plan.Plan, name string) ([]report.Time, error) {
	if name == "" {
		return nil, nil
	}
	file, err := os.Open(project.Abs(p.Workdir, name))
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	reports, err := decodeReports(asUTF8(file))
	var times []report.Time
	for _, earlier := range reports {
		times = append(times, shard.TimesOf(earlier)...)
	}
	return times, err
}
