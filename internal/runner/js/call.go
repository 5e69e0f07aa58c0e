package js

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// Dialect is how a runtime's own test command is told what to run.
type Dialect struct {
	// WholeFlags suit only a whole run, as a threshold of coverage does. FileFlags choose files, and NameFlags tests.
	WholeFlags, FileFlags, NameFlags []string
	// Filter returns the arguments that choose tests by a pattern.
	Filter func(pattern string) []string
	// These return the pattern for a test's Selector, for a selection's Name, and for a line.
	SelectorPattern, NamePattern func(string) string
	PatternAt                    PatternAt
}

// Call is a runtime's own test command: `bun test` or `deno test`.
type Call struct {
	Dialect *Dialect
	Command runner.Command
	// Launcher holds the words up to "test".
	Launcher []string
	Args     runner.Args
	// Dir is the folder in which it works.
	Dir string
}

// Parser recognises one runtime's test command.
type Parser func(runner.Command) (Call, bool)

// TestsAmong returns the steps that are a runtime's test command.
func TestsAmong(steps []runner.Step, parse Parser) (tests []runner.Step) {
	for _, step := range steps {
		if _, isTest := parse(step.Command); isTest {
			tests = append(tests, step)
		}
	}
	return tests
}

// NarrowScript narrows a script's only call of the tests, which then runs without the script.
func NarrowScript(
	script runner.Command, tests []runner.Step, parse Parser, at runner.Site, to runner.Selection,
) (runner.Command, error) {
	if len(tests) != 1 || tests[0].Opaque {
		return script, runner.CannotNarrow(script)
	}
	c, _ := parse(Alone(tests[0], at.Environ))
	return c.Narrow(at, to)
}

var scriptFile = lazy.Compile(`\.(?:[cm]?[jt]sx?|md)$`)

// Narrow suits runner.Call.
func (c Call) Narrow(_ runner.Site, to runner.Selection) (runner.Command, error) {
	for _, place := range to.Places {
		if info, err := os.Stat(place.Path); err == nil && !info.IsDir() && !scriptFile().MatchString(place.Path) {
			return c.Command, fmt.Errorf("%s is neither JavaScript nor TypeScript", filepath.Base(place.Path))
		}
	}
	chosen, err := ChoosePlaces(to, c.Dialect.NamePattern(to.Name), c.Dialect.PatternAt)
	return c.part(chosen), err
}

// Rerun suits runner.Call.
func (c Call) Rerun(root string, tests []event.Test) (commands []runner.Command) {
	tests = slices.Clone(tests)
	for i, test := range tests {
		if test.File == "" {
			return []runner.Command{c.Command}
		}
		tests[i].File = project.Abs(root, test.File)
	}
	patternOf := func(test event.Test) string { return c.Dialect.SelectorPattern(test.Selector) }
	for _, chosen := range ChooseTests(tests, patternOf) {
		commands = append(commands, c.part(chosen))
	}
	return commands
}

// part returns the command for some of the tests.
func (c Call) part(chosen Choice) runner.Command {
	words := slices.Clone(c.Launcher)
	args := c.Args.Without(c.Dialect.WholeFlags...)
	if len(chosen.Files) > 0 {
		args = args.Without("").Without(c.Dialect.FileFlags...)
	}
	for _, file := range chosen.Files {
		words = append(words, pathArg(c.Dir, file))
	}
	if chosen.Pattern != "" {
		args = args.Without(c.Dialect.NameFlags...)
		words = append(words, c.Dialect.Filter(chosen.Pattern)...)
	}
	return runner.Command{Args: append(words, args.Words()...), Dir: c.Command.Dir, Env: c.Command.Env}
}

// pathArg starts with a dot, without which Bun takes it for a part of a name.
func pathArg(dir, path string) string {
	arg := project.PathArg(dir, path)
	if filepath.IsAbs(arg) || strings.HasPrefix(arg, "./") || strings.HasPrefix(arg, "../") {
		return arg
	}
	return "./" + arg
}
