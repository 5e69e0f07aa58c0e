package known

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/runner"
)

var (
	checkers = strings.Fields(`eslint tsc vue-tsc prettier biome oxlint standard xo stylelint tsd
		ruff flake8 pylint mypy pyright black isort golangci-lint staticcheck gofmt
		phpstan psalm phpcs rubocop standardrb shellcheck`)
	checkingSubcommands = []string{
		"go vet", "go build", "cargo clippy", "cargo fmt", "cargo check", "mix credo", "mix format",
		"deno lint", "deno fmt", "deno check", "coverage report", "coverage xml", "coverage html", "coverage combine",
	}
	launchWords = strings.Fields(`npx bunx npm pnpm yarn uv poetry pdm pipenv bundle python python3 -m run exec`)
)

// OnlyChecks reports whether a command is a linter, a type checker or the like, which acts on nothing outside the project.
// No run can tell that safely, so a program that is not listed is taken to do more.
func OnlyChecks(args []string) bool {
	at := slices.IndexFunc(args, func(word string) bool { return !slices.Contains(launchWords, runner.Program(word)) })
	if at < 0 || slices.ContainsFunc(args[at+1:], leadsOutside) {
		return false
	}
	program := runner.Program(args[at])
	return slices.Contains(checkers, program) || at+1 < len(args) && slices.Contains(checkingSubcommands, program+" "+args[at+1])
}

// leadsOutside reports whether an argument, or a flag's value, is a path that need not lie below the working folder.
func leadsOutside(arg string) bool {
	value := arg[strings.Index(arg, "=")+1:]
	return value != "" && value != os.DevNull && (!filepath.IsLocal(value) || value[0] == '~')
}
