// Package deno adapts `deno test`. It reads the usual report, and trusts only what Deno's totals confirm.
// Deno's JUnit file would not do: it has neither output nor errors outside tests, and it files a
// test under the library that declared it.
package deno

import (
	"context"
	"errors"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/runner"
	"fixloop/internal/runner/js"
)

const name = "deno"

// New returns the runner for `deno test`.
func New() runner.Runner {
	return runner.Runner{
		Names: []string{name}, Marks: marks, Detect: detect, Parse: parse, StandIns: []string{name}, Listen: listen,
	}
}

func marks(dir string) runner.Mark {
	if !project.Holds(dir, "deno.json", "deno.jsonc", "deno.lock") {
		return runner.Unmarked
	}
	if config, _ := js.ReadDenoConfig(dir); config.Workspace != nil {
		return runner.Workspace
	}
	return runner.Project
}

var testFile = lazy.Compile(`(?:^|[/._])test\.[cm]?[jt]sx?$|(?:^|/)__tests__/`)

// detect prefers the test task, which has the permissions. Packages for Node have a deno.json too, to be published.
func detect(at runner.Site) []runner.Choice {
	for dir := range project.Upwards(at.Workdir) {
		task := runner.Command{Args: []string{name, "task", "test"}, Dir: dir}
		steps := js.Steps(task)
		switch {
		case !project.Holds(dir, "package.json") && marks(dir) == runner.Unmarked:
		case js.TestsAmong(steps, parseCall) != nil:
			return []runner.Choice{{Runner: name, Command: task}}
		case steps != nil && project.Holds(dir, "package.json"):
			return nil
		default:
			files, _ := project.Files(context.Background(), dir)
			if !slices.ContainsFunc(files, testFile().MatchString) {
				return nil
			}
			return []runner.Choice{{Runner: name, Command: runner.Command{Args: []string{name, "test"}, Dir: dir}}}
		}
	}
	return nil
}

// call is a `deno test` command.
type call struct{ js.Call }

// valued lists the flags that take the next word. Those whose value is optional need "=".
var valued = strings.Fields(`--filter --reporter --junit-path --retry --repeats --shard --related --ext --import-map
	-c --config --lock --cert --location --seed --preload --import --require --conditions --coverage-threshold
	--node-modules-linker --min-dep-age --minimum-dependency-age -L --log-level`)

func parseCall(command runner.Command) (js.Call, bool) {
	words := command.Args
	at := 0
	if len(words) > 0 && runner.Program(words[0]) == "npx" {
		at++
	}
	if at >= len(words) || runner.Program(words[at]) != name {
		return js.Call{}, false
	}
	for at++; at < len(words) && strings.HasPrefix(words[at], "-"); {
		at++
	}
	if at == len(words) || words[at] != "test" {
		return js.Call{}, false
	}
	args := runner.ParseArgsWith(words[at+1:], func(flag string, following []string) int {
		if slices.Contains(valued, flag) && (flag != "--lock" || !strings.HasPrefix(following[0], "-")) {
			return 1
		}
		return 0
	})
	c := js.Call{Dialect: &dialect, Command: command, Launcher: slices.Clip(words[:at+1]), Args: args, Dir: command.Dir}
	return c, !args.Has("-h", "--help", "--no-run")
}

// parse takes a task for the runner itself, since `deno task` starts its own program and passes any stand-in.
func parse(command runner.Command) (runner.Call, bool) {
	if c, isTest := parseCall(command); isTest {
		return runner.Call{Attach: call{c}.attach, Narrow: c.Narrow, Rerun: c.Rerun}, true
	}
	steps := js.Steps(command)
	tests := js.TestsAmong(steps, parseCall)
	if tests == nil {
		return runner.Call{}, false
	}
	script := runner.Call{OnlyTests: func() bool { return len(steps) == 1 }}
	script.Narrow = func(at runner.Site, to runner.Selection) (runner.Command, error) {
		return js.NarrowScript(command, tests, parseCall, at, to)
	}
	if runner.Program(command.Args[0]) == name {
		script.Attach = func(launch runner.Launch) (runner.Session, error) { return hear(launch, tests, len(steps) > 1) }
		script.Mixed = slices.ContainsFunc(steps, func(step runner.Step) bool { return len(step.Args) > 0 && runner.Program(step.Args[0]) != name })
		return script, true
	}
	return script, !js.StartsOtherRunner(steps)
}

// listen is for a package script that finds Deno in node_modules, and so passes the stand-in.
func listen(launch runner.Launch) (runner.Session, error) {
	if tests := js.TestsAmong(js.Steps(launch.Command), parseCall); tests != nil && js.Installed(tests[0].Dir, name) {
		return hear(launch, tests, false)
	}
	return runner.Session{}, nil
}

func (c call) attach(launch runner.Launch) (runner.Session, error) {
	c.Args = c.Args.Without("--watch", "--watch-exclude", "--no-clear-screen")
	if !launch.Shimmed {
		c.Args = c.Args.Without("--reporter")
	}
	own := runner.Step{Command: c.Command}
	own.Args = slices.Concat(c.Launcher, c.Args.Words())
	session, err := hear(launch, []runner.Step{own}, false)
	session.Args = own.Args
	return session, err
}

// hear listens to the given calls, in their order. hasMore says that a failure keeps other steps from running.
func hear(launch runner.Launch, tests []runner.Step, hasMore bool) (runner.Session, error) {
	d := &decoder{launch: launch, steps: tests, hasMore: hasMore}
	for _, step := range tests {
		c, _ := parseCall(step.Command)
		if reporter, given := c.Args.Value("--reporter"); given && reporter != "pretty" {
			return runner.Session{}, errors.New("fixloop reads Deno's usual report: take --reporter out of the script," +
				" or give `deno test` with its flags after --")
		}
		d.hasMore = d.hasMore || c.Args.Has("--fail-fast", "--coverage", "--coverage-threshold")
	}
	return runner.Overhear(launch, d.hear, d.finish), nil
}
