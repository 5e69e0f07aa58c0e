package pytest

import (
	"path/filepath"
	"slices"

	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
)

// invocation says how to repeat a session.
func (d *decoder) invocation(from record) *event.Invocation {
	invocation := &event.Invocation{Runner: name, Dir: d.launch.Command.Dir, Env: d.launch.Command.Env, Seed: from.Seed}
	isOperand := func(word string) bool { return slices.Contains(from.Operands, word) }
	line, _ := parseCommandLine(d.launch.Command.Args, isOperand)
	if !d.launch.Direct {
		line = commandLine{d.program(from), parseArguments(from.Args, isOperand)}
		invocation.Dir = from.Dir
		invocation.Environ = from.Environ
		invocation.Opaque = isPrepared(from)
	}
	if d.launch.Shimmed {
		invocation.Opaque = isInstalledFor(d.launch.Environ)
	}
	// Spelled out, a threshold from the project's settings tells Rerun to turn it off.
	if from.Threshold > 0 && !line.args.Has(thresholdFlag) {
		line.args = append(line.args, thresholdOf(from.Threshold))
	}
	invocation.Args = slices.Concat(line.program, line.args.Words())
	return invocation
}

// isPrepared reports whether more than variables led up to a session.
// A program that calls pytest.main may have done anything.
func isPrepared(from record) bool {
	isModule := filepath.Base(from.Script) == "__main__.py" && filepath.Base(filepath.Dir(from.Script)) == name
	return isInstalledFor(from.Environ) || !isModule && argumentsStart([]string{from.Script}) != 1
}

// isInstalledFor reports whether tox or nox is at work, which may first install a copy of the project.
func isInstalledFor(variables []string) bool {
	return process.Getenv(variables, "TOX_ENV_NAME") != "" || process.Getenv(variables, "NOX_CURRENT_SESSION") != ""
}

// program is the shortest way to start the same pytest from outside the script.
func (d *decoder) program(from record) []string {
	path, module := from.Python, []string{"-m", name}
	if argumentsStart([]string{from.Script}) == 1 {
		path, module = project.Abs(from.Dir, from.Script), nil
	}
	if onPath, _ := process.LookPath(filepath.Base(path), from.Dir, d.launch.Environ); onPath == path {
		path = filepath.Base(path)
	} else if filepath.Dir(path) != from.Dir {
		path = d.portable(from.Dir, path)
	}
	return append([]string{path}, module...)
}

// portable writes a path inside the project so that it is the same in any checkout.
func (d *decoder) portable(dir, path string) string {
	if project.Within(d.launch.Root, path) {
		return project.PathArg(dir, path)
	}
	return path
}
