package pytest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"fixloop/internal/event"
	"fixloop/internal/lazy"
	"fixloop/internal/process"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

// incidental matches the variables that Python, pytest, launchers and an activated environment set for themselves.
var incidental = lazy.Compile(`^(?:PYTEST_VERSION|LC_CTYPE|__CF_\w+|__PYVENV_\w+|VIRTUAL_ENV\w*|PS1|UV|UV_RUN_\w+|COVERAGE_RUN)=`)

// invocation says how to repeat a session. secrets are the variables that its script set and no report may show.
func (d *decoder) invocation(from record) (_ *event.Invocation, secrets []string) {
	invocation := &event.Invocation{Runner: name, Dir: d.launch.Command.Dir, Env: d.launch.Command.Env, Seed: from.Seed}
	isOperand := func(word string) bool { return slices.Contains(from.Operands, word) }
	line, _ := parseCommandLine(d.launch.Command.Args, isOperand)
	if !d.launch.Direct {
		line = commandLine{d.program(from), parseArguments(from.Args, isOperand)}
		environ := slices.DeleteFunc(slices.Clone(from.Environ), incidental.MatchString)
		script := probe.SetByScript(process.Getenv(d.launch.Environ, probe.RunVariable), environ, from.Dir, d.launch.Command.Dir, d.launch.Root)
		// A variable that is not UTF-8 did not come through the record intact.
		invocation.Opaque = script.Opaque || isPrepared(from) || strings.ContainsRune(strings.Join(script.Env, ""), utf8.RuneError)
		invocation.Dir, secrets = from.Dir, script.Secrets
		if !invocation.Opaque {
			invocation.Env = slices.Concat(invocation.Env, script.Env)
		}
	}
	invocation.Args, invocation.Env = slices.Concat(line.program, line.args.Words()), d.withPortablePath(invocation.Dir, invocation.Env)
	return invocation, secrets
}

// isPrepared reports whether more than variables led up to a session: tox installs
// the project first, and a program that calls pytest.main may have done anything.
func isPrepared(from record) bool {
	isModule := filepath.Base(from.Script) == "__main__.py" && filepath.Base(filepath.Dir(from.Script)) == name
	return process.Getenv(from.Environ, "TOX_ENV_NAME") != "" || !isModule && argumentsStart([]string{from.Script}) != 1
}

// program is the shortest way to start the same pytest from outside the script.
func (d *decoder) program(from record) []string {
	path, module := from.Python, []string{"-m", name}
	if argumentsStart([]string{from.Script}) == 1 {
		path, module = runner.Abs(from.Dir, from.Script), nil
	}
	if onPath, _ := process.LookPath(filepath.Base(path), from.Dir, d.launch.Environ); onPath == path {
		path = filepath.Base(path)
	} else if filepath.Dir(path) != from.Dir {
		path = d.portable(from.Dir, path)
	}
	return append([]string{path}, module...)
}

func (d *decoder) withPortablePath(dir string, variables []string) []string {
	variables = slices.Clone(variables)
	for i, variable := range variables {
		if value, isPath := strings.CutPrefix(variable, "PYTHONPATH="); isPath {
			folders := filepath.SplitList(value)
			for j, folder := range folders {
				folders[j] = d.portable(dir, folder)
			}
			variables[i] = "PYTHONPATH=" + strings.Join(folders, string(os.PathListSeparator))
		}
	}
	return variables
}

// portable writes a path inside the project so that it is the same in any checkout.
func (d *decoder) portable(dir, path string) string {
	if runner.Within(d.launch.Root, path) {
		return runner.PathArg(dir, path)
	}
	return path
}
