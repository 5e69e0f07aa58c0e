package python

import (
	"archive/zip"
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/environ"
	"fixloop/internal/base/lazy"
	"fixloop/internal/base/process"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

const (
	plugin = "fixloop_probe"
	// wheelName has the form by which pip knows a wheel.
	wheelName      = plugin + "-1-py3-none-any.whl"
	longestRefusal = 2000
)

//go:embed probe/fixloop_probe/*.py probe/*.dist-info
var probeFiles embed.FS

//go:embed probe/sitecustomize.py
var unittestHookFile embed.FS

var (
	usage = lazy.Compile(`(?m)^(?:ERROR: )?usage: .*\n(?: +\[.*\n)*`)
	// locations are the lines that follow a usage error and say nothing about it.
	locations = lazy.Compile(`(?m)^\s+(?:inifile|rootdir): .*\n?`)
)

// attach listens to pytest's own command, which can also name the plugin.
func (c call) attach(launch runner.Launch) (runner.Session, error) {
	session, err := attach(launch)
	session.Args = slices.Concat(c.line.withPlugin(), c.command.Args[len(c.line.program):])
	return session, err
}

func attach(launch runner.Launch) (runner.Session, error) {
	wheel := filepath.Join(launch.Scratch, wheelName)
	if err := writeWheel(wheel, argumentsStart(launch.Command.Args) == 0); err != nil {
		return runner.Session{}, fmt.Errorf("installing the probe: %w", err)
	}
	settings := map[string]string{"name": process.Getenv(launch.Command.Env, nameVariable)}
	if slices.Contains(launch.Command.Env, partMark) || probe.IsPart(launch.Command) {
		settings["part"] = "yes"
	}
	session, err := probe.Attach(launch, probe.Probe[record]{
		Settings: settings,
		NewRun:   newRun,
		Silent: func(ending runner.Ending) {
			launch.Emit(event.Event{Type: event.Error, Text: whyUnheard(launch, ending)})
		},
	})
	session.Env = []string{nameVariable, partVariable} // unset, now that they are among the settings
	session.Loaders = []environ.Loader{loader(wheel, launch.Script)}
	if needsMakeHook(launch) {
		session.Env = append(session.Env, afterMakefile(wheel))
	}
	return session, err
}

// writeWheel packs the probe in a form that Python imports from and `pip freeze` does not list.
func writeWheel(path string, forUnittest bool) error {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	err := writer.AddFS(probe.Folder(probeFiles, "probe"))
	if forUnittest {
		err = errors.Join(err, writer.AddFS(probe.Folder(unittestHookFile, "probe")))
	}
	if err := errors.Join(err, writer.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, archive.Bytes(), 0o600)
}

func whyUnheard(launch runner.Launch, ending runner.Ending) string {
	if argumentsStart(launch.Command.Args) == 0 {
		if ending.Code == 0 || strings.Contains(ending.Log, "\nRan ") {
			return "unittest was not heard. That needs Python 3.8 or later," +
				" and PYTHONPATH left in place with no sitecustomize on it"
		}
		return "the tests did not start: " + cmp.Or(refusal(ending.Log), ending.Status)
	}
	if strings.Contains(ending.Log, "test session starts") || ending.Code == 0 {
		return "pytest ran without fixloop's plugin, which needs Python 3.8 and pytest 7 or later, and PYTHONPATH left in place"
	}
	reason := "pytest did not start: " + cmp.Or(refusal(ending.Log), ending.Status)
	if strings.HasSuffix(reason, "No module named pytest") {
		reason += ". Install pytest for that Python"
		if unittestSuffices(launch.Site) {
			reason += ", or add `--runner unittest`: these tests need only unittest"
		}
	}
	return reason
}

// refusal keeps the words in which pytest says why it will not run.
func refusal(text string) string {
	text = locations().ReplaceAllString(usage().ReplaceAllString(clip.Colour(text), ""), "")
	return clip.Tail(strings.TrimSpace(text), longestRefusal)
}
