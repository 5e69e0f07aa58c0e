// Package cargo adapts `cargo test`. Stable Rust has no machine-readable test
// results, so it reads libtest's text, and trusts only what libtest's own totals confirm.
package cargo

import (
	"os"
	"path/filepath"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

const (
	name     = "cargo"
	manifest = "Cargo.toml"
	// backtraceVariable is the only way to learn the callers of a panic.
	backtraceVariable = "RUST_BACKTRACE"
)

// Runner is `cargo test`.
type Runner struct{}

// Names implements runner.Runner.
func (Runner) Names() []string { return []string{name} }

// Programs implements runner.Shimmer.
func (Runner) Programs() []string { return []string{name} }

var workspaceTable = lazy.Compile(`(?m)^[\x{FEFF} \t]*\[\s*workspace\s*[\].]`)

// Marks implements runner.Runner.
func (Runner) Marks(dir string) runner.Mark {
	content, err := os.ReadFile(filepath.Join(dir, manifest))
	switch {
	case err != nil:
		return runner.Unmarked
	case workspaceTable().Match(content):
		return runner.Workspace
	}
	return runner.Project
}

// Detect tests the package around the working directory, or at a workspace's root all its members.
func (r Runner) Detect(at runner.Site) []runner.Choice {
	args := []string{name, "test"}
	for dir := range project.Upwards(at.Workdir) {
		if mark := r.Marks(dir); mark == runner.Workspace && readManifest(dir).Workspace.DefaultMembers == nil {
			args = append(args, "--workspace")
			break
		} else if mark != runner.Unmarked {
			break
		}
	}
	return []runner.Choice{{Runner: name, Command: runner.Command{Args: args, Dir: at.Workdir}}}
}

// Claims implements runner.Runner.
func (Runner) Claims(args []string) runner.Claim {
	if line, isTest := parseCommandLine(args); isTest && line.runsTests() {
		return runner.Direct
	}
	return runner.Unclaimed
}

// Dir implements runner.Mover.
func (Runner) Dir(command runner.Command) string {
	line, _ := parseCommandLine(command.Args)
	if path, given := line.cargo.Value("--manifest-path"); given {
		return filepath.Dir(project.Abs(command.Dir, path))
	}
	return command.Dir
}

// Attach implements runner.Runner.
func (r Runner) Attach(launch runner.Launch) (runner.Session, error) {
	line, _ := parseCommandLine(launch.Command.Args)
	d := newDecoder(launch, line, r.Dir(launch.Command))
	// One pipe keeps cargo's name for each binary, on stderr, in order with its results, on stdout.
	session := runner.Session{Args: line.forListening(launch.Shimmed, d.settings), Stdout: d.lines, Stderr: d.lines, Finish: d.finish}
	if !d.settings.variables[backtraceVariable] {
		session.Env = append(session.Env, backtraceVariable+"=1")
		// Errors that capture a backtrace must read as they would have, since tests compare them.
		if !d.settings.variables["RUST_LIB_BACKTRACE"] {
			session.Env = append(session.Env, "RUST_LIB_BACKTRACE=0")
		}
	}
	if launch.Cover != runner.NoCover {
		return d.withCoverage(session)
	}
	return session, nil
}

func invocationOf(command runner.Command) event.Invocation {
	return event.Invocation{Runner: name, Tool: "cargo test", Args: command.Args, Dir: command.Dir, Env: command.Env}
}
