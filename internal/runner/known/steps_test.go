package known_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
)

func TestSteps(t *testing.T) {
	casetest.Need(t, "make")
	p := casetest.New(t, `-- package.json --
{"scripts": {"pretest": "eslint .", "test": "npm run unit && sh -e ci.sh", "unit": "jest --ci"}}
-- ci.sh --
set -e; echo start; (cd api && go test) || exit 1; pytest
-- bin/ci --
cd "$(dirname "$0")/../api"; a; cd "$(pwd)/x"; b
-- Makefile --
test: unit
	$(MAKE) -C api && touch published
unit:
	@cd api; go test \
	./...
-- api/Makefile --
all: ; cargo test
`)
	// A question mark follows a step that cannot be started on its own.
	for script, want := range map[string]string{
		"npm test":                           "eslint .; jest --ci; cd api && go test; pytest",
		"make test":                          "cd api && go test ./...; cd api && cargo test; touch published",
		"a | b; c || d; if e; then f; fi; g": "a?; b?; c; d?; e?; f?; g",
		"for d in x y; do a; done; b $X; c":  "a?; b?; c",
		"a; . ./env; b":                      "a; b?",
		"sh bin/ci":                          "cd api && a; cd api && pwd?; cd api && b?",
		"a && $PUBLISH":                      "a; '$PUBLISH'?",
		"a & b":                              "a?; b?",
	} {
		var got []string
		for _, step := range known.Steps(t.Context(), runner.Command{Args: []string{"sh", "-c", script}, Dir: p.Root}, p.Environ) {
			step.Env = nil
			mark := map[bool]string{true: "?"}[step.Opaque || step.Bound || step.Repeats]
			got = append(got, fmt.Sprint(step.Shell(p.Root), mark))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q", script, got)
		}
	}
	// Those in capitals start even if the step before them fails.
	for _, script := range []string{
		"A | B; C && d || E", "A && { echo x; b; }", "set -eu; a | B; c", "A || exit 1; b", "sh -ec 'a; b'; C",
		"A; B=$?; C; exit $B", "A; if b; then c; fi", "A && cd x && (b; C)", "A; sh -c 'B && c'", ". ./strict; a; b",
		"npm run unit | C",
	} {
		for _, step := range known.Steps(t.Context(), runner.Command{Args: []string{"sh", "-c", script}, Dir: p.Root}, p.Environ) {
			if step.Gated != (step.Args[0] >= "a") {
				t.Errorf("%s: %s", script, step.Args[0])
			}
		}
	}
	if _, err := os.Stat(filepath.Join(p.Root, "published")); err == nil {
		t.Error("reading the Makefile ran a line of it")
	}
}

func TestABuildThatPublishesDoesMoreThanTest(t *testing.T) {
	for line, want := range map[string]bool{"mvn clean test": false, "mvn deploy": true, "gradle :app:test publish": true,
		"gradle :app:integrationTest": false, "gradle test deployToTest": true, "mvn flyway:clean test": true} {
		if _, call, _ := known.Parse(runner.Command{Args: strings.Fields(line)}); call.DoesMore != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}

func TestOnlyAKnownCheckerOnlyChecks(t *testing.T) {
	for line, want := range map[string]bool{
		"npx eslint .": true, "uv run python -m mypy src": true, "go vet ./...": true, "vendor/bin/phpstan": true,
		"npm publish": false, "npm run": false, "python e2e.py": false, "go run ./ci": false, "coverage run ci.py": false,
		"npm run coverage --if-present": false, "go build -o /usr/bin/a": false, "tsc --outDir=../b": false,
	} {
		if known.OnlyChecks(strings.Fields(line)) != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}
