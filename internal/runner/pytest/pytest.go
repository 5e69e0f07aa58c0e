// Package pytest adapts pytest. A plugin on PYTHONPATH records what pytest
// reports, and this package turns those records into events.
package pytest

import (
	"bytes"
	"embed"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"fixloop/internal/environ"
	"fixloop/internal/event"
	"fixloop/internal/process"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

const (
	name   = "pytest"
	plugin = "fixloop_probe"
)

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
	// Script asks for the environment, which a script may have changed.
	Script bool `json:"script"`
}

// Names implements runner.Runner.
func (Runner) Names() []string { return []string{name} }

// Programs implements runner.Shimmer. A stand-in hears a script that replaces PYTHONPATH.
func (Runner) Programs() []string { return []string{name, "python", "python3"} }

// AlsoAttaches implements runner.Hybrid, for the many ways to start pytest that do not search PATH.
func (Runner) AlsoAttaches() {}

// Claims implements runner.Runner.
func (Runner) Claims(args []string) runner.Claim {
	line, isPytest := parseCommandLine(args, anyOperand)
	switch {
	case isPytest && !line.args.Has(informative...):
		return runner.Direct
	case !isPytest && len(args) > 0 && slices.Contains([]string{"tox", "nox"}, runner.Program(args[0])):
		return runner.Script
	}
	return runner.Unclaimed
}

// Attach implements runner.Runner.
func (Runner) Attach(launch runner.Launch) (runner.Session, error) {
	return attach(launch, false)
}

func attach(launch runner.Launch, listing bool) (runner.Session, error) {
	err := install(launch.Scratch, settings{
		Inside: process.Getenv(launch.Environ, probe.InsideVariable),
		Root:   launch.Root, Name: process.Getenv(launch.Command.Env, nameVariable),
		Cover: launch.Cover != runner.NoCover, Each: launch.Cover == runner.CoverEach, Listing: listing,
		Script: !launch.Direct,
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
		Loaders: []environ.Loader{{Variable: "PYTHONPATH", Text: launch.Scratch, Separator: string(os.PathListSeparator)}},
		Finish: func(ending runner.Ending) {
			if err := finish(); err != nil {
				launch.Emit(event.Event{Type: event.Error, Text: err.Error()})
			}
			d.commandEnded(ending)
		},
	}
	if line, _ := parseCommandLine(launch.Command.Args, anyOperand); launch.Direct {
		session.Args = slices.Concat(line.withPlugin(), launch.Command.Args[len(line.program):])
	} else {
		session.Loaders = append(session.Loaders, throughTox(launch)...)
	}
	return session, nil
}

// throughTox asks tox 4 to pass on the plugin's variables, unless that would let
// the user's own PYTHONPATH into environments that are meant to be isolated.
func throughTox(launch runner.Launch) []environ.Loader {
	config, err := os.ReadFile(filepath.Join(launch.Root, "tox.ini"))
	if err != nil || process.Getenv(launch.Environ, "PYTHONPATH") != "" {
		return nil
	}
	// Adding to the other spelling could hide the project's own list.
	key := "pass_env"
	if bytes.Contains(config, []byte("passenv")) {
		key = "passenv"
	}
	return []environ.Loader{{Variable: "TOX_OVERRIDE", Text: "testenv." + key + "+=PYTHONPATH,FIXLOOP_*", Separator: ";", Programs: []string{"tox"}}}
}

func install(dir string, with settings) error {
	files, err := fs.Sub(probeFiles, "probe")
	if err != nil {
		return err
	}
	if err := probe.Install(dir, files); err != nil {
		return err
	}
	content, err := json.Marshal(with)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "settings.json"), content, 0o600)
}
