package exunit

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
	"strconv"
	"strings"
	"unicode/utf8"

	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

// nameVariable carries --name in a command's environment, on its way to the probe.
const nameVariable = "FIXLOOP_EXUNIT_NAME"

// longestFilters keeps a command under the size that Windows allows a batch file.
const longestFilters = 7000

var valued = []string{
	"--exclude", "--exit-status", "--export-coverage", "--formatter", "--include", "--max-cases", "--max-failures",
	"--max-requires", "--name-pattern", "-n", "--only", "--partitions", "--profile-require", "--repeat-until-failure",
	"--seed", "--slowest", "--slowest-modules", "--timeout",
}

// ofWholeRun are the flags that would drop chosen files, or fail a part of the suite for its coverage.
var ofWholeRun = []string{"--failed", "--stale", "--partitions", "--cover", "--export-coverage"}

// unicodeArguments makes Erlang read its arguments as UTF-8. With no locale, as in most containers, it reads Latin-1.
const unicodeArguments = "ERL_ZFLAGS=+fnu"

// parseCommandLine returns the arguments of `mix test`.
func parseCommandLine(words []string) (runner.Args, bool) {
	if len(words) < 2 || runner.Program(words[0]) != "mix" || words[1] != "test" {
		return nil, false
	}
	return runner.ParseArgs(words[2:], valued), true
}

// Narrow implements runner.Runner.
func (Runner) Narrow(command runner.Command, at runner.Site, to runner.Selection) (runner.Command, error) {
	args, isTest := parseCommandLine(command.Args)
	if !isTest {
		return command, fmt.Errorf("paths and --name cannot narrow `%s`: give `mix test` after --", command.Shell(command.Dir))
	}
	lines := map[string][]int{}
	for _, place := range to.Places {
		path := place.Path
		if info, err := os.Stat(path); err == nil && !info.IsDir() && filepath.Ext(path) != ".exs" {
			return command, fmt.Errorf("%s: ExUnit's tests are in .exs files", project.PathArg(at.Workdir, path))
		}
		if project.Holds(path, "mix.exs") && project.Holds(path, "test") {
			path = filepath.Join(path, "test") // or Mix would look for tests in deps as well
		}
		operand := project.PathArg(command.Dir, path)
		lines[operand] = append(lines[operand], place.Line)
	}
	var operands []string
	for _, operand := range slices.Sorted(maps.Keys(lines)) {
		if numbers := lines[operand]; !slices.Contains(numbers, 0) {
			for _, number := range numbers {
				operand += ":" + strconv.Itoa(number)
			}
		}
		operands = append(operands, operand)
	}
	if operands != nil {
		args = args.Without("")
	}
	// Mix checks its coverage threshold unless it only exports.
	if !args.Has("--export-coverage") {
		args = args.Without("--cover")
	}
	command.Args = slices.Concat(command.Args[:2], operands, args.Words())
	if to.Name != "" {
		command.Env = append(slices.Clone(command.Env), nameVariable+"="+to.Name)
	}
	return command, nil
}

// Rerun chooses tests by name, because a line may hold several and moves with every edit.
func (Runner) Rerun(of event.Invocation, root string, tests []event.Test) []runner.Command {
	args, isTest := parseCommandLine(of.Args)
	if !isTest || len(tests) == 0 || slices.ContainsFunc(tests, func(t event.Test) bool { return t.File == "" }) {
		return []runner.Command{{Args: of.Args, Dir: of.Dir, Env: of.Env}}
	}
	file := func(t event.Test) string { return project.PathArg(of.Dir, project.Abs(root, t.File)) }
	var whole, partial, filters []string
	for _, test := range tests {
		if test.Name == "" {
			whole = append(whole, file(test))
		}
	}
	whole = distinct(whole)
	for _, test := range tests {
		if _, included := slices.BinarySearch(whole, file(test)); !included {
			partial, filters = append(partial, file(test)), append(filters, "test:"+cmp.Or(test.Selector, test.Name))
		}
	}
	if filters = distinct(filters); len(strings.Join(filters, " --only ")) > longestFilters {
		whole, partial = distinct(append(whole, partial...)), nil
	}

	var commands []runner.Command
	args = args.Without(append(ofWholeRun, "")...)
	if partial != nil {
		// Filters add up, so the user's would bring other tests back. Only a skip needs its own.
		words := slices.Concat(of.Args[:2], distinct(partial), slices.DeleteFunc(slices.Clone(args), func(arg runner.Arg) bool {
			return slices.Contains([]string{"--only", "--include", "--name-pattern", "-n"}, arg.Flag) && !strings.HasPrefix(arg.Value, "skip")
		}).Words())
		for _, filter := range filters {
			words = append(words, "--only", filter)
		}
		env := slices.DeleteFunc(slices.Clone(of.Env), func(v string) bool { return strings.HasPrefix(v, nameVariable+"=") })
		if text := strings.Join(filters, ""); utf8.RuneCountInString(text) < len(text) && process.Getenv(env, "ERL_ZFLAGS") == "" {
			env = append(env, unicodeArguments)
		}
		commands = append(commands, runner.Command{Args: words, Dir: of.Dir, Env: env})
	}
	if whole != nil {
		commands = append(commands, runner.Command{Args: slices.Concat(of.Args[:2], whole, args.Words()), Dir: of.Dir, Env: of.Env})
	}
	return commands
}

func distinct(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

// Units lets Mix go as far as choosing its test files, so that the project's settings count.
func (Runner) Units(ctx context.Context, command runner.Command, at runner.Site) (event.Invocation, []event.Test, error) {
	invocation := event.Invocation{Runner: name, Tool: tool, Args: command.Args, Dir: command.Dir, Env: command.Env}
	args, isTest := parseCommandLine(command.Args)
	if !isTest || slices.ContainsFunc(args.Operands(), func(path string) bool { return !project.Holds("", project.Abs(command.Dir, path)) }) {
		return invocation, nil, errors.New("only `mix test` on whole files and folders can be split into shards")
	}
	scratch, err := os.MkdirTemp("", "fixloop-")
	if err != nil {
		return invocation, nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	command.Args = slices.Concat(command.Args[:2], args.Without("--cover").Words(), []string{"--no-start"})
	var log bytes.Buffer
	launch := runner.Launch{Site: at, Command: command, Scratch: scratch, Emit: func(event.Event) {}, Stdout: &log, Stderr: &log}
	launch.Environ = slices.Concat(at.Environ, command.Env, []string{probe.RunVariable + "=" + filepath.Dir(scratch)})
	d := newDecoder(launch)
	session, err := attach(d, true)
	if err != nil {
		return invocation, nil, err
	}
	exit, err := process.Run(ctx, launch.Spec(session))
	session.Finish(runner.Ending{Exit: exit})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return invocation, nil, err
	}
	// Left with no file to run, Mix complains of any path that it was given.
	if d.files == nil || exit.Code != 0 && !strings.Contains(log.String(), unmatchedPaths) {
		return invocation, nil, errors.New("mix did not list its test files: " + lastWords(log.String()))
	}
	var units []event.Test
	for _, file := range distinct(d.files) {
		units = append(units, event.Test{File: file})
	}
	return invocation, units, nil
}
