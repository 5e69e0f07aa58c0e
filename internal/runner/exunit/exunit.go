// Package exunit adapts `mix test`. A probe that Elixir loads ahead of Mix records
// ExUnit's events, and the log tells why a project did not compile.
package exunit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/runner"
)

const name = "exunit"

var umbrella = lazy.Compile(`(?m)^[^#\n]*\bapps_path:`)

// New returns the runner for ExUnit, as Mix runs it.
func New() runner.Runner {
	return runner.Runner{
		Names:    []string{name},
		Marks:    marks,
		Detect:   detect,
		Parse:    parse,
		StandIns: []string{"mix"},
		Listen:   attach, // for the tests that an alias or another task runs
	}
}

func marks(dir string) runner.Mark {
	text, err := os.ReadFile(filepath.Join(dir, "mix.exs"))
	switch {
	case err != nil:
		return runner.Unmarked
	case umbrella().Match(text):
		return runner.Workspace
	}
	return runner.Project
}

// detect runs the nearest Mix project, which in an umbrella may be one application.
func detect(at runner.Site) []runner.Choice {
	command := runner.Command{Args: []string{"mix", "test"}, Dir: at.Root}
	for folder := range project.Upwards(at.Workdir) {
		if project.Holds(folder, "mix.exs") {
			command.Dir = folder
			break
		}
	}
	if below := project.PathArg(command.Dir, at.Workdir); strings.HasPrefix(below, "test/") {
		command.Args = append(command.Args, below)
	}
	return []runner.Choice{{Runner: name, Command: command}}
}

// parse takes `mix test` for the runner itself, and any other task of Mix for a script.
func parse(command runner.Command) (runner.Call, bool) {
	words := withoutErlang(command.Args)
	if !isMixTest(words) {
		return runner.Call{}, len(command.Args) > 1 && isMix(command.Args[0])
	}
	test := mixTest{command, runner.ParseArgs(words[2:], valued)}
	if test.args.Has("--dry-run", "--profile-require", "--help", "-h") {
		return runner.Call{}, false
	}
	return runner.Call{Attach: attach, Narrow: test.narrow, Rerun: test.rerun, List: test.list}, true
}

func isMix(program string) bool { return runner.Program(program) == "mix" }

func isMixTest(words []string) bool { return len(words) > 1 && isMix(words[0]) && words[1] == "test" }

// withoutErlang returns Mix's command from that of the Erlang process that runs it, and any other as it is.
func withoutErlang(words []string) []string {
	extra := slices.Index(words, "-extra")
	if extra < 0 || !strings.HasPrefix(filepath.Base(words[0]), "beam") {
		return words
	}
	return words[extra+max(0, slices.IndexFunc(words[extra:], isMix)):]
}
