package runner

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"fixloop/internal/base/environ"
	"fixloop/internal/base/process"
	"fixloop/internal/base/script"
	"fixloop/internal/event"
)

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
	// Context ends when the command is to stop. It is for what a runner does before that, such as a build.
	Context context.Context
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
	// Steps reads the programs that it calls. It is set with Script.
	Steps func() []Step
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
	// Watch is shown a script's processes, where the system allows it. Those of a runner and its tests are inRunner.
	Watch func(program process.Program, inRunner bool)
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

// Spec is the process to start for a launch that the sessions listen to.
func (l Launch) Spec(sessions ...Session) process.Spec {
	spec := process.Spec{Args: l.Command.Args, Dir: l.Command.Dir, Env: slices.Clone(l.Environ), Stdout: l.Stdout, Stderr: l.Stderr}
	for _, session := range sessions {
		spec.Env = append(spec.Env, session.Env...)
		for _, loader := range session.Loaders {
			if !slices.Contains(l.Withheld, loader.Variable) {
				spec.Env = append(spec.Env, loader.AddedTo(spec.Env))
			}
		}
		if len(session.Path) > 0 {
			folders := append(slices.Clone(session.Path), process.Getenv(spec.Env, "PATH"))
			spec.Env = append(spec.Env, "PATH="+strings.Join(folders, string(os.PathListSeparator)))
		}
		if session.Args != nil {
			spec.Args = session.Args
		}
		if session.Stdout != nil {
			spec.Stdout = session.Stdout
		}
		if session.Stderr != nil {
			spec.Stderr = session.Stderr
		}
	}
	return spec
}
