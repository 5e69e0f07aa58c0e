package known

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/base/script"
	"fixloop/internal/runner"
	"fixloop/internal/runner/js"
)

// Steps lists the programs that a command calls, through package scripts, shell scripts and Makefiles.
// It starts none of them. A script of another kind is one step.
func Steps(ctx context.Context, command runner.Command, environ []string) []runner.Step {
	gated := false // the next step inherits this from an inert step, or from the text before its own
	var read func(call runner.Step, depth int) []runner.Step
	read = func(call runner.Step, depth int) (steps []runner.Step) {
		const deepest = 8 // scripts may call each other in a circle
		if gated = gated || call.Gated; len(call.Args) == 0 || isInert(call) {
			return nil
		}
		call.Gated, gated = gated, false
		within, texts := textsOf(ctx, call, slices.Concat(environ, call.Env))
		if len(texts) == 0 || depth == deepest {
			return []runner.Step{call}
		}
		for i, text := range texts {
			gated = i > 0
			for _, step := range runner.Split(text, within) {
				steps = append(steps, read(step, depth+1)...)
			}
		}
		if gated = false; steps == nil {
			return []runner.Step{call}
		}
		return steps
	}
	return read(runner.Step{Command: command}, 0)
}

// isInert reports whether a step is a word of the shell that neither checks nor prepares anything.
func isInert(step runner.Step) bool {
	prints := step.Args[0] == "echo" || step.Args[0] == "printf"
	return prints && !step.Bound || slices.Contains([]string{"set", "exit", "true", ":"}, step.Args[0])
}

var (
	shell     = lazy.Compile(`^(?:ba|da|z)?sh$`)
	shebang   = lazy.Compile(`^#!.*\b(?:ba|da|z)?sh\b`)
	shellFlag = lazy.Compile(`^-[ceuxo]+$|^pipefail$`)
	ownFolder = lazy.Compile(`\$\(dirname "?\$(?:0|\{0\}|\{BASH_SOURCE\[0\]\})"?\)`)
	// unprinted is what a Makefile may do to its recipes that a dry run does not show.
	unprinted = lazy.Compile(`\bexport\b|[({]shell\b|!=|\.ONESHELL|\.EXPORT_ALL`)
)

// textsOf returns the shell scripts that a step runs, in order, and the state in which each starts.
func textsOf(ctx context.Context, call runner.Step, environ []string) (runner.Step, []string) {
	program, args := runner.Program(call.Args[0]), call.Args[1:]
	switch {
	case program == "make" || program == "gmake":
		return recipes(ctx, call, environ)
	case shell().MatchString(program):
		for len(args) > 1 && shellFlag().MatchString(args[0]) {
			call.Strict = call.Strict || runner.IsErrexit(args[0])
			if strings.Contains(args[0], "c") {
				return call, args[1:2]
			}
			args = args[1:]
		}
		if len(args) > 0 {
			return call, []string{readScript(project.Abs(call.Dir, args[0]))}
		}
	case strings.Contains(call.Args[0], "/") && !IsDirect(call.Args):
		if text := readScript(project.Abs(call.Dir, call.Args[0])); shebang().MatchString(text) {
			line, _, _ := strings.Cut(text, "\n")
			call.Strict = slices.ContainsFunc(strings.Fields(line), runner.IsErrexit)
			return call, []string{text}
		}
	}
	dir, texts := js.ScriptsOf(call.Command)
	if texts != nil {
		var path []string
		for folder := range project.Upwards(dir) {
			path = append(path, filepath.Join(folder, "node_modules", ".bin"))
		}
		path = append(path, process.Getenv(environ, "PATH"))
		call.Dir, call.Env = dir, append(slices.Clip(call.Env), "PATH="+strings.Join(path, string(os.PathListSeparator)))
	}
	return call, texts
}

// readScript fills in the script's own folder, as most scripts begin by going there.
func readScript(path string) string {
	text, _ := os.ReadFile(path)
	folder := filepath.ToSlash(filepath.Dir(path))
	if strings.ContainsAny(folder, "\"$`\\") {
		return string(text)
	}
	return ownFolder().ReplaceAllLiteralString(string(text), folder)
}

// recipes asks make for the lines that it would run. A dry run still runs those that call make, so it gets no shell.
func recipes(ctx context.Context, call runner.Step, environ []string) (runner.Step, []string) {
	var printed strings.Builder
	exit, err := process.Run(ctx, process.Spec{
		Args: slices.Concat(call.Args, []string{"-ns", "--no-print-directory", "SHELL=true"}),
		Dir:  call.Dir, Env: environ, Stdout: &printed,
	})
	if err != nil || exit.Code != 0 {
		return call, nil
	}
	isVariable := func(arg string) bool { return strings.Contains(arg, "=") }
	call.Opaque = call.Opaque || script.Of(call.Args, call.Dir).Holds(unprinted) || slices.ContainsFunc(call.Args, isVariable)
	if dir, moves := runner.ParseArgs(call.Args[1:], []string{"-C", "--directory"}).Value("-C", "--directory"); moves {
		call.Dir = project.Abs(call.Dir, dir)
	}
	return call, strings.Split(strings.ReplaceAll(printed.String(), "\\\n", ""), "\n")
}
