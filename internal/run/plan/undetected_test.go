package plan_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/run/plan"
)

func TestAFolderWithNoKnownTestsGetsACommand(t *testing.T) {
	for files, want := range map[string]string{
		"-- Makefile --\nlatest := 1\ncheck test: all\n":                     "`test`:\n  fixloop test -- make test\nMakefile has `check`",
		"-- justfile --\n@test *args='-v': build\n":                          "fixloop test -- just test",
		"-- Taskfile.yml --\ntasks:\n  test:unit:\n    cmds: [x]\n":          "fixloop test -- task test:unit",
		"-- package.json --\n{\"scripts\":{\"test:unit\":\"x\"}}\n":          "fixloop test -- npm run test:unit",
		"-- package.json --\n{\"scripts\":{\"test\":\"no test specified\"}}": "package.json, but no file that is named like a test",
		"-- scripts/run-tests.sh --\n":                                       "fixloop test -- bash scripts/run-tests.sh",
		"-- my api/go.mod --\nmodule a\n":                                    "cd 'my api' && fixloop test",
		"-- a.test.js --\n":                                                  "fixloop test -- node --test",
		"-- a.sln --\n-- ATests.cs --\n":                                     "a.sln, the test file ATests.cs\ngive the command",
	} {
		p := casetest.New(t, files)
		if _, err := plan.New(plan.Target{Workdir: p.Workdir}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", files, err, want)
		}
	}
}

func TestARunnerThatIsNotInstalledIsNamed(t *testing.T) {
	for files, want := range map[string]string{
		"-- go.mod --\nmodule a\n":                                       "`go test ./...`; install go",
		"-- phpunit.xml --\n-- composer.json --\n{\"require-dev\":{}}\n": "composer install",
	} {
		made, err := plan.New(plan.Target{Workdir: casetest.New(t, files).Workdir})
		if err != nil {
			t.Fatal(err)
		}
		if got := made.Remedy(made.Whole); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPackagesAreToBeInstalledByTheProjectsOwnManager(t *testing.T) {
	for program, file := range map[string]string{"bin/npm": "pnpm-lock.yaml", "bin/pnpm": "README"} {
		p := casetest.New(t, "-- package.json --\n{\"devDependencies\":{}}\n-- "+file+" --\n-- "+program+" --\n")
		if err := os.Chmod(filepath.Join(p.Root, program), 0o700); err != nil {
			t.Fatal(err)
		}
		made, err := plan.New(plan.Target{Workdir: p.Root, Command: []string{program, "test"}})
		if got := made.Remedy(made.Whole); err != nil || !strings.HasSuffix(got, "pnpm install") {
			t.Errorf("%s: got %q, %v", program, got, err)
		}
	}
}
