package runner

import (
	"context"
	"io"

	"fixloop/internal/event"
)

// Adapter is the former shape of a Runner.
type Adapter interface {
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

// Profiler is an Adapter with a Profile.
type Profiler interface {
	Profile(ctx context.Context, request Profiling, record func(Profile)) error
}

// FromAdapter gives an Adapter the shape of a Runner.
func FromAdapter(a Adapter) Runner {
	r := Runner{Names: a.Names(), Marks: a.Marks, Detect: a.Detect}
	shimmer, shims := a.(Shimmer)
	if shims {
		r.StandIns = shimmer.Programs()
	}
	if _, hybrid := a.(Hybrid); hybrid || !shims {
		r.Listen = a.Attach
	}
	if reader, reads := a.(Reader); reads {
		r.Reads, r.Read = reader.Reads, reader.Read
	}
	if profiler, profiles := a.(Profiler); profiles {
		r.Profile = profiler.Profile
	}
	r.Parse = func(command Command) (Call, bool) {
		claim := a.Claims(command.Args)
		call := Call{Dir: command.Dir, OnlyTests: func() bool { return claim == Direct }}
		if claim == Direct {
			call.Attach = a.Attach
		}
		if mover, moves := a.(Mover); moves && claim != Unclaimed {
			call.Dir = mover.Dir(command)
		}
		if unwrapper, unwraps := a.(Unwrapper); unwraps && claim == Script {
			call.OnlyTests = func() bool { return unwrapper.RunsOnlyTests(command) }
		}
		call.Narrow = func(at Site, to Selection) (Command, error) { return a.Narrow(command, at, to) }
		call.Rerun = func(root string, tests []event.Test) []Command {
			return a.Rerun(event.Invocation{Args: command.Args, Dir: command.Dir, Env: command.Env}, root, tests)
		}
		if lister, lists := a.(Lister); lists {
			call.List = func(ctx context.Context, at Site) (Command, []event.Test, error) {
				of, units, err := lister.Units(ctx, command, at)
				return Command{Args: of.Args, Dir: of.Dir, Env: of.Env}, units, err
			}
		}
		return call, claim != Unclaimed
	}
	return r
}
