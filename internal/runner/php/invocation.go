package php

import (
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// invocationOf returns the command that starts a launched runner again.
func invocationOf(launched record, launch runner.Launch) *event.Invocation {
	invocation := &event.Invocation{Runner: launched.Runner, Tool: tools[launched.Runner], Dir: launched.Dir}
	if typed := interpreterOf(launch.Command.Args); launch.Shimmed && typed != nil {
		launched.Interpreter = typed // without the flags that inject adds
	}
	if launch.Direct && !launch.Shimmed {
		invocation.Args, invocation.Dir, invocation.Env = launch.Command.Args, launch.Command.Dir, launch.Command.Env
	} else if len(launched.Argv) > 0 && len(launched.Interpreter) > 0 {
		invocation.Args = append(programOf(launched, launch), launched.Argv[1:]...)
		for name, value := range launched.Env {
			invocation.Environ = append(invocation.Environ, name+"="+value)
		}
	}
	return invocation
}

// programOf writes PHP and the runner's script as briefly as the user's own shell would find them.
func programOf(launched record, launch runner.Launch) []string {
	onPath := func(name, file string) bool {
		found, err := process.LookPath(name, launched.Dir, launch.Environ)
		return err == nil && project.SameFile(found, file)
	}
	interpreter, script := slices.Clone(launched.Interpreter), project.Abs(launched.Dir, launched.Argv[0])
	// Composer's @php repeats two settings that PHP has anyway.
	at := slices.Index(interpreter, "allow_url_fopen=1")
	if at > 1 && slices.Index(interpreter, "disable_functions=") == at+2 {
		interpreter = slices.Delete(interpreter, at-1, at+3)
	}
	if onPath("php", interpreter[0]) {
		interpreter[0] = "php"
	}
	alone := slices.Equal(interpreter, []string{"php"}) && isExecutable(script)
	if alone && onPath(filepath.Base(script), script) {
		return []string{filepath.Base(script)}
	}
	if project.Within(launch.Root, script) {
		script = project.PathArg(launched.Dir, script)
	}
	if alone && strings.Contains(script, "/") {
		return []string{script}
	}
	return append(interpreter, script)
}
