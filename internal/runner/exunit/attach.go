package exunit

import (
	"cmp"
	"embed"
	"path/filepath"

	"fixloop/internal/base/environ"
	"fixloop/internal/base/process"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

//go:embed probe
var probeFiles embed.FS

func attach(launch runner.Launch) (runner.Session, error) {
	option, err := bootOption(launch)
	if err != nil {
		return runner.Session{}, err
	}
	var first *run
	session, err := probe.Attach(launch, probe.Probe[record]{
		Files:    probe.Folder(probeFiles, "probe"),
		Settings: map[string]string{"option": option, "name": process.Getenv(launch.Command.Env, nameVariable)},
		NewRun: func(launch runner.Launch, boot record) probe.Run[record] {
			r := newRun(launch, boot, first != nil)
			first = cmp.Or(first, r)
			return r
		},
		Silent: func(ending runner.Ending) {
			if ending.Code == 0 && first != nil && first.exit != nil { // "There are no tests to run"
				first.start()
				first.Emit(event.Event{Type: event.RunEnded})
				return
			}
			text := "mix ran no test (" + ending.Status + "): " + lastError(ending.Log)
			launch.Emit(event.Event{Type: event.Error, Text: text})
		},
	})
	session.Loaders = []environ.Loader{
		{Variable: "ELIXIR_ERL_OPTIONS", Text: option, Separator: " ", Programs: []string{"elixir", "iex"}},
	}
	return session, err
}

// bootOption makes Elixir load the probe. Options are split at every space, so the
// part of its path that may hold one comes from a variable.
func bootOption(launch runner.Launch) (string, error) {
	folder := process.Getenv(launch.Environ, probe.RunVariable)
	boot, err := filepath.Rel(folder, filepath.Join(launch.Scratch, "boot.exs"))
	path := `filename:join(os:getenv(atom_to_list('` + probe.RunVariable + `')),'` + filepath.ToSlash(boot) + `')`
	load := `'Elixir.Code':require_file(unicode:characters_to_binary(` + path + `))`
	return `-eval catch(begin(application:ensure_all_started(elixir)),` + load + `end)`, err
}
