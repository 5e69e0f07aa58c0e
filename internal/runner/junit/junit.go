// Package junit reads JUnit XML: from a file, from the files that any command
// writes, and from the places where Maven and Gradle leave it.
package junit

import (
	"cmp"
	"io"
	"slices"
	"time"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

const name = "junit"

// New returns the runner for Maven and Gradle, which also reads JUnit XML from a file.
func New() runner.Runner {
	return runner.Runner{
		Names:  []string{maven{}.name(), gradle{}.name(), name},
		Marks:  func(dir string) runner.Mark { return max(maven{}.marks(dir), gradle{}.marks(dir)) },
		Detect: detect, Parse: parse, KeepGoing: keepGoing,
		// A script calls the wrappers by their paths, where no stand-in can catch them, so it needs Listen too.
		StandIns: []string{"mvn", "mvnd", "gradle"}, Listen: listenToScript,
		Reads: func(head []byte) bool { return rootOf(head) != "" }, Read: readXML,
	}
}

// buildTool is what differs between Maven and Gradle.
type buildTool interface {
	name() string
	// programs returns the tool's own program, then its wrapper, then any others.
	programs() []string
	marks(dir string) runner.Mark
	// testCommand tests the module in dir, of the build at root.
	testCommand(root, dir string) runner.Command
	// parse takes apart the words after the program. It also returns the folder that they name, if any.
	parse(words []string) (line runner.Args, dir string)
	runsTests(line runner.Args) bool
	// selecting returns the words after the program for a run of the given tests alone.
	selecting(line runner.Args, tests []selector) []string
	// listen prepares a command that is this tool's own, and works in dir.
	listen(launch runner.Launch, dir string) (runner.Session, error)
	// reportAt says which module and task wrote a file, if this tool usually writes there.
	reportAt(path string) (dir, task string, usual bool)
	// readLog finds what went wrong outside the tests.
	readLog(log string, in *codebase) buildLog
}

var tools = []buildTool{maven{}, gradle{}}

// detect tests the module that holds the working directory, with the project's wrapper if it has one.
func detect(at runner.Site) []runner.Choice {
	var choices []runner.Choice
	for _, tool := range tools {
		if root, module := buildAround(tool, at.Workdir); root != "" {
			choices = append(choices, runner.Choice{Runner: tool.name(), Command: tool.testCommand(root, module)})
		}
	}
	return choices
}

// call is a command of Maven or Gradle. For any other command it is zero.
type call struct {
	tool    buildTool
	command runner.Command
	line    runner.Args
	dir     string
}

func callOf(command runner.Command) call {
	for _, tool := range tools {
		if len(command.Args) > 0 && slices.Contains(tool.programs(), runner.Program(command.Args[0])) {
			line, dir := tool.parse(command.Args[1:])
			return call{tool: tool, command: command, line: line, dir: project.Abs(command.Dir, dir)}
		}
	}
	return call{}
}

func parse(command runner.Command) (runner.Call, bool) {
	c := callOf(command)
	if c.tool == nil || !c.tool.runsTests(c.line) {
		return runner.Call{}, false
	}
	attach := func(launch runner.Launch) (runner.Session, error) { return c.attach(launch, nil) }
	goals := c.line.Operands()
	doesMore := len(goals) == 0 || slices.ContainsFunc(goals, func(goal string) bool { return !harmless().MatchString(goal) })
	return runner.Call{Dir: c.dir, Attach: attach, DoesMore: doesMore, Narrow: c.narrow, Rerun: c.rerun}, true
}

// harmless matches the goals and tasks that only build and test. Any name may end in "Test", as deployToTest does.
var harmless = lazy.Compile(`^clean$|(?:^|:)(?:check|verify|test|(?:unit|int|integ|integration|functional|e2e|jvm)(?:Test|-test))$`)

// Attach takes any command's results from the files that the globs name.
func Attach(launch runner.Launch, globs []string) (runner.Session, error) {
	return callOf(launch.Command).attach(launch, globs)
}

func listenToScript(launch runner.Launch) (runner.Session, error) {
	if !holdsBuild(launch.Root) {
		return runner.Session{}, nil
	}
	reports, err := call{}.attach(launch, nil)
	if err != nil {
		return reports, err
	}
	return listenToGradlew(launch, reports)
}

func (c call) attach(launch runner.Launch, globs []string) (session runner.Session, err error) {
	w := &watch{Launch: launch, call: c, globs: globs, searched: launch.Root, began: time.Now(), foreign: map[string]bool{}}
	if launch.Shimmed {
		root, _ := buildAround(c.tool, c.dir)
		w.searched = cmp.Or(root, c.dir)
	}
	if c.tool != nil {
		if session, err = c.tool.listen(launch, c.dir); err != nil {
			return session, err
		}
	}
	if w.before, err = w.snapshot(); err == nil {
		session.Finish = w.finish
	}
	return session, err
}

func readXML(file io.Reader, at runner.Site, emit func(event.Event)) error {
	emit(event.Event{Type: event.RunStarted, Invocation: &event.Invocation{Runner: name}})
	r := newResults(at.Root, emit)
	r.project.moveNear(at.Workdir)
	if err := r.read(file); err != nil {
		return err
	}
	emit(event.Event{Type: event.RunEnded})
	return nil
}
