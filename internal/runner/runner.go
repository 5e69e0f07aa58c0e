// Package runner defines what fixloop needs from a test runner. Each runner has
// a package below this one, and only that package knows it.
package runner

import (
	"context"
	"io"
	"os"

	"fixloop/internal/base/environ"
	"fixloop/internal/base/process"
	"fixloop/internal/base/redact"
	"fixloop/internal/base/script"
	"fixloop/internal/event"
)

// Runner adapts one test runner, or a family that shares its way in.
type Runner interface {
	// Names lists the runners covered, as they appear in event.Invocation.
	Names() []string
	// Marks says what kind of project file dir holds. It decides the root.
	Marks(dir string) Mark
	// Detect returns the ways to test the project at root, best first.
	Detect(at Site) []Choice
	// Claims says whether a command line is this runner's.
	Claims(args []string) Claim
	// Narrow limits a command that this runner detected or claimed.
	Narrow(command Command, at Site, to Selection) (Command, error)
	// Rerun returns commands that run the given tests and as little else as the
	// runner allows. A test with no Name stands for its file or suite. For one
	// test it returns one command; with none, the whole run is repeated.
	Rerun(of event.Invocation, root string, tests []event.Test) []Command
	// Attach prepares to listen to one command.
	Attach(launch Launch) (Session, error)
}

// Mark is a kind of project file.
type Mark int

// The marks. Going up from the working directory, a Workspace wins over a nearer Project.
const (
	Unmarked Mark = iota
	Project
	Workspace
)

// Claim is how far a runner recognises a command.
type Claim int

// The claims.
const (
	Unclaimed Claim = iota
	// Script is this ecosystem's way to run anything, such as "npm test". It
	// settles the root, and every runner listens.
	Script
	// Direct is the runner itself. No other runner listens.
	Direct
)

// Site is where fixloop was called. Both folders are absolute and free of symlinks.
type Site struct {
	Root, Workdir string
	Environ       []string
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

// Cover says which coverage a run is to record, as event.Covered.
type Cover int

// The kinds of coverage.
const (
	NoCover Cover = iota
	CoverTotal
	// CoverEach names in every event the test that ran those lines or, failing
	// that, the test file. A runner that can do neither gives the total.
	CoverEach
)

// Launch is a command that is about to run.
type Launch struct {
	Site
	Command Command
	// Direct says that this runner claimed the command, and so may change its
	// arguments and streams. Otherwise it may only add to the environment.
	Direct bool
	// Shimmed says that a script called the runner and reads its output, which
	// must therefore look as it would without fixloop.
	Shimmed bool
	Cover   Cover
	// Fresh says that a result from the runner's cache will not do: a test that just failed must really run.
	Fresh bool
	// Script is the text of the command, unless that is a runner's own.
	Script script.Script
	// Withheld names the variables of loaders that a script reads, and that must stay unset until a stand-in adds them.
	Withheld []string
	// Scratch is a private folder of this runner's, removed after the command.
	Scratch string
	// Emit may be called from any goroutine.
	Emit func(event.Event)
	// Stdout and Stderr take the runner's output, in the form that people read.
	Stdout, Stderr io.Writer
}

// Session listens to one command. Every field is optional.
type Session struct {
	// Args replaces the command's arguments.
	Args []string
	// Env is added to the command's environment.
	Env []string
	// Loaders are added to it too, unless a script reads their variables.
	Loaders []environ.Loader
	// Path lists folders to put first on its PATH.
	Path []string
	// Stdout and Stderr take the command's streams in place of the Launch's.
	Stdout, Stderr io.Writer
	// Finish is called once, after the command has ended or failed to start.
	// No event may follow it.
	Finish func(Ending)
}

// Ending is how a command ended.
type Ending struct {
	process.Exit
	// Log is the head and tail of what was written to the Launch's streams.
	Log string
}

// Reader is a Runner whose results can be read from a file.
type Reader interface {
	// Reads says whether a file that starts with head is in this format.
	Reads(head []byte) bool
	// Read emits the events in one file, which has no byte order mark and was
	// converted to UTF-8 if it had one. A cut-off file is an error.
	Read(file io.Reader, at Site, emit func(event.Event)) error
}

// Shimmer is a Runner that needs its own arguments, and so can only be heard
// inside a script through a stand-in on PATH.
type Shimmer interface {
	// Programs names the programs to stand in for.
	Programs() []string
}

// Hybrid is a Shimmer that also has a way in through the environment, and so is
// attached to every script as well.
type Hybrid interface {
	Shimmer
	AlsoAttaches()
}

// Mover is a Runner with a flag that makes it work in another folder.
type Mover interface {
	// Dir returns the folder in which the command does its work.
	Dir(command Command) string
}

// Unwrapper is a Runner that can see into the scripts that it claims.
type Unwrapper interface {
	// RunsOnlyTests says that a Script command is one runner and nothing else,
	// so that a failing test cannot have kept any later step from running.
	RunsOnlyTests(command Command) bool
}

// Lister is a Runner whose run can be split into shards.
type Lister interface {
	// Units lists the packages or test files that a command would run, each as
	// a Test with no Name whose Suite or File is that of the tests in it.
	// Rerun takes them.
	Units(ctx context.Context, command Command, at Site) (event.Invocation, []event.Test, error)
}
