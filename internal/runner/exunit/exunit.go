// Package exunit adapts `mix test`. A probe that Elixir loads ahead of Mix records
// ExUnit's events, and the log tells why a project did not compile.
package exunit

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"fixloop/internal/environ"
	"fixloop/internal/event"
	"fixloop/internal/lazy"
	"fixloop/internal/process"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

const (
	name = "exunit"
	tool = "mix test"

	optionsVariable = "ELIXIR_ERL_OPTIONS"
	// bootVariable holds the probe's path, since the options are split at every space.
	bootVariable = "FIXLOOP_EXUNIT"
	bootOption   = `-eval catch(begin(application:ensure_all_started(elixir)),` +
		`'Elixir.Code':require_file(unicode:characters_to_binary(os:getenv(atom_to_list('` + bootVariable + `'))))end)`
)

//go:embed probe/*.exs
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
	case umbrella.Match(project):
		return runner.Workspace
	}
	return runner.Project
}

// Detect runs the nearest Mix project, which in an umbrella may be one application.
func (Runner) Detect(at runner.Site) []runner.Choice {
	command := runner.Command{Args: []string{"mix", "test"}, Dir: at.Root}
	for folder := range runner.Upwards(at.Workdir) {
		if runner.Holds(folder, "mix.exs") {
			command.Dir = folder
			break
		}
	}
	if below := runner.PathArg(command.Dir, at.Workdir); strings.HasPrefix(below, "test/") {
		command.Args = append(command.Args, below)
	}
	return []runner.Choice{{Runner: name, Command: command}}
}

// Claims implements runner.Runner.
func (Runner) Claims(args []string) runner.Claim {
	switch flags, isTest := parseCommandLine(args); {
	case isTest && !flags.Has("--dry-run", "--profile-require", "--help", "-h"):
		return runner.Direct
	case !isTest && len(args) > 1 && runner.Program(args[0]) == "mix":
		return runner.Script
	}
	return runner.Unclaimed
}

// Attach implements runner.Runner.
func (Runner) Attach(launch runner.Launch) (runner.Session, error) {
	if !launch.Direct && !runner.Holds(launch.Root, "mix.exs") {
		return runner.Session{}, nil
	}
	return attach(newDecoder(launch), false)
}

func attach(d *decoder, listing bool) (runner.Session, error) {
	launch := d.launch
	when := map[bool]string{true: "yes"}
	err := install(launch.Scratch, map[string]string{
		"inside":  process.Getenv(launch.Environ, probe.InsideVariable),
		"name":    process.Getenv(launch.Command.Env, nameVariable),
		"cover":   when[launch.Cover != runner.NoCover],
		"listing": when[listing],
		"script":  when[!launch.Direct],
	})
	if err != nil {
		return runner.Session{}, err
	}
	finish, err := probe.Follow(launch.Scratch, d.add)
	if err != nil {
		return runner.Session{}, err
	}
	session := runner.Session{
		Env: []string{bootVariable + "=" + filepath.Join(launch.Scratch, "boot.exs")},
		Finish: func(ending runner.Ending) {
			if err := finish(); err != nil {
				launch.Emit(event.Event{Type: event.Error, Text: err.Error()})
			}
			d.commandEnded(ending)
		},
	}
	if !strings.Contains(process.Getenv(launch.Environ, optionsVariable), bootOption) {
		session.Loaders = []environ.Loader{{Variable: optionsVariable, Text: bootOption, Separator: " ", Programs: []string{"elixir"}}}
	}
	return session, nil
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
