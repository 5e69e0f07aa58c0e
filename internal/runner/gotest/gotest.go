// Package gotest adapts `go test`. It needs no probe: the -json flag gives a
// stream of events, and the source tells what the stream cannot.
package gotest

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

const name = "go"

// Runner is `go test`.
type Runner struct{}

// Names implements runner.Runner.
func (Runner) Names() []string { return []string{name} }

// Programs implements runner.Shimmer.
func (Runner) Programs() []string { return []string{"go"} }

// Marks implements runner.Runner.
func (Runner) Marks(dir string) runner.Mark {
	switch {
	case project.Holds(dir, "go.work"):
		return runner.Workspace
	case project.Holds(dir, "go.mod"):
		return runner.Project
	}
	return runner.Unmarked
}

// Detect tests all that lies in and below the working directory.
func (Runner) Detect(at runner.Site) []runner.Choice {
	args := append([]string{"go", "test"}, patternsBelow(at.Workdir, at.Workdir, at.Root)...)
	return []runner.Choice{{Runner: name, Command: runner.Command{Args: args, Dir: at.Workdir}}}
}

// patternsBelow names every package below folder, for a command that runs in dir.
// "./..." stops at the edge of a module, so each module of a workspace needs its own.
func patternsBelow(folder, dir, root string) []string {
	var patterns []string
	inModule := false
	for _, module := range workspaceModules(root) {
		if project.Within(module, folder) {
			inModule = true
		} else if project.Within(folder, module) {
			patterns = append(patterns, packageArg(dir, module)+"/...")
		}
	}
	if inModule || len(patterns) == 0 {
		patterns = append([]string{packageArg(dir, folder) + "/..."}, patterns...)
	}
	return patterns
}

// packageArg writes a folder so that go takes it for one, and not for an import path.
func packageArg(dir, folder string) string {
	path := project.PathArg(dir, folder)
	if first, _, _ := strings.Cut(path, "/"); first == "." || first == ".." || filepath.IsAbs(path) {
		return path
	}
	return "./" + path
}

// Claims implements runner.Runner.
func (Runner) Claims(args []string) runner.Claim {
	if line, isTest := parseCommandLine(args); isTest && !line.has("c", "n", "list", "h", "help") {
		return runner.Direct
	}
	return runner.Unclaimed
}

// Dir implements runner.Mover.
func (Runner) Dir(command runner.Command) string {
	line, _ := parseCommandLine(command.Args)
	return line.dir(command.Dir)
}

// Attach implements runner.Runner.
func (Runner) Attach(launch runner.Launch) (runner.Session, error) {
	line, _ := parseCommandLine(launch.Command.Args)
	d := newDecoder(newProject(launch.Root, line.dir(launch.Command.Dir)), invocationOf(launch.Command), launch.Emit)
	effective := line.withDefaults(launch.Environ)
	d.line, d.log = &effective, launch.Stdout
	flags, profile := coverFlags(line, launch)
	if launch.Fresh && !effective.has("count") {
		flags = append(flags, "-count=1")
	}
	session := runner.Session{Args: line.forListening(flags...), Stdout: d.lines, Stderr: io.MultiWriter(launch.Stderr, &d.stray)}
	if launch.Shimmed && effective.enabled("json") {
		d.log, session.Stdout = nil, io.MultiWriter(launch.Stdout, d.lines)
	} else if launch.Shimmed {
		d.log, d.plain = nil, newPlainView(launch.Stdout, launch.Stderr, effective)
	}
	session.Finish = func(ending runner.Ending) { d.commandEnded(ending, profile) }
	return session, nil
}

func invocationOf(command runner.Command) event.Invocation {
	return event.Invocation{Runner: name, Tool: "go test", Args: command.Args, Dir: command.Dir, Env: command.Env}
}

// Reads implements runner.Reader.
func (Runner) Reads(head []byte) bool {
	if bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) {
		return false // XML may quote a stream
	}
	for line := range bytes.Lines(head) {
		if _, _, isEvent := findEvent(bytes.TrimSpace(line)); isEvent {
			return true
		}
	}
	return false
}

// Read implements runner.Reader.
func (Runner) Read(file io.Reader, at runner.Site, emit func(event.Event)) error {
	invocation := invocationOf(runner.Command{Args: []string{"go", "test"}, Dir: at.Workdir})
	d := newDecoder(newProject(at.Root, at.Workdir), invocation, emit)
	_, err := io.Copy(d.lines, file)
	return errors.Join(err, d.inputEnded(err == nil))
}
