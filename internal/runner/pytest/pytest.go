// Package pytest adapts pytest. A plugin on PYTHONPATH records what pytest
// reports, and this package turns those records into events.
package pytest

import (
	"archive/zip"
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"fixloop/internal/base/environ"
	"fixloop/internal/base/process"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

const (
	name   = "pytest"
	plugin = "fixloop_probe"
	// wheelName has the form by which pip knows a wheel.
	wheelName = plugin + "-1-py3-none-any.whl"
	// The minor versions of Python 3 that have stand-ins, where they are installed.
	oldestPython, newestPython = 8, 20
)

// taskRunners start pytest by its path, in environments of their own.
var taskRunners = []string{"tox", "nox"}

//go:embed probe/fixloop_probe/*.py probe/*.dist-info
var probeFiles embed.FS

// Runner is pytest.
type Runner struct{}

// settings is what the plugin reads from the file beside it.
type settings struct {
	// Inside is the value of probe.InsideVariable in a pytest that no test started.
	Inside  string `json:"inside"`
	Root    string `json:"root"`
	Name    string `json:"name"`
	Cover   bool   `json:"cover"`
	Each    bool   `json:"each"`
	Listing bool   `json:"listing"`
	// Part spares the run the coverage that pytest-cov requires of all the tests.
	Part bool `json:"part"`
	// Script asks for the environment, which a script may have changed.
	Script bool `json:"script"`
}

// Names implements runner.Runner.
func (Runner) Names() []string { return []string{name} }

// Programs implements runner.Shimmer. A stand-in hears a script that replaces PYTHONPATH.
func (Runner) Programs() []string {
	programs := slices.Concat(ownNames, slices.Sorted(maps.Keys(launchers)), []string{"python", "python3", "pypy3"})
	for minor := oldestPython; minor <= newestPython; minor++ {
		programs = append(programs, fmt.Sprint("python3.", minor))
	}
	return programs
}

// AlsoAttaches implements runner.Hybrid, for the many ways to start pytest that do not search PATH.
func (Runner) AlsoAttaches() {}

// Claims implements runner.Runner.
func (Runner) Claims(args []string) runner.Claim {
	line, isPytest := parseCommandLine(args, anyOperand)
	switch {
	case isPytest && !line.args.Has(informative...):
		return runner.Direct
	case !isPytest && len(args) > 0 && slices.Contains(taskRunners, runner.Program(args[0])):
		return runner.Script
	}
	return runner.Unclaimed
}

// Attach implements runner.Runner.
func (Runner) Attach(launch runner.Launch) (runner.Session, error) {
	return attach(launch, false)
}

func attach(launch runner.Launch, listing bool) (runner.Session, error) {
	wheel := filepath.Join(launch.Scratch, wheelName)
	err := install(wheel, settings{
		Inside: process.Getenv(launch.Environ, probe.InsideVariable),
		Root:   launch.Root, Name: process.Getenv(launch.Command.Env, nameVariable),
		Cover: launch.Cover != runner.NoCover, Each: launch.Cover == runner.CoverEach, Listing: listing,
		Part: listing || isPart(launch.Command), Script: !launch.Direct,
	})
	if err != nil {
		return runner.Session{}, err
	}
	d := newDecoder(launch)
	finish, err := probe.Follow(launch.Scratch, d.add)
	if err != nil {
		return runner.Session{}, err
	}
	session := runner.Session{
		Env:     []string{nameVariable, partVariable}, // unset, now that they are among the settings
		Loaders: []environ.Loader{loader(wheel, launch.Script)},
		Finish: func(ending runner.Ending) {
			if err := finish(); err != nil {
				launch.Emit(event.Event{Type: event.Error, Text: err.Error()})
			}
			d.commandEnded(ending)
		},
	}
	if line, _ := parseCommandLine(launch.Command.Args, anyOperand); launch.Direct {
		session.Args = slices.Concat(line.withPlugin(), launch.Command.Args[len(line.program):])
	}
	if launch.Script.Mentions("make") && launch.Script.Holds(setsPath) && launch.Script.Holds(pastStandIn) && process.Getenv(launch.Environ, makeHook) == "" {
		session.Env = append(session.Env, afterMakefile(wheel))
	}
	return session, nil
}

// isPart reports whether fixloop has chosen some of a command's tests.
func isPart(command runner.Command) bool {
	return slices.Contains(command.Env, partMark) || command.Origin != nil && !slices.Equal(command.Origin.Args, command.Args)
}

// install writes the probe as a wheel, which Python imports from and `pip freeze` does not list.
func install(wheel string, with settings) error {
	files, err := fs.Sub(probeFiles, "probe")
	if err != nil {
		return err
	}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	if err := errors.Join(writer.AddFS(files), writer.Close(), os.WriteFile(wheel, archive.Bytes(), 0o600)); err != nil {
		return fmt.Errorf("installing the probe: %w", err)
	}
	content, err := json.Marshal(with)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(filepath.Dir(wheel), "settings.json"), content, 0o600)
}
