// Package bun adapts `bun test`. Its JUnit file says how each test ended, and its console what each printed.
package bun

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/js"
	"fixloop/internal/source"
)

const name = "bun"

// New returns the runner for `bun test`.
func New() runner.Runner {
	return runner.Runner{
		Names: []string{name}, Marks: marks, Detect: detect, Parse: parse, StandIns: []string{name}, Listen: listen,
	}
}

var bunFiles = []string{"bun.lock", "bun.lockb", "bunfig.toml"}

func marks(dir string) runner.Mark {
	manifest := manifestIn(dir)
	switch {
	case !project.Holds(dir, bunFiles...) && !strings.Contains(manifest, name):
		return runner.Unmarked
	case strings.Contains(manifest, `"workspaces"`):
		return runner.Workspace
	}
	return runner.Project
}

func manifestIn(dir string) string {
	content, _ := os.ReadFile(filepath.Join(dir, "package.json"))
	return string(content)
}

// detect prefers the package's test script. Bun also installs packages for projects that have other runners.
func detect(at runner.Site) []runner.Choice {
	dir := project.Nearest(at.Workdir, "package.json")
	if !project.Within(at.Root, dir) {
		dir = at.Root
	}
	script := runner.Command{Args: []string{name, "run", "test"}, Dir: dir}
	steps := js.Steps(script)
	hasScript := steps != nil && !strings.Contains(manifestIn(dir), "no test specified")
	switch {
	case js.TestsAmong(steps, parseCall) != nil,
		hasScript && !js.NamesOtherRunner(manifestIn(dir)) && hasOwnTests(dir, at.Root):
		if _, missing := process.LookPath(name, dir, at.Environ); missing != nil && js.Installed(dir, name) {
			script.Args = []string{"npm", "test"}
		}
		return []runner.Choice{{Runner: name, Command: script}}
	case !hasScript && hasOwnTests(dir, at.Root):
		own := runner.Step{Command: runner.Command{Args: []string{name, "test"}, Dir: dir}}
		return []runner.Choice{{Runner: name, Command: js.Alone(own, at.Environ)}}
	}
	return nil
}

var testFile = lazy.Compile(`[._](?:test|spec)\.[cm]?[jt]sx?$`)

func hasOwnTests(dir, root string) bool {
	const most = 20
	files, _ := project.Files(context.Background(), dir)
	files = slices.DeleteFunc(files, func(file string) bool { return !testFile().MatchString(file) })
	if len(files) > 0 && project.Holds(root, bunFiles...) && !js.NamesOtherRunner(manifestIn(dir)) {
		return true
	}
	return slices.ContainsFunc(files[:min(len(files), most)], func(file string) bool {
		content, _ := os.ReadFile(filepath.Join(dir, file))
		return strings.Contains(string(content), "bun:test")
	})
}

// call is a `bun test` command.
type call struct{ js.Call }

// valued lists the flags that take the next word. Those whose value is optional, such as --bail, need "=".
var valued = strings.Fields(`-t --test-name-pattern --grep --timeout --rerun-each --retry --seed --max-concurrency
	--coverage-reporter --coverage-dir --reporter --reporter-outfile --reporter-junit-suites --path-ignore-patterns
	--parallel-delay --files-from --shard --timings --environment --globals -r --preload --require --import --cwd
	--env-file --conditions -d --define -l --loader --tsconfig-override --drop --feature --main-fields --port`)

var dialect = js.Dialect{
	WholeFlags:      strings.Fields("--watch --hot --coverage --coverage-reporter --coverage-dir --update-timings"),
	FileFlags:       strings.Fields("-- --shard --changed --files-from"),
	NameFlags:       strings.Fields("-t --test-name-pattern --grep"),
	Filter:          func(pattern string) []string { return []string{"-t", pattern} },
	SelectorPattern: js.Literal,
	NamePattern:     func(name string) string { return js.NamePattern(js.Literal(name)) },
	PatternAt:       patternAt,
}

