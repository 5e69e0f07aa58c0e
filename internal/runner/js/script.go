// Package js holds what the adapters for JavaScript share: how tests are chosen by their files and titles and,
// for Bun and Deno, their commands, scripts and tasks, and errors as text.
package js

import (
	"path/filepath"
	"slices"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/runner"
)

// Steps returns what a call such as `bun run test` or `deno task test` leads to, through the
// scripts and tasks that call each other. For any other command it returns nothing.
func Steps(command runner.Command) []runner.Step {
	return stepsOf(runner.Step{Command: command}, 0)
}

func stepsOf(call runner.Step, depth int) (steps []runner.Step) {
	const deepest = 5 // scripts may call each other in a circle
	if call.Dir == "" || len(call.Args) < 2 || depth > deepest {
		return nil
	}
	dir, texts := ScriptsOf(call.Command)
	call.Dir = dir
	for _, text := range texts {
		for _, step := range runner.Split(text, call) {
			if inner := stepsOf(step, depth+1); inner != nil {
				steps = append(steps, inner...)
			} else {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

var quietFlags = []string{"-q", "--quiet", "-s", "--silent", "--bun", "-b"}

// ScriptsOf returns the texts that a command runs, in order, and their folder.
func ScriptsOf(command runner.Command) (dir string, texts []string) {
	program := runner.Program(command.Args[0])
	words := slices.DeleteFunc(slices.Clone(command.Args[1:]), func(word string) bool {
		return slices.Contains(quietFlags, word)
	})
	switch {
	case !slices.Contains([]string{"deno", "bun", "npm", "pnpm", "yarn"}, program) || len(words) == 0:
		return "", nil
	case len(words) > 1 && (program == "deno" && words[0] == "task" || program != "deno" && words[0] == "run"):
		words = words[1:]
	case program == "deno" || program == "bun" && (words[0] == "test" || words[0] == "build"):
		return "", nil
	}
	name, rest := words[0], words[1:]
	if program == "npm" && len(rest) > 0 && rest[0] != "--" {
		return "", nil // these flags are npm's, and may lead to other packages
	}
	if program != "deno" && len(rest) > 0 && rest[0] == "--" {
		rest = rest[1:]
	}
	extra := " " + runner.Command{Args: rest}.Shell("")
	for dir := range project.Upwards(command.Dir) {
		config, _ := ReadDenoConfig(dir)
		if task, found := config.Tasks[name]; found && program == "deno" {
			for _, dependency := range task.Dependencies {
				texts = append(texts, runner.Command{Args: []string{"deno", "task", dependency}}.Shell(""))
			}
			return dir, append(texts, task.Command+extra)
		}
		var manifest struct{ Scripts map[string]string }
		if readJSON(filepath.Join(dir, "package.json"), &manifest) {
			if scripts := manifest.Scripts; scripts[name] != "" {
				return dir, []string{scripts["pre"+name], scripts[name] + extra, scripts["post"+name]}
			}
			break
		}
	}
	return "", nil
}

// Installed reports whether a package script in dir finds a program in node_modules, ahead of any stand-in.
func Installed(dir, program string) bool {
	return project.Nearest(dir, filepath.Join("node_modules", ".bin", program)) != ""
}

// Alone returns a step as it is called outside its script, which had the packages' programs on its PATH.
func Alone(s runner.Step, environ []string) runner.Command {
	command := s.Command
	if _, missing := process.LookPath(s.Args[0], s.Dir, environ); missing != nil && Installed(s.Dir, s.Args[0]) {
		command.Args = append([]string{"npx"}, s.Args...)
	}
	return command
}

// BuiltInRunner returns "bun" or "deno" if the test script of the package in dir leads to its test command.
func BuiltInRunner(dir string) string {
	for _, step := range Steps(runner.Command{Args: []string{"npm", "test"}, Dir: dir}) {
		isTest := slices.Contains(step.Args, "test")
		if program := runner.Program(step.Args[0]); isTest && (program == "bun" || program == "deno") {
			return program
		}
	}
	return ""
}

// NamesOtherRunner reports whether a text has the name of a runner that the node adapter hears.
func NamesOtherRunner(text string) bool { return otherRunner().MatchString(text) }

// StartsOtherRunner reports whether one of the steps names such a runner.
func StartsOtherRunner(steps []runner.Step) bool {
	return slices.ContainsFunc(steps, func(step runner.Step) bool { return NamesOtherRunner(step.Shell(step.Dir)) })
}

var otherRunner = lazy.Compile(`\b(?:jest|vitest|mocha|playwright|codeceptjs)\b|\s--test\b`)
