package php

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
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

//go:embed probe/*.php
var embedded embed.FS

// The files that, beside the probe, ask it for coverage or for a list of the tests, or tell it that a script runs.
const (
	coverSwitch  = "cover"
	listSwitch   = "list"
	scriptSwitch = "script"
)

const scanVariable = "PHP_INI_SCAN_DIR"

var reportFlag = lazy.Compile(`^--(log-|coverage-|testdox-(html|text|xml))`)

// Attach implements runner.Runner.
func (Runner) Attach(launch runner.Launch) (runner.Session, error) {
	session, err := inject(launch)
	if err != nil {
		return session, err
	}
	decoder := newDecoder(launch)
	drain, err := probe.Follow(launch.Scratch, decoder.add)
	if err != nil {
		return session, err
	}
	session.Finish = func(ending runner.Ending) {
		if err := drain(); err != nil {
			launch.Emit(event.Event{Type: event.Error, Text: err.Error()})
		}
		decoder.finish(ending)
	}
	return session, nil
}

// inject installs the probe, and returns the environment that makes PHP load it.
func inject(launch runner.Launch) (runner.Session, error) {
	files, _ := fs.Sub(embedded, "probe")
	if err := probe.Install(launch.Scratch, files); err != nil {
		return runner.Session{}, err
	}
	prepend := filepath.Join(launch.Scratch, "prepend.php")
	// ${name} is the value that the setting had before.
	displace, load := "fixloop.displaced=${auto_prepend_file}", "auto_prepend_file="+iniString(prepend)
	settings := displace + "\n" + load + "\n"
	session := runner.Session{Env: coverEnv(launch), Loaders: []environ.Loader{loader(launch)}}
	var err error
	if launch.Cover != runner.NoCover {
		settings += "xdebug.mode = coverage\npcov.enabled = 1\npcov.directory = " + iniString(launch.Root) + "\n"
		err = os.WriteFile(filepath.Join(launch.Scratch, coverSwitch), nil, 0o600)
	}
	if !launch.Direct || launch.Shimmed {
		err = errors.Join(err, os.WriteFile(filepath.Join(launch.Scratch, scriptSwitch), nil, 0o600))
	}
	if php := interpreterOf(launch.Command.Args); launch.Direct && slices.ContainsFunc(php, bypassesSettings) {
		session.Args = slices.Insert(slices.Clone(launch.Command.Args), len(php), "-d", displace, "-d", load)
	}
	return session, errors.Join(err, os.WriteFile(filepath.Join(launch.Scratch, "fixloop.ini"), []byte(settings), 0o600))
}

// bypassesSettings reports whether a flag of PHP's keeps the folder of settings from loading the probe.
func bypassesSettings(word string) bool {
	return word == "-n" || word == "--no-php-ini" || strings.Contains(word, "auto_prepend_file")
}

// coverEnv adds coverage to Xdebug's modes where the variable is set, since it then decides over any setting.
func coverEnv(launch runner.Launch) []string {
	modes := process.Getenv(launch.Environ, "XDEBUG_MODE")
	if launch.Cover == runner.NoCover || modes == "" || strings.Contains(modes, "coverage") {
		return nil
	}
	return []string{"XDEBUG_MODE=" + modes + ",coverage"}
}

// loader adds a folder to those that PHP reads settings from. An empty entry
// stands for PHP's own folder, but an empty variable for none.
func loader(launch runner.Launch) environ.Loader {
	text := string(os.PathListSeparator) + launch.Scratch
	if earlier, set := environ.Lookup(launch.Environ, scanVariable); set && earlier == "" {
		text = launch.Scratch
	}
	return environ.Loader{Variable: scanVariable, Text: text, IfEmpty: launch.Scratch, Programs: []string{"php"}}
}

func iniString(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`).Replace(filepath.ToSlash(path)) + `"`
}

// Units implements runner.Lister. The runner itself loads the tests, so that its
// configuration and the command's filters hold.
func (Runner) Units(ctx context.Context, command runner.Command, at runner.Site) (event.Invocation, []event.Test, error) {
	line, err := ownCommand(command)
	if err != nil {
		return event.Invocation{}, nil, err
	}
	invocation := event.Invocation{Runner: line.runner, Args: line.words(), Dir: command.Dir, Env: command.Env}
	command.Args = line.withoutReports().words()
	scratch, err := os.MkdirTemp("", "fixloop-")
	if err != nil {
		return invocation, nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if scratch, err = filepath.EvalSymlinks(scratch); err != nil {
		return invocation, nil, err
	}
	log := &clip.Buffer{Limit: 2000}
	launch := runner.Launch{Site: at, Command: command, Direct: true, Scratch: filepath.Join(scratch, "php"), Stdout: log, Stderr: log}
	launch.Environ = slices.Concat(at.Environ, command.Env, []string{probe.RunVariable + "=" + scratch})
	launch.Environ = slices.DeleteFunc(launch.Environ, func(v string) bool { return strings.HasPrefix(v, probe.InsideVariable+"=") })
	units, err := list(ctx, launch)
	if err != nil {
		err = fmt.Errorf("%w\n%s", err, strings.TrimSpace(clip.Colour(log.String())))
	}
	return invocation, units, err
}

// withoutReports keeps PHPUnit from opening its logs, which empties them. Codeception writes its own after the tests.
func (l commandLine) withoutReports() commandLine {
	if l.runner == phpunit {
		l.args = slices.DeleteFunc(slices.Clone(l.args), func(arg runner.Arg) bool { return reportFlag().MatchString(arg.Flag) })
		l.args = append(runner.ParseArgs([]string{"--no-logging", "--no-coverage"}, nil), l.args...)
	}
	return l
}

func list(ctx context.Context, launch runner.Launch) ([]event.Test, error) {
	session, err := inject(launch)
	if err = errors.Join(err, os.WriteFile(filepath.Join(launch.Scratch, listSwitch), nil, 0o600)); err != nil {
		return nil, err
	}
	var names *namer
	var tests []testRecord
	drain, err := probe.Follow(launch.Scratch, func(r record) {
		switch {
		case r.Type == "launched":
			names = newNamer(launch.Root, r)
		case r.Type == "listed":
			tests = append(tests, r.Tests...)
		case r.Type == "broken" && r.Test != nil: // its data provider failed, so that it is in no list
			tests = append(tests, *r.Test)
		}
	})
	if err != nil {
		return nil, err
	}
	exit, err := process.Run(ctx, launch.Spec(session))
	switch err = errors.Join(err, drain()); {
	case err != nil:
		return nil, err
	case exit.Code != 0 || names == nil:
		return nil, errors.New("the runner ended (" + exit.Status + ") before it had loaded them")
	}
	return names.units(tests), nil
}
