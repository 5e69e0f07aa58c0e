// Package junit reads JUnit XML: from a file, from the files that any command
// writes, and from the places where Maven and Gradle leave it.
package junit

import (
	"cmp"
	"io"
	"slices"
	"time"

	"fixloop/internal/event"
	"fixloop/internal/runner"
)

const name = "junit"

// Runner is Maven, Gradle, and any command that writes JUnit XML.
type Runner struct {
	// Globs name the result files of a command, in place of the usual ones.
	Globs []string
}

// buildTool is what differs between Maven and Gradle.
type buildTool interface {
	name() string
	// programs returns the tool's own program, then its wrapper, then any others.
	programs() []string
	marks(dir string) runner.Mark
	// testCommand tests the module in dir, of the build at root.
	testCommand(root, dir string, program func(from string) string) runner.Command
	runsTests(args []string) bool
	dir(command runner.Command) string
	// selecting limits a command to the given tests.
	selecting(args []string, tests []selector) []string
	// listen prepares a command that is this tool's own.
	listen(launch runner.Launch) (runner.Session, error)
	// reportAt says which module and task wrote a file, if this tool usually writes there.
	reportAt(path string) (dir, task string, usual bool)
	// readLog finds what went wrong outside the tests.
	readLog(log string, in *codebase) buildLog
}

var tools = []buildTool{maven{}, gradle{}}

func toolOf(args []string) buildTool {
	for _, tool := range tools {
		if len(args) > 0 && slices.Contains(tool.programs(), runner.Program(args[0])) {
			return tool
		}
	}
	return nil
}

// Names implements runner.Runner.
func (Runner) Names() []string { return []string{maven{}.name(), gradle{}.name(), name} }

// Programs implements runner.Shimmer.
func (Runner) Programs() []string { return []string{"mvn", "mvnd", "gradle"} }

// AlsoAttaches implements runner.Hybrid, for the wrappers, which a script calls by their paths.
func (Runner) AlsoAttaches() {}

// Marks implements runner.Runner.
func (Runner) Marks(dir string) runner.Mark { return max(maven{}.marks(dir), gradle{}.marks(dir)) }

// Detect tests the module that holds the working directory, with the project's wrapper if it has one.
func (Runner) Detect(at runner.Site) []runner.Choice {
	var choices []runner.Choice
	for _, tool := range tools {
		if command, found := detect(tool, at.Workdir); found {
			choices = append(choices, runner.Choice{Runner: tool.name(), Command: command})
		}
	}
	return choices
}

// Claims implements runner.Runner.
func (Runner) Claims(args []string) runner.Claim {
	if tool := toolOf(args); tool != nil && tool.runsTests(args) {
		return runner.Direct
	}
	return runner.Unclaimed
}

// Dir implements runner.Mover.
func (Runner) Dir(command runner.Command) string {
	if tool := toolOf(command.Args); tool != nil {
		return tool.dir(command)
	}
	return command.Dir
}

// Attach implements runner.Runner.
func (r Runner) Attach(launch runner.Launch) (runner.Session, error) {
	if !launch.Direct && !holdsBuild(launch.Root) {
		return runner.Session{}, nil
	}
	w := &watch{Launch: launch, globs: r.Globs, searched: launch.Root, began: time.Now(), foreign: map[string]bool{}}
	var session runner.Session
	var err error
	if tool := toolOf(launch.Command.Args); launch.Direct && tool != nil {
		w.tool = tool
		if launch.Shimmed {
			dir := tool.dir(launch.Command)
			root, _ := buildAround(tool, dir)
			w.searched = cmp.Or(root, dir)
		}
		if session, err = tool.listen(launch); err != nil {
			return session, err
		}
	}
	if w.before, err = w.snapshot(); err == nil {
		session.Finish = w.finish
	}
	return session, err
}

// Reads implements runner.Reader.
func (Runner) Reads(head []byte) bool { return rootOf(head) != "" }

// Read implements runner.Reader.
func (Runner) Read(file io.Reader, at runner.Site, emit func(event.Event)) error {
	emit(event.Event{Type: event.RunStarted, Invocation: &event.Invocation{Runner: name}})
	r := newResults(at.Root, emit)
	r.project.moveNear(at.Workdir)
	if err := r.read(file); err != nil {
		return err
	}
	emit(event.Event{Type: event.RunEnded})
	return nil
}
