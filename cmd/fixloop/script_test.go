package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"fixloop/internal/casetest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"fixloop": main})
}

// TestScripts drives the command line. A script's folder says what it needs besides Go.
func TestScripts(t *testing.T) {
	casetest.Slow(t)
	if signal.Ignored(syscall.SIGHUP) { // as under nohup, which the scripts would inherit
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	for name, need := range map[string]func(*testing.T) []string{
		"go": func(t *testing.T) []string {
			casetest.Need(t, "git", "sh", "ps")
			return []string{"GOPROXY=off"}
		},
		"pytest": func(t *testing.T) []string {
			casetest.Need(t, "pytest")
			return []string{"HOME=" + os.Getenv("HOME"), "PYTHONDONTWRITEBYTECODE=1"}
		},
		"mcp": func(t *testing.T) []string {
			return []string{"MODULES=" + casetest.NodeModules(t, "mcp")}
		},
		"jest": func(t *testing.T) []string {
			return []string{"MODULES=" + casetest.NodeModules(t, "js"), "HOME=" + t.TempDir()}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			variables := append(need(t), goVariables(t)...)
			cache := t.TempDir()
			testscript.Run(t, testscript.Params{
				Dir:                 "testdata/" + name,
				RequireExplicitExec: true,
				UpdateScripts:       casetest.Updating(),
				Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "edit": edit, "atmost": atMost},
				Setup: func(env *testscript.Env) error {
					env.Vars = append(env.Vars, variables...)
					env.Setenv("XDG_CACHE_HOME", cache)
					return nil
				},
			})
		})
	}
}

func goVariables(t *testing.T) []string {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	return []string{
		"GOCACHE=" + strings.TrimSpace(string(cache)), "GOFLAGS=-vet=off", "GOGC=400",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// exits STATUS COMMAND... runs a command that must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if exit, failed := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); failed {
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("the status is %d, not %s", status, args[0])
	}
}

// edit FILE OLD NEW replaces text that must be there. \n in either is a newline.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	content, lines := ts.ReadFile(args[0]), strings.NewReplacer(`\n`, "\n")
	if !strings.Contains(content, lines.Replace(args[1])) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(content, lines.Replace(args[1]), lines.Replace(args[2]), 1)), 0o644))
}

// atmost BYTES FILE checks a size.
func atMost(ts *testscript.TestScript, _ bool, args []string) {
	if most, _ := strconv.Atoi(args[0]); len(ts.ReadFile(args[1])) > most {
		ts.Fatalf("%s has %d bytes", args[1], len(ts.ReadFile(args[1])))
	}
}
