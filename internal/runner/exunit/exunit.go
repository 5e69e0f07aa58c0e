// Package exunit adapts `mix test`. A probe that Elixir loads ahead of Mix records
// ExUnit's events, and the log tells why a project did not compile.
package exunit

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/environ"
	"fixloop/internal/base/lazy"
	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

const (
	name = "exunit"
	tool = "mix test"

	optionsVariable = "ELIXIR_ERL_OPTIONS"
)

//go:embed probe
var probeFiles embed.FS

var umbrella = lazy.Compile(`(?m)^[^#\n]*\bapps_path:`)

// Runner is ExUnit, as Mix runs it.
type Runner struct{}

// Names implements runner.Runner.
func (Runner) Names() []string { return []string{name} }

// Programs implements runner.Shimmer.
func (Runner) Programs() []string { return []string{"mix"} }

// AlsoAttaches implements runner.Hybrid, so that the probe hears the tests that an alias or another task runs.
func (Runner) AlsoAttaches() {}

// Marks implements runner.Runner.
func (Runner) Marks(dir string) runner.Mark {
	project, err := os.ReadFile(filepath.Join(dir, "mix.exs"))
	switch {
	case err != nil:
		return runner.Unmarked
	case umbrella().Match(project):
		return runner.Workspace
	}
	return runner.Project
}

// Detect runs the nearest Mix project, which in an umbrella may be one application.
func (Runner) Detect(at runner.Site) []runner.Choice {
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

// Claims implements runner.Runner.
func (Runner) Claims(args []string) runner.Claim {
	switch flags, isTest := parseCommandLine(mixIn(args)); {
	case isTest && !flags.Has("--dry-run", "--profile-require", "--help", "-h"):
		return runner.Direct
	case !isTest && len(args) > 1 && runner.Program(args[0]) == "mix":
		return runner.Script
	}
	return runner.Unclaimed
}

// mixIn returns the command of the Mix that an Erlang process runs, and any other command as it is.
func mixIn(args []string) []string {
	extra := slices.Index(args, "-extra")
	if extra < 0 || !strings.HasPrefix(filepath.Base(args[0]), "beam") {
		return args
	}
	if at := slices.IndexFunc(args[extra:], func(word string) bool { return runner.Program(word) == "mix" }); at >= 0 {
		return args[extra+at:]
	}
	return args
}

// Attach implements runner.Runner.
func (Runner) Attach(launch runner.Launch) (runner.Session, error) {
	return attach(newDecoder(launch), false)
}

func attach(d *decoder, listing bool) (runner.Session, error) {
	launch := d.launch
	option, err := bootOption(launch)
	if err != nil {
		return runner.Session{}, err
	}
	when := map[bool]string{true: "yes"}
	err = install(launch.Scratch, map[string]string{
		"option":  option,
		"inside":  process.Getenv(launch.Environ, probe.InsideVariable),
		"name":    process.Getenv(launch.Command.Env, nameVariable),
		"cover":   when[launch.Cover != runner.NoCover],
		"listing": when[listing],
		"script":  when[!launch.Direct || launch.Shimmed],
	})
	if err != nil {
		return runner.Session{}, err
	}
	finish, err := probe.Follow(launch.Scratch, d.add)
	if err != nil {
		return runner.Session{}, err
	}
	return runner.Session{
		Loaders: []environ.Loader{{Variable: optionsVariable, Text: option, Separator: " ", Programs: []string{"elixir", "iex"}}},
		Finish: func(ending runner.Ending) {
			if err := finish(); err != nil {
				launch.Emit(event.Event{Type: event.Error, Text: err.Error()})
			}
			d.commandEnded(ending)
		},
	}, nil
}

// bootOption makes Elixir load the probe. Options are split at every space, so the
// part of its path that may hold one comes from a variable.
func bootOption(launch runner.Launch) (string, error) {
	boot, err := filepath.Rel(process.Getenv(launch.Environ, probe.RunVariable), filepath.Join(launch.Scratch, "boot.exs"))
	path := `filename:join(os:getenv(atom_to_list('` + probe.RunVariable + `')),'` + filepath.ToSlash(boot) + `')`
	return `-eval catch(begin(application:ensure_all_started(elixir)),'Elixir.Code':require_file(unicode:characters_to_binary(` + path + `))end)`, err
}

// install writes the probe, and each setting as a file of its own, which needs no parser.
func install(dir string, settings map[string]string) error {
	files, err := fs.Sub(probeFiles, "probe")
	if err != nil {
		return err
	}
	if err := probe.Install(dir, files); err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(dir, "settings"), 0o700); err != nil {
		return err
	}
	for setting, value := range settings {
		if err := os.WriteFile(filepath.Join(dir, "settings", setting), []byte(value), 0o600); err != nil {
			return err
		}
	}
	return nil
}