func parseCall(command runner.Command) (js.Call, bool) {
	words := command.Args
	at := 0
	if len(words) > 0 && slices.Contains([]string{"npx", "bunx"}, runner.Program(words[0])) {
		at++
	}
	if at >= len(words) || runner.Program(words[at]) != name {
		return js.Call{}, false
	}
	args := runner.ParseArgs(words[at+1:], valued)
	first := slices.IndexFunc(args, func(arg runner.Arg) bool { return arg.Flag == "" })
	if first < 0 || args[first].Value != "test" || args.Has("-h", "--help", "-F", "--filter", "--workspaces", "-e") {
		return js.Call{}, false
	}
	folder, _ := args.Value("--cwd")
	return js.Call{
		Dialect:  &dialect,
		Command:  command,
		Launcher: slices.Concat(words[:at+1], []string{"test"}),
		Args:     slices.Delete(args, first, first+1),
		Dir:      project.Abs(command.Dir, folder),
	}, true
}

func parse(command runner.Command) (runner.Call, bool) {
	if c, isTest := parseCall(command); isTest {
		return runner.Call{Dir: c.Dir, Attach: call{c}.attach, Narrow: c.Narrow, Rerun: c.Rerun}, true
	}
	steps := js.Steps(command)
	tests := js.TestsAmong(steps, parseCall)
	isBun := len(command.Args) > 0 && runner.Program(command.Args[0]) == name
	return runner.Call{
		Narrow: func(at runner.Site, to runner.Selection) (runner.Command, error) {
			return narrowScript(command, at, to)
		},
		OnlyTests: func() bool { return len(steps) == 1 && tests != nil },
	}, isBun || tests != nil && !js.StartsOtherRunner(steps)
}

// narrowScript runs a script's `bun test` alone or, if it only hands on, that of the package which holds the places.
func narrowScript(command runner.Command, at runner.Site, to runner.Selection) (runner.Command, error) {
	tests := js.TestsAmong(js.Steps(command), parseCall)
	if tests == nil && len(to.Places) > 0 {
		member := project.Nearest(to.Places[0].Path, "package.json")
		if !slices.ContainsFunc(to.Places, func(p runner.Place) bool { return !project.Within(member, p.Path) }) {
			own := runner.Command{Args: []string{name, "run", "test"}, Dir: member}
			tests = js.TestsAmong(js.Steps(own), parseCall)
		}
	}
	return js.NarrowScript(command, tests, parseCall, at, to)
}

func (c call) attach(launch runner.Launch) (runner.Session, error) {
	session, flags := c.hear(launch, event.Invocation{Args: c.Command.Args, Dir: c.Command.Dir, Env: c.Command.Env})
	session.Args = slices.Concat(c.Launcher, flags, c.Args.Without("--watch", "--hot").Words())
	return session, nil
}

// listen is for a package script that finds Bun in node_modules, and so passes the stand-in.
func listen(launch runner.Launch) (runner.Session, error) {
	const variable = "BUN_OPTIONS"
	tests := js.TestsAmong(js.Steps(launch.Command), parseCall)
	if tests == nil || !js.Installed(tests[0].Dir, name) {
		return runner.Session{}, nil
	}
	if len(tests) > 1 {
		return runner.Session{}, errors.New("the script calls the `bun test` of node_modules several times," +
			" and fixloop can hear only one: give one of the commands after --")
	}
	own := js.Alone(tests[0], launch.Environ)
	c, _ := parseCall(own)
	invocation := event.Invocation{Args: own.Args, Dir: own.Dir, Env: own.Env, Opaque: tests[0].Opaque}
	session, flags := call{c}.hear(launch, invocation)
	if flags != nil {
		options := process.Getenv(launch.Environ, variable) + " " + runner.Command{Args: flags}.Shell("")
		session.Env = []string{variable + "=" + strings.TrimSpace(options)}
	}
	return session, nil
}

// patternAt joins the titles by spaces, as Bun's filter sees them.
func patternAt(place runner.Place) (string, error) {
	blocks, err := js.BlocksAround(place)
	if err != nil {
		return "", err
	}
	var titles []string
	for _, block := range blocks {
		title := js.TitlePattern(block.Title, block.Computed, js.Literal, js.Anything)
		titles = append(titles, cmp.Or(title, js.Anything))
	}
	if blocks[len(blocks)-1].Kind == source.Suite {
		titles = append(titles, js.Anything)
	}
	return "^" + strings.Join(titles, " ") + "$", nil
}
