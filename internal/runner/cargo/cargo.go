// Package cargo adapts `cargo test`. Stable Rust has no machine-readable test
// results, so it reads libtest's text, and trusts only what libtest's own totals confirm.
package cargo

import (
	"os"
	"path/filepath"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/runner"
)

const (
	name     = "cargo"
	manifest = "Cargo.toml"
	// backtraceVariable is the only way to learn the callers of a panic.
	backtraceVariable = "RUST_BACKTRACE"
)

// New returns the runner for `cargo test`.
func New() runner.Runner {
	return runner.Runner{Names: []string{name}, Marks: marks, Detect: detect, Parse: parse, StandIns: []string{name}}
}

var workspaceTable = lazy.Compile(`(?m)^[\x{FEFF} \t]*\[\s*workspace\s*[\].]`)

func marks(dir string) runner.Mark {
	content, err := os.ReadFile(filepath.Join(dir, manifest))
	switch {
	case err != nil:
		return runner.Unmarked
	case workspaceTable().Match(content):
		return runner.Workspace
	}
	return runner.Project
}

// detect tests the package around the working directory, or at a workspace's root all its members.
func detect(at runner.Site) []runner.Choice {
	args := []string{name, "test"}
	for dir := range project.Upwards(at.Workdir) {
		mark := marks(dir)
		if mark == runner.Workspace && readManifest(dir).Workspace.DefaultMembers == nil {
			args = append(args, "--workspace")
		}
		if mark != runner.Unmarked {
			break
		}
	}
	return []runner.Choice{{Runner: name, Command: runner.Command{Args: args, Dir: at.Workdir}}}
}

// call is a `cargo test` command that runs tests.
type call struct {
	command runner.Command
	line    commandLine
	// dir is where cargo starts to look for its manifest.
	dir string
}

func parse(command runner.Command) (runner.Call, bool) {
	line, isTest := parseCommandLine(command.Args)
	if !isTest || !line.runsTests() {
		return runner.Call{}, false
	}
	c := call{command: command, line: line, dir: command.Dir}
	if path, given := line.cargo.Value("--manifest-path"); given {
		c.dir = filepath.Dir(project.Abs(command.Dir, path))
	}
	return runner.Call{Dir: c.dir, Attach: c.attach, Narrow: c.narrow, Rerun: c.rerun, List: c.list}, true
}

func (c call) attach(launch runner.Launch) (runner.Session, error) {
	d := newDecoder(launch, c.line, c.dir)
	// One pipe keeps cargo's name for each binary, on stderr, in order with its results, on stdout.
	session := runner.Session{Args: c.line.forListening(launch.Shimmed, d.settings), Stdout: d.lines, Stderr: d.lines, Finish: d.finish}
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
