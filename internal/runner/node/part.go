package node

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"fixloop/internal/base/environ"
	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/runner"
)

// A rerun or a narrowed run of a script is printed as an npx command, which people can copy.
// When fixloop runs such a command, this file adds the variables that npm gave the whole script.

const (
	// scriptName alone marks a command that was cut out of a package's script, and has none of npm's variables yet.
	scriptName = "npm_lifecycle_event"
	scriptText = "npm_lifecycle_script"
)

// asInScript returns the arguments and the further variables with which to start a command.
func asInScript(command runner.Command, at runner.Site) (args, env []string) {
	args = command.Args
	if len(command.Env) == 0 || args[0] == "yarn" { // Yarn sets its variables itself, and keeps the script's name
		return args, nil
	}
	name, named := environ.Lookup(command.Env, scriptName)
	if _, started := environ.Lookup(command.Env, scriptText); named && !started {
		env = npmVariables(command, at.Environ, name)
	}
	// npx would replace some of them with its own.
	switch {
	case len(args) < 2 || args[0] != "npx":
	case args[1] == "-c" && env != nil && runtime.GOOS != "windows":
		args = slices.Concat([]string{"sh"}, args[1:])
	default:
		if program, err := process.LookPath(args[1], command.Dir, []string{"PATH=" + packageBins(command.Dir)}); err == nil {
			args = slices.Concat([]string{program}, args[2:])
		}
	}
	return args, env
}

func packageBins(dir string) string {
	var folders []string
	for folder := range project.Upwards(dir) {
		folders = append(folders, filepath.Join(folder, "node_modules", ".bin"))
	}
	return strings.Join(folders, string(os.PathListSeparator))
}

// npmVariables asks npm what it gives a package's scripts. Where there is no npm, there are none.
func npmVariables(command runner.Command, variables []string, script string) []string {
	given := environ.Resolve(append(slices.Clone(variables), optionsVariable))
	var output strings.Builder
	spec := process.Spec{Args: printVariables(command.Dir), Dir: command.Dir, Env: given, Stdout: &output, Stderr: io.Discard}
	_, err := process.Run(context.Background(), spec)
	printed := strings.TrimSpace(output.String())
	lastLine := printed[strings.LastIndexByte(printed, '\n')+1:]
	var seen startup
	if err != nil || json.Unmarshal([]byte(lastLine), &seen.Env) != nil {
		return nil
	}
	delete(seen.Env, "npm_config_call")
	seen.Env["npm_command"] = "run-script"
	seen.Env[scriptText] = nearestManifest(command.Dir).script(script)
	return slices.DeleteFunc(environ.Changes(given, seen.environ()), func(change string) bool {
		name, _, set := strings.Cut(change, "=")
		_, isScripts := environ.Lookup(command.Env, name)
		return !set || isScripts && name != "PATH" || strings.ContainsRune(change, utf8.RuneError)
	})
}

// printVariables has npm start a program that prints its variables. `npm exec` first reads every installed package,
// which takes a second or more. npm's own script "env" does not, but on Windows it starts no program.
func printVariables(dir string) []string {
	const variables = "JSON.stringify(process.env)"
	own, err := readManifest(dir)
	if err != nil || runtime.GOOS == "windows" || own.script("preenv")+own.script("env")+own.script("postenv") != "" {
		return []string{"npm", "exec", "--call", `node -p "` + variables + `"`}
	}
	return []string{"npm", "run", "env", "--", "node", "-p", variables}
}

// part puts together a call of some of the tests, which cannot meet the thresholds that c8 or nyc holds the whole to.
func (c call) part(args []string) runner.Command {
	measures := func(word string) bool { return runner.Program(word) == "c8" || runner.Program(word) == "nyc" }
	at := slices.IndexFunc(c.launcher, measures)
	if at >= 0 {
		rest := slices.DeleteFunc(slices.Clone(c.launcher[at+1:]), func(word string) bool {
			return word == "--100" || strings.HasPrefix(word, "--check-coverage")
		})
		c.launcher = slices.Concat(c.launcher[:at+1], []string{"--check-coverage=false"}, rest)
	}
	return c.command(args)
}
