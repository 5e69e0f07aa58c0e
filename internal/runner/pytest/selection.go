package pytest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

// These variables of a command are on their way to the plugin.
const (
	// nameVariable carries --name.
	nameVariable = "FIXLOOP_PYTEST_NAME"
	// partVariable marks a narrowed command. No run has yet shown whether it would take thresholdFlag.
	partVariable = "FIXLOOP_PYTEST_PART"
	partMark     = partVariable + "=1"
)

// thresholdFlag is pytest-cov's, and fatal without that plugin.
const thresholdFlag = "--cov-fail-under"

// longestOperands keeps a command under the size that Windows allows.
const longestOperands = 24_000

// subsetting are the flags, pytest's and common plugins', that keep some of the tests that are
// named: by what an earlier run left behind, by what has changed, or as one job's share.
var subsetting = []string{
	"--lf", "--last-failed", "--sw", "--stepwise", "--sw-skip", "--stepwise-skip", "--testmon", "--testmon-forceselect", "--picked",
	"--splits", "--shard-id", "--num-shards", "--test-group", "--test-group-count",
}

// Narrow implements runner.Runner.
func (Runner) Narrow(command runner.Command, at runner.Site, to runner.Selection) (runner.Command, error) {
	line, isPytest := parseCommandLine(command.Args, func(word string) bool {
		path, _, _ := strings.Cut(word, "::")
		info, err := os.Stat(project.Abs(command.Dir, path))
		return err == nil && (info.IsDir() || filepath.Ext(path) == ".py")
	})
	if !isPytest {
		return command, fmt.Errorf("paths and --name cannot narrow `%s`: give pytest's own command after --", command.Shell(command.Dir))
	}
	var operands []string
	for _, place := range to.Places {
		within, err := nodeAt(place)
		if err != nil {
			return command, fmt.Errorf("%s: %w", project.PathArg(at.Workdir, place.Path), err)
		}
		operands = append(operands, nodeID(command.Dir, place.Path, within))
	}
	if operands != nil {
		command.Args = line.with(outermost(operands))
	} else {
		command.Args = slices.Concat(line.program, line.args.Words())
	}
	command.Env = append(slices.Clone(command.Env), partMark)
	if to.Name != "" {
		command.Env = append(command.Env, nameVariable+"="+to.Name)
	}
	return command, nil
}

// nodeAt returns the part of a place's node id that follows its path.
func nodeAt(place runner.Place) (string, error) {
	info, err := os.Stat(place.Path)
	switch extension := filepath.Ext(place.Path); {
	case err != nil:
		return "", err
	case info.IsDir(), extension == ".txt", extension == ".rst": // pytest reads those two as doctests
		return "", nil
	case extension != ".py":
		return "", errors.New("pytest cannot run this kind of file")
	case place.Line == 0:
		return "", nil
	}
	source, err := os.ReadFile(place.Path)
	if err != nil {
		return "", err
	}
	if names := definitionsAround(string(source), place.Line); names != nil {
		return strings.Join(names, "::"), nil
	}
	return "", fmt.Errorf("line %d is in no test", place.Line)
}

func nodeID(dir, file, within string) string {
	return strings.TrimSuffix(project.PathArg(dir, file)+"::"+within, "::")
}

// outermost sorts node ids and drops those that another one includes, which some
// versions of pytest would run twice and others would take for the only ones wanted.
func outermost(ids []string) []string {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		for i, char := range id {
			if char == '/' || char == '[' || strings.HasPrefix(id[i:], "::") {
				if _, included := slices.BinarySearch(ids, id[:i]); included {
					return true
				}
			}
		}
		return false
	})
}

