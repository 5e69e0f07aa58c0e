package exunit

import (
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

const (
	// nameVariable carries --name in a command's environment, on its way to the probe.
	nameVariable = "FIXLOOP_EXUNIT_NAME"
	// longestFilters keeps a command under the size that Windows allows a batch file.
	longestFilters = 7000
)

// valued are the flags that take the next word.
var valued = []string{
	"--exclude", "--exit-status", "--export-coverage", "--formatter", "--include", "--max-cases", "--max-failures",
	"--max-requires", "--name-pattern", "-n", "--only", "--partitions", "--profile-require", "--repeat-until-failure",
	"--seed", "--slowest", "--slowest-modules", "--timeout",
}

// mixTest is a `mix test` command, and the arguments that follow those two words.
type mixTest struct {
	command runner.Command
	args    runner.Args
}

// with returns the command with other arguments.
func (m mixTest) with(words ...[]string) runner.Command {
	command := m.command
	command.Args = slices.Concat(command.Args[:2], slices.Concat(words...))
	command.Env = slices.Clone(command.Env)
	return command
}

func (m mixTest) narrow(at runner.Site, to runner.Selection) (runner.Command, error) {
	lines := map[string][]int{}
	for _, place := range to.Places {
		path := place.Path
		if info, err := os.Stat(path); err == nil && !info.IsDir() && filepath.Ext(path) != ".exs" {
			return m.command, fmt.Errorf("%s: ExUnit's tests are in .exs files", project.PathArg(at.Workdir, path))
		}
		if project.Holds(path, "mix.exs") && project.Holds(path, "test") {
			path = filepath.Join(path, "test") // or Mix would look for tests in deps as well
		}
		operand := project.PathArg(m.command.Dir, path)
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
	args := m.args
	if operands != nil {
		args = args.Without("")
	}
	if !args.Has("--export-coverage") { // Mix checks its coverage threshold unless it only exports
		args = args.Without("--cover")
	}
	command := m.with(operands, args.Words())
	if to.Name != "" {
		command.Env = append(command.Env, nameVariable+"="+to.Name)
	}
	return command, nil
}

// rerun chooses tests by name, because a line may hold several and moves with every edit.
func (m mixTest) rerun(root string, tests []event.Test) []runner.Command {
	file := func(test event.Test) string { return project.PathArg(m.command.Dir, project.Abs(root, test.File)) }
	var whole, partial, filters []string
	for _, test := range tests {
		if test.File == "" {
			return []runner.Command{m.command}
		}
		if test.Name == "" {
			whole = append(whole, file(test))
		}
	}
	whole = distinct(whole)
	for _, test := range tests {
		if _, included := slices.BinarySearch(whole, file(test)); !included {
			partial = append(partial, file(test))
			filters = append(filters, "test:"+cmp.Or(test.Selector, test.Name))
		}
	}
	filters = distinct(filters)

	// These flags would drop chosen files, or fail a part of the suite for its coverage.
	m.args = m.args.Without("", "--failed", "--stale", "--partitions", "--cover", "--export-coverage")
	var commands []runner.Command
	if len(strings.Join(filters, " --only ")) > longestFilters {
		whole = append(whole, partial...)
	} else if partial != nil {
		commands = append(commands, m.only(distinct(partial), filters))
	}
	if whole != nil {
		commands = append(commands, m.with(distinct(whole), m.args.Words()))
	}
	return commands
}

// only replaces the user's filters, which would add to ours. A skipped test still needs its own.
func (m mixTest) only(files, filters []string) runner.Command {
	args := slices.DeleteFunc(slices.Clone(m.args), func(arg runner.Arg) bool {
		isFilter := slices.Contains([]string{"--only", "--include", "--name-pattern", "-n"}, arg.Flag)
		return isFilter && !strings.HasPrefix(arg.Value, "skip")
	})
	command := m.with(files, args.Words())
	for _, filter := range filters {
		command.Args = append(command.Args, "--only", filter)
	}
	command.Env = slices.DeleteFunc(command.Env, func(v string) bool { return strings.HasPrefix(v, nameVariable+"=") })
	// With no locale, as in most containers, Erlang reads its arguments as Latin-1.
	text := strings.Join(filters, "")
	if utf8.RuneCountInString(text) < len(text) && process.Getenv(command.Env, "ERL_ZFLAGS") == "" {
		command.Env = append(command.Env, "ERL_ZFLAGS=+fnu")
	}
	return command
}

// list lets Mix go as far as choosing its test files, so that the project's settings count.
func (m mixTest) list(ctx context.Context, at runner.Site) (runner.Command, []event.Test, error) {
	for _, path := range m.args.Operands() {
		if !project.Holds("", project.Abs(m.command.Dir, path)) {
			return m.command, nil, errors.New("only `mix test` on whole files and folders can be split into shards")
		}
	}
	listing, err := probe.List(ctx, at, m.with(m.args.Without("--cover").Words(), []string{"--no-start"}), attach)
	if err != nil {
		return m.command, nil, err
	}
	files := listing.Tests(probe.Listed)
	// Left with no file to run, Mix complains of any path that it was given.
	if files == nil || listing.Code != 0 && !strings.Contains(listing.Log, unmatchedPaths) {
		return m.command, nil, errors.New("mix did not list its test files: " + lastError(listing.Log))
	}
	slices.SortFunc(files, func(a, b event.Test) int { return cmp.Compare(a.File, b.File) })
	return m.command, slices.Compact(files), nil
}

func distinct(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }
