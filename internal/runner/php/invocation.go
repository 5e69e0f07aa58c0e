package php

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fixloop/internal/event"
	"fixloop/internal/process"
	"fixloop/internal/redact"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

// invocationOf returns the command that starts a launched runner again.
func invocationOf(launched record, launch runner.Launch) *event.Invocation {
	invocation := &event.Invocation{Runner: launched.Runner, Tool: tools[launched.Runner], Dir: launched.Dir}
	if launch.Direct {
		invocation.Args, invocation.Dir, invocation.Env = launch.Command.Args, launch.Command.Dir, launch.Command.Env
	} else if len(launched.Argv) > 0 && len(launched.Interpreter) > 0 {
		invocation.Args = append(programOf(launched, launch), launched.Argv[1:]...)
		given := slices.Concat(launch.Environ, coverEnv(launch))
		invocation.Env = append(slices.Clone(launch.Command.Env), setByScript(launched.Env, given)...)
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
	if within(launch.Root, script) {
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

func within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

var (
	// plumbing matches the variables that shells, Composer, make, npm and fixloop set for themselves.
	plumbing = regexp.MustCompile(`^(_|PWD|OLDPWD|SHLVL|PATH|COLUMNS|LINES|COLOR|EDITOR|GIT_ASKPASS|LANGUAGE|INIT_CWD|MFLAGS|SHELL_VERBOSITY|` +
		`PHP_BINARY|PHP_INI_SCAN_DIR|PHPRC|XDEBUG_HANDLER_SETTINGS|(COMPOSER|MAKE|FIXLOOP|NODE|PYTEST|PYTHON|ELIXIR|ERL|npm)\w*)$`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	urlPassword  = regexp.MustCompile(`://[^/\s]*:[^/\s]+@`)
)

// setByScript returns what a script added to the environment, less secrets,
// since a rerun command is printed as it is.
func setByScript(got map[string]string, given []string) []string {
	scratch := process.Getenv(given, probe.RunVariable)
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(got)) {
		value := got[name]
		ours := plumbing.MatchString(name) || scratch != "" && strings.Contains(value, scratch)
		secret := redact.IsSecretName(name) || urlPassword.MatchString(value)
		if value != process.Getenv(given, name) && variableName.MatchString(name) && !ours && !secret {
			pairs = append(pairs, name+"="+value)
		}
	}
	return pairs
}
