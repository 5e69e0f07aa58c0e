package probe

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"fixloop/internal/base/process"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// Record is one line that a probe writes.
type Record interface {
	// RunID names the runner's process that the record is about.
	RunID() string
}

// Run turns the records of one process of a runner into events.
type Run[R Record] interface {
	Add(record R)
	// Finish is called once the command has ended and every record has been added.
	Finish(ending runner.Ending)
}

// Probe says what to install for a command, and who reads its records.
type Probe[R Record] struct {
	// Files, if there are any, are copied into the launch's Scratch.
	Files fs.FS
	// Settings are added to those that every probe gets. See writeSettings.
	Settings map[string]string
	// NewRun is given a record of no known run, and a launch whose Emit names that run
	// in every event. The record is then added to the result, or dropped if that is nil.
	NewRun func(launch runner.Launch, first R) Run[R]
	// Silent, if set, is called when the runner's own command has ended by itself and no run has emitted anything.
	Silent func(ending runner.Ending)
}

// Attach installs a probe and follows its records. The caller adds to the
// session whatever makes its runner load the probe.
func Attach[R Record](launch runner.Launch, p Probe[R]) (runner.Session, error) {
	if p.Files != nil {
		if err := Install(launch.Scratch, p.Files); err != nil {
			return runner.Session{}, err
		}
	}
	settings := commonSettings(launch)
	maps.Copy(settings, p.Settings)
	if err := writeSettings(launch.Scratch, settings); err != nil {
		return runner.Session{}, err
	}
	return followRuns(launch, p)
}

// followRuns sorts the records of one command, which may start a runner many times, by run.
func followRuns[R Record](launch runner.Launch, p Probe[R]) (runner.Session, error) {
	var runs []Run[R]
	byID := map[string]Run[R]{}
	heard := false
	drain, err := Follow(launch.Scratch, func(record R) {
		id := record.RunID()
		if byID[id] == nil {
			own := launch
			own.Emit = func(e event.Event) {
				heard = true
				e.Run = id
				launch.Emit(e)
			}
			run := p.NewRun(own, record)
			if run == nil {
				return
			}
			byID[id] = run
			runs = append(runs, run)
		}
		byID[id].Add(record)
	})
	if err != nil {
		return runner.Session{}, err
	}
	return runner.Session{Finish: func(ending runner.Ending) {
		if err := drain(); err != nil {
			launch.Emit(event.Event{Type: event.Error, Text: err.Error()})
		}
		for _, run := range runs {
			run.Finish(ending)
		}
		if p.Silent != nil && launch.Direct && !heard && !ending.Stopped {
			p.Silent(ending)
		}
	}}, nil
}

// Folder returns a folder of embedded files, whose name must be a valid path.
func Folder(embedded fs.FS, name string) fs.FS {
	files, _ := fs.Sub(embedded, name)
	return files
}

// commonSettings are those of every probe. List adds "listing".
func commonSettings(launch runner.Launch) map[string]string {
	settings := map[string]string{
		"root": launch.Root,
		// InsideVariable has this value in a runner that no test started.
		"inside": process.Getenv(launch.Environ, InsideVariable),
		"cover":  map[runner.Cover]string{runner.CoverTotal: "total", runner.CoverEach: "each"}[launch.Cover],
	}
	if !launch.Direct || launch.Shimmed {
		settings["script"] = "yes"
	}
	return settings
}

// writeSettings puts each setting in the file settings/NAME beside the probe,
// so that no language needs a parser. An empty setting has no file.
func writeSettings(dir string, settings map[string]string) error {
	dir = filepath.Join(dir, "settings")
	err := os.MkdirAll(dir, 0o700)
	for name, value := range settings {
		if value != "" {
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(value), 0o600))
		}
	}
	return err
}

// Death is the problem of a process that ended with no word of why. A script's status says nothing about it.
func Death(of string, launch runner.Launch, ending runner.Ending) event.Problem {
	problem := event.Problem{Kind: event.Crash, Message: of + " ended before the run was complete"}
	if launch.Direct {
		problem.Message += " (" + ending.Status + ")"
	}
	return problem
}

// IsPart reports whether fixloop has chosen some of a command's tests, which spares them the checks of the whole.
func IsPart(command runner.Command) bool {
	return command.Origin != nil && !slices.Equal(command.Origin.Args, command.Args)
}
