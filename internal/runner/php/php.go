// Package php adapts PHPUnit 9 to 13 and Codeception 5. Both are heard through
// one probe that PHP prepends to every script, so a wrapper needs no flag.
package php

import (
	"path/filepath"
	"slices"

	"fixloop/internal/base/project"
	"fixloop/internal/runner"
)

// The runners' names.
const (
	phpunit     = "phpunit"
	codeception = "codeception"
)

// tools says what people call each runner.
var tools = map[string]string{phpunit: "PHPUnit", codeception: "Codeception"}

var (
	phpunitConfigs     = []string{"phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist"}
	codeceptionConfigs = []string{"codeception.yml", "codeception.dist.yml"}
)

// Runner implements runner.Runner, runner.Hybrid, runner.Lister and runner.Unwrapper.
type Runner struct{}

// Names implements runner.Runner.
func (Runner) Names() []string { return []string{codeception, phpunit} }

// Programs implements runner.Shimmer. A stand-in gets past PHP's own flags, and learns a runner's status.
func (Runner) Programs() []string { return []string{"php", phpunit, "codecept"} }

// AlsoAttaches implements runner.Hybrid, for the many ways to start a runner that do not search PATH.
func (Runner) AlsoAttaches() {}

// Marks implements runner.Runner.
func (Runner) Marks(dir string) runner.Mark {
	if project.Holds(dir, "composer.json") {
		return runner.Project
	}
	// A configuration that is kept with the tests leaves the code in the folder above.
	withTests := slices.Contains([]string{"tests", "test"}, filepath.Base(dir)) && project.Holds(filepath.Dir(dir), "composer.json")
	if !withTests && project.Holds(dir, slices.Concat(phpunitConfigs, codeceptionConfigs)...) {
		return runner.Project
	}
	return runner.Unmarked
}

// Detect implements runner.Runner. The project's own test script comes first if
// it is a runner's plain command, since it has the flags that the project needs.
func (Runner) Detect(at runner.Site) []runner.Choice {
	var choices []runner.Choice
	offer := func(name string, args ...string) {
		choices = append(choices, runner.Choice{Runner: name, Command: runner.Command{Args: args, Dir: at.Root}})
	}
	composer := readManifest(at.Root)
	if composer.faulty {
		offer(phpunit, "composer", "test") // Composer says what is wrong with its file
	}
	if line, plain := composer.plainScript("test"); plain {
		offer(line.runner, line.words()...)
	}
	if project.Holds(at.Root, codeceptionConfigs...) {
		offer(codeception, append(composer.program("codecept"), "run")...)
	}
	if project.Holds(at.Root, phpunitConfigs...) {
		offer(phpunit, composer.program(phpunit)...)
	}
	switch {
	case len(choices) > 0:
	case composer.Scripts["test"] != nil && composer.installs("codecept"):
		offer(codeception, "composer", "test")
	case composer.Scripts["test"] != nil:
		offer(phpunit, "composer", "test")
	case !composer.installs(phpunit) && composer.RequireDev["phpunit/phpunit"] == "":
	case project.Holds(filepath.Join(at.Root, "tests"), phpunitConfigs...):
		offer(phpunit, append(composer.program(phpunit), "-c", "tests")...)
	case project.Holds(at.Root, "tests"):
		offer(phpunit, append(composer.program(phpunit), "tests")...)
	}
	return choices
}

// Claims implements runner.Runner.
func (Runner) Claims(args []string) runner.Claim {
	if line, ours := parseCommand(args); ours && line.runsTests() {
		return runner.Direct
	}
	if _, isScript := composerScript(args); isScript {
		return runner.Script
	}
	return runner.Unclaimed
}

// RunsOnlyTests implements runner.Unwrapper.
func (Runner) RunsOnlyTests(command runner.Command) bool {
	_, err := ownCommand(command)
	return err == nil
}
