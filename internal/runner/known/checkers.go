package known

import (
	"slices"
	"strings"

	"fixloop/internal/runner"
)

var (
	checkers = strings.Fields(`eslint tsc vue-tsc prettier biome oxlint standard xo stylelint tsd
		ruff flake8 pylint mypy pyright black isort coverage golangci-lint staticcheck gofmt
		phpstan psalm phpcs rubocop standardrb shellcheck`)
	checkingSubcommands = []string{
		"go vet", "go build", "cargo clippy", "cargo fmt", "cargo check", "mix credo", "mix format", "deno lint", "deno fmt", "deno check",
	}
	launchWords = strings.Fields(`npx bunx npm pnpm yarn uv poetry pdm pipenv bundle python python3 -m run exec`)
)

// OnlyChecks reports whether a command is a linter, a type checker or the like, which acts on nothing outside the project.
// No run can tell that safely, so a program that is not listed is taken to do more.
func OnlyChecks(args []string) bool {
	at := slices.IndexFunc(args, func(word string) bool { return !slices.Contains(launchWords, runner.Program(word)) })
	if at < 0 || slices.Contains(args[at:], "run") && runner.Program(args[at]) == "coverage" {
		return false
	}
	program := runner.Program(args[at])
	return slices.Contains(checkers, program) || at+1 < len(args) && slices.Contains(checkingSubcommands, program+" "+args[at+1])
}
