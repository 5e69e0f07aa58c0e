// Package gotest adapts `go test`. The -json flag gives a stream of events, and the
// source tells what the stream cannot. Only Ginkgo needs a probe.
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

// New returns the runner for `go test`.
func New() runner.Runner {
	return runner.Runner{
		Names: []string{name}, Marks: marks, Detect: detect, Parse: parse,
		StandIns: []string{"go"}, Listen: listenForBinaries, Reads: isStream, Read: readStream, Profile: profileTests,
		PackageOf: packageOf, Trace: traceTest, KeepGoing: keepGoing, Around: aroundTest,
	}
}

func marks(dir string) runner.Mark {
	switch {
	case project.Holds(dir, "go.work"):
		return runner.Workspace
	case project.Holds(dir, "go.mod"):
		return runner.Project
	}
	return runner.Unmarked
}

// detect tests all that lies in and below the working directory.
func detect(at runner.Site) []runner.Choice {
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

// call is a `go test` command that runs tests.
type call struct {
	command runner.Command
	line    commandLine
	// dir is where go works, after any -C.
	dir string
}

func parse(command runner.Command) (runner.Call, bool) {
	line, isTest := parseCommandLine(command.Args)
	if !isTest || line.has("c", "n", "list", "h", "help") {
		return runner.Call{}, false
	}
	c := call{command: command, line: line, dir: line.dir(command.Dir)}
	return runner.Call{Dir: c.dir, Attach: c.attach, Narrow: c.narrow, Rerun: c.rerun, List: c.list}, true
}

func (c call) withArgs(args []string) runner.Command {
	command := c.command
	command.Args = args
	return command
}

func (c call) attach(launch runner.Launch) (runner.Session, error) {
	d := newDecoder(newProject(launch.Root, c.dir), invocationOf(launch.Command), launch.Emit)
	effective := c.line.withDefaults(launch.Environ)
	d.line = &effective
	d.tries = triesOf(effective, launch)
	flags, profile := coverFlags(c.line, launch)
	if (launch.Fresh || isRetry(effective, launch)) && !effective.has("count") {
		flags = append(flags, "-count=1")
	}
	probe, err := newProject(launch.Root, c.dir).ginkgoFlags(effective, launch.Scratch)
	if err != nil {
		return runner.Session{}, err
	}
	d.probed = probe != nil
	flags = append(flags, probe...)
	session := runner.Session{Args: c.line.forListening(flags...), Stdout: d.lines, Stderr: io.MultiWriter(launch.Stderr, &d.stray)}
	switch {
	case !launch.Shimmed:
		d.log = launch.Stdout
	case effective.enabled("json") && d.probed:
		d.echo = launch.Stdout
	case effective.enabled("json"):
		session.Stdout = io.MultiWriter(launch.Stdout, d.lines)
	default:
		d.plain = newPlainView(launch.Stdout, launch.Stderr, effective)
	}
	session.Finish = func(ending runner.Ending) { d.commandEnded(ending, profile) }
	return session, nil
}

func invocationOf(command runner.Command) event.Invocation {
	return event.Invocation{Runner: name, Tool: "go test", Args: command.Args, Dir: command.Dir, Env: command.Env}
}

func isStream(head []byte) bool {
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

func readStream(file io.Reader, at runner.Site, emit func(event.Event)) error {
	invocation := invocationOf(runner.Command{Args: []string{"go", "test"}, Dir: at.Workdir})
	d := newDecoder(newProject(at.Root, at.Workdir), invocation, emit)
	d.tries = triesInStream{}
	_, err := io.Copy(d.lines, file)
	return errors.Join(err, d.inputEnded(err == nil))
}
