// Package runner defines what fixloop needs from a test runner. Each runner has
// a package below this one, and only that package knows it.
package runner

import (
	"context"
	"io"
	"os"

	"fixloop/internal/base/redact"
	"fixloop/internal/event"
)

// Runner adapts one test runner, or a family that is reached in the same way.
type Runner struct {
	// Names lists the runners covered, as they appear in event.Invocation.
	Names []string
	// Marks says what kind of project file dir holds. It decides the root.
	Marks func(dir string) Mark
	// Detect returns the ways to test a project, best first.
	Detect func(at Site) []Choice
	// Parse recognises a command of this runner's. It is also asked about each process
	// of a script, with no Dir, so it should do no more than read the arguments.
	Parse func(command Command) (Call, bool)

	// The rest is optional.

	// StandIns names the programs that get a stand-in on a script's PATH, which attaches to each call of them.
	StandIns []string
	// Around is called by a stand-in before it starts the real program, with the folder of the script's run.
	// The function that it returns, if any, is called when that program has ended.
	Around func(command Command, folder string) (after func())
	// Listen hears the runner anywhere in a script, by adding to the script's environment.
	Listen func(launch Launch) (Session, error)
	// PackageOf is for a runner whose tests belong to a folder and not to a file. Given where the runner
	// ran, it returns that folder, and a Test with no Name that stands for it.
	PackageOf func(at Site, suite string) (folder string, whole event.Test)
	// KeepGoing returns the arguments that repeat an invocation past the failures at which it stopped, or nil.
	KeepGoing func(of event.Invocation, failed []event.Test) []string
	// Reads says whether a file that starts with head holds results in this runner's format.
	Reads func(head []byte) bool
	// Read emits the events in such a file, which is UTF-8 with no byte order mark. A cut-off file is an error.
	Read func(file io.Reader, at Site, emit func(event.Event)) error
	// Trace prepares the run of one test to record its calls.
	Trace func(request Tracing) (Instruments, error)
	// Count is for a runner whose CoverEach needs instruments in a trial's copy. Its files are as in Tracing.
	Count func(request Profiling, files []string) (Instruments, error)
	// Profile is for a runner that can only tell what each test covers by running them one at a time.
	// It measures failing tests and then the nearest passing ones, until it has enough or ctx ends.
	Profile func(ctx context.Context, request Profiling, record func(Profile)) error
}

// Call is a command that a runner has parsed. A function is nil where the command does not allow it.
type Call struct {
	// Dir is the folder in which the command works, if a flag makes that another than the command's own.
	Dir string
	// Attach prepares to listen to the runner's own command. It is nil for
	// a script such as "npm test", which may start any runner.
	Attach func(launch Launch) (Session, error)
	// Mixed says that a command with an Attach also has steps which may start other runners.
	Mixed bool
	// OnlyTests reports whether such a script is one runner and nothing else.
	OnlyTests func() bool
	// DoesMore says that the runner's own command may do more than test, as `mvn deploy` does.
	DoesMore bool
	// Narrow limits the command to what the user has chosen.
	Narrow func(at Site, to Selection) (Command, error)
	// Rerun returns commands that run the given tests, and as little else as the runner allows.
	// A test with no Name stands for its file or suite. There is at least one test, and for one it returns one command.
	Rerun func(root string, tests []event.Test) []Command
	// List returns the packages or test files that the command would run, each as a Test with
	// no Name, and the runner's own command, whose Rerun takes them.
	List func(ctx context.Context, at Site) (Command, []event.Test, error)
}

// IsDirect reports whether the command is the runner itself.
func (c Call) IsDirect() bool { return c.Attach != nil }

// Mark is a kind of project file.
type Mark int

// The marks. Going up from the working directory, a Workspace wins over a nearer Project.
const (
	Unmarked Mark = iota
	Project
	Workspace
)

// Site is where fixloop was called. Both folders are absolute and free of symlinks.
type Site struct {
	Root, Workdir string
	Environ       []string
	// Wanted is the runner that the user has named, which Detect offers wherever it could run.
	Wanted string
}

// Redactor knows the secrets of the environment and of the project's .env files.
func (s Site) Redactor() *redact.Redactor {
	redactor := redact.New(s.Environ, os.DirFS(s.Root))
	redactor.LearnEnvFiles(os.DirFS(s.Root))
	redactor.LearnEnvFiles(os.DirFS(s.Workdir))
	return redactor
}

// Choice is one way to test a project.
type Choice struct {
	Runner  string
	Command Command
	// Alternative says that an earlier choice runs the same tests, so that nothing is missed without this one.
	Alternative bool
}

// Selection narrows a run. Its text must never be taken for a flag or a pattern.
type Selection struct {
	// Places are files or folders that exist, by absolute path.
	Places []Place
	// Name is a part of the names of the tests to run.
	Name string
}

// Place is a folder, a file, or the test around one line of a file.
type Place struct {
	Path string
	Line int
}
