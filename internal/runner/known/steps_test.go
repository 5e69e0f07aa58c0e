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
	if _, err := os.Stat(filepath.Join(p.Root, "published")); err == nil {
		t.Error("reading the Makefile ran a line of it")
	}
}

func TestABuildThatPublishesDoesMoreThanTest(t *testing.T) {
	for line, want := range map[string]bool{"mvn clean test": false, "mvn deploy": true, "gradle :app:test publish": true} {
		if _, call, _ := known.Parse(runner.Command{Args: strings.Fields(line)}); call.DoesMore != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}