// Rerun gives one command, which names tests by their node ids or, if they are too many, by their files.
func (Runner) Rerun(of event.Invocation, root string, tests []event.Test) []runner.Command {
	command := runner.Command{Args: of.Args, Dir: of.Dir, Env: of.Env}
	line, isPytest := parseCommandLine(of.Args, anyOperand)
	var ids, files []string
	allNamed := true
	for _, test := range tests {
		// The suite is the file that pytest collects, while a test can be declared in another.
		file := cmp.Or(test.Suite, test.File)
		if file == "" {
			return []runner.Command{command}
		}
		within := test.Selector
		if within == "" && test.Name != filepath.Base(file) {
			within = test.Name
		}
		file = project.Abs(root, file)
		ids, files = append(ids, nodeID(of.Dir, file, within)), append(files, nodeID(of.Dir, file, ""))
		allNamed = allNamed && test.Name != ""
	}
	if !isPytest || ids == nil {
		return []runner.Command{command}
	}
	if ids = outermost(ids); len(strings.Join(ids, " ")) > longestOperands {
		ids, allNamed = outermost(files), false
	}
	if allNamed {
		command.Env = slices.DeleteFunc(slices.Clone(of.Env), func(v string) bool { return strings.HasPrefix(v, nameVariable+"=") })
	}
	if line.args.Has("--splits") { // alone, --group may well be the project's own flag
		line.args = line.args.Without("--group")
	}
	if line.args.Has(thresholdFlag) {
		line.args = append(line.args.Without(thresholdFlag), thresholdOf(0))
	}
	command.Args = line.with(ids, subsetting...)
	return []runner.Command{command}
}

func thresholdOf(percent float64) runner.Arg {
	return runner.ParseArgs([]string{fmt.Sprintf("%s=%g", thresholdFlag, percent)}, nil)[0]
}

// Units asks pytest to collect, and lists the files that hold tests or cannot be loaded.
func (Runner) Units(ctx context.Context, command runner.Command, at runner.Site) (event.Invocation, []event.Test, error) {
	var invocation event.Invocation
	line, isPytest := parseCommandLine(command.Args, anyOperand)
	if !isPytest {
		return invocation, nil, errors.New("only pytest's own command can be split into shards")
	}
	scratch, err := os.MkdirTemp("", "fixloop-")
	if err != nil {
		return invocation, nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if scratch, err = filepath.EvalSymlinks(scratch); err != nil {
		return invocation, nil, err
	}

	var log bytes.Buffer
	var refusal error
	units := map[string]event.Test{}
	launch := runner.Launch{Site: at, Command: command, Direct: true, Stdout: &log, Stderr: &log}
	launch.Environ = slices.Concat(at.Environ, command.Env, []string{probe.RunVariable + "=" + scratch, "COVERAGE_FILE=" + filepath.Join(scratch, ".coverage")})
	if launch.Scratch, err = os.MkdirTemp(scratch, ""); err != nil {
		return invocation, nil, err
	}
	launch.Emit = func(e event.Event) {
		switch {
		case e.Type == event.RunStarted:
			invocation = *e.Invocation
		case e.Type == event.Error:
			refusal = errors.New(e.Text)
		case e.Type == event.Failure && e.Test.Suite == "":
			refusal = errors.New("pytest cannot collect the tests: " + e.Problems[0].Message)
		case e.Test.Suite != "" && e.Status != event.Excluded:
			units[e.Test.Suite] = event.Test{Suite: e.Test.Suite, File: project.Abs(at.Root, e.Test.Suite)}
		}
	}
	session, err := attach(launch, true)
	if err != nil {
		return invocation, nil, err
	}
	// With -x, a file that does not load would end the list.
	session.Args = slices.Concat(line.withPlugin(), line.args.Words(), []string{"--collect-only", "--maxfail=0"})
	exit, err := process.Run(ctx, launch.Spec(session))
	session.Finish(runner.Ending{Exit: exit, Log: log.String()})
	if err = cmp.Or(err, ctx.Err(), refusal); err != nil {
		return invocation, nil, err
	}
	if line, _ = parseCommandLine(invocation.Args, anyOperand); strings.Contains(strings.Join(line.args.Operands(), " "), "::") {
		return invocation, nil, errors.New("shards are made of whole files, so the command cannot name single tests")
	}
	return invocation, slices.SortedFunc(maps.Values(units), func(a, b event.Test) int { return cmp.Compare(a.Suite, b.Suite) }), nil
}
