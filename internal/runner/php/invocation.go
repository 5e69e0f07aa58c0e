package php

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/event"
	"fixloop/internal/lazy"
	"fixloop/internal/process"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

// invocationOf returns the command that starts a launched runner again, and tells of its script's secrets.
func invocationOf(launched record, launch runner.Launch) *event.Invocation {
	invocation := &event.Invocation{Runner: launched.Runner, Tool: tools[launched.Runner], Dir: launched.Dir}
	if launch.Direct {
		invocation.Args, invocation.Dir, invocation.Env = launch.Command.Args, launch.Command.Dir, launch.Command.Env
	} else if len(launched.Argv) > 0 && len(launched.Interpreter) > 0 {
		invocation.Args = append(programOf(launched, launch), launched.Argv[1:]...)
		script := setByScript(launched, launch)
		invocation.Env, invocation.Opaque = slices.Concat(launch.Command.Env, script.Env), script.Opaque
		for _, secret := range script.Secrets {
			launch.Emit(event.Event{Type: event.Variable, Text: secret})
		}
	}
	return invocation
}

// programOf writes PHP and the runner's script as briefly as the user's own shell would find them.
func programOf(launched record, launch runner.Launch) []string {
	onPath := func(name, file string) bool {
		found, err := process.LookPath(name, launched.Dir, launch.Environ)
		return err == nil && sameFile(found, file)
	}
	interpreter, script := slices.Clone(launched.Interpreter), runner.Abs(launched.Dir, launched.Argv[0])
	// Composer's @php repeats two settings that PHP has anyway.
	if at := slices.Index(interpreter, "allow_url_fopen=1"); at > 1 && slices.Index(interpreter, "disable_functions=") == at+2 {
		interpreter = slices.Delete(interpreter, at-1, at+3)
	}
	if onPath("php", interpreter[0]) {
		interpreter[0] = "php"
	}
	alone := slices.Equal(interpreter, []string{"php"}) && isExecutable(script)
	if alone && onPath(filepath.Base(script), script) {
		return []string{filepath.Base(script)}
	}
	if runner.Within(launch.Root, script) {
		script = runner.PathArg(launched.Dir, script)
	}
	if alone && strings.Contains(script, "/") {
		return []string{script}
	}
	return append(interpreter, script)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// composersOwn matches the variables that Composer and its console set for every script.
var composersOwn = lazy.Compile(`^(?:(?:COLUMNS|LINES|SHELL_VERBOSITY|PHP_BINARY|XDEBUG_HANDLER_SETTINGS)=|(?:GIT_ASKPASS=echo|LANGUAGE=C)$)`)

// setByScript returns what the script that launched a runner had done to the environment.
func setByScript(launched record, launch runner.Launch) probe.Script {
	var environ []string
	for name, value := range launched.Env {
		if variable := name + "=" + value; !composersOwn.MatchString(variable) {
			environ = append(environ, variable)
		}
	}
	return probe.SetByScript(process.Getenv(launch.Environ, probe.RunVariable), environ, launched.Dir, launch.Command.Dir, launch.Root)
}
