package exunit_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/base/project"
	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
	"fixloop/internal/runner/exunit"
)

// shop is a project with the given aliases, helper and tests, in a folder.
func shop(t testing.TB, folder, aliases, helper, tests string) *casetest.Project {
	casetest.Need(t, "mix")
	p := casetest.New(t, "")
	p.Write(filepath.Join(folder, "mix.exs"), "defmodule Shop.MixProject do\nuse Mix.Project\ndef project, do: [app: :shop, version: \"0.1.0\", aliases: ["+aliases+"]]\nend")
	p.Write(filepath.Join(folder, "test/test_helper.exs"), "ExUnit.start()\n"+helper)
	p.Write(filepath.Join(folder, "test/shop_test.exs"), "defmodule ShopTest do\nuse ExUnit.Case\n"+tests+"\nend")
	p.Environ = append(p.Environ, "MIX_ENV=test")
	return p
}

func retried(p *casetest.Project, command ...string) *report.Report {
	return p.Run(run.Request{Target: run.Target{Command: command}, Retry: 1}).Report
}

func wantResult(t *testing.T, what string, got *report.Report, want report.Result) {
	t.Helper()
	if got.Result != want {
		t.Errorf("%s is %s, not %s: %s %+v", what, got.Result, want, got.Error, got.Failures)
	}
}

const flaky = `test "flaky" do
  again = File.exists?("tried")
  File.touch!("tried")
  assert again
end
`

func TestAFlakyTestHidesNoCheck(t *testing.T) {
	t.Parallel()
	const whole = `Code.ensure_loaded?(OtherTest)`
	for name, c := range map[string]struct{ aliases, helper, flag string }{
		"after a green suite": {helper: `ExUnit.after_suite(&if(&1.failures == 0 and ` + whole + `, do: System.halt(1)))`},
		"at a green exit":     {helper: `System.at_exit(&if(&1 == 0 and ` + whole + `, do: exit({:shutdown, 1})))`},
		"in the alias":        {aliases: `test: ["test", fn _ -> if ` + whole + `, do: Mix.raise("no") end]`},
		"warnings as errors":  {flag: "--warnings-as-errors"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := shop(t, ".", c.aliases, c.helper, flaky)
			p.Write("test/other_test.exs", "defmodule OtherTest do\ndef other(unused), do: 1\nend")
			wantResult(t, "--retry", retried(p, strings.Fields("mix test "+c.flag)...), report.Failed)
		})
	}
}

func TestAFlakyTestAloneIsRunAgainAlone(t *testing.T) {
	t.Parallel()
	p := shop(t, ".", `test: ["compile", "test"]`, "", flaky+`test "once", do: File.mkdir!("once")`)
	wantResult(t, "--retry", retried(p, "mix", "test"), report.Passed)
}

func TestFailedKeepsAMissedThreshold(t *testing.T) {
	casetest.Need(t, "mix")
	t.Parallel()
	p := casetest.Unpack(t, "testdata/cases/threshold.txtar")
	p.Test(p.Expect.Command...)
	p.Edit("test/cart_test.exs", "== 2", "== 1")
	wantResult(t, "--failed", p.Run(run.Request{Failed: true}).Report, report.Failed)
}

func TestAnAliasInASubfolderIsRepeatedWhole(t *testing.T) {
	t.Parallel()
	p := shop(t, "server", `ci: "test --seed 7"`, "", `test "seed", do: assert(ExUnit.configuration()[:seed] != 7)`)
	got := retried(p, "sh", "-c", "cd server && mix ci")
	if len(got.Failures) != 1 || got.Failures[0].Test != "test seed" || !strings.Contains(got.Failures[0].Rerun, "mix ci") {
		t.Errorf("got %+v %s", got.Failures, got.Error)
	}
}

func TestFlagsOfElixirAreRepeated(t *testing.T) {
	t.Parallel()
	p := shop(t, ".", "", "", `test "flag", do: refute(Application.get_env(:shop, :strict))`)
	got := retried(p, "sh", "-c", `elixir --erl "-shop strict true" -S mix test`)
	if len(got.Failures) != 1 || got.Failures[0].Test != "test flag" {
		t.Errorf("got %+v %s", got.Failures, got.Error)
	}
}

func mixPath(t *testing.T) string {
	t.Helper()
	path, err := exec.LookPath("mix")
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestARerunHasTheVariablesOfTheScriptAndNotOfTheHelper(t *testing.T) {
	t.Parallel()
	p := shop(t, ".", "", `System.put_env("PORT", "4002")`, `test "fails", do: flunk()`)
	p.Environ = append(p.Environ, "LC_ALL=C")
	got := p.Test("sh", "-c", "TOWN=Zürich ELIXIR_ERL_OPTIONS=+S1 "+mixPath(t)+" test --seed 1 | cat")
	want := "ELIXIR_ERL_OPTIONS=+S1 TOWN=Zürich mix test test/shop_test.exs --seed 1 --only test:test fails"
	if len(got.Failures) != 1 || strings.ReplaceAll(got.Failures[0].Rerun, "'", "") != want {
		t.Errorf("got %+v %s", got.Failures, got.Error)
	}
}

func TestAMixThatCannotBeHeardIsReported(t *testing.T) {
	t.Parallel()
	p := shop(t, ".", "", "", `test "passes", do: :ok`)
	if !project.Holds("/proc", "self") {
		t.Skip("only Linux shows a script's processes")
	}
	got := p.Test("sh", "-c", `mix test; ELIXIR_ERL_OPTIONS= PATH="$1" mix test | cat`, "sh", os.Getenv("PATH"))
	if got.Result != report.Error || !strings.Contains(got.Error, "could not hear") {
		t.Errorf("got %s: %s", got.Result, got.Error)
	}
}

func TestTestsSeeWhatTheySeeWithoutFixloop(t *testing.T) {
	t.Parallel()
	for command, remains := range map[string][]string{"mix test": nil, "make": {"FIXLOOP_INSIDE=exunit"}} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			args := strings.Fields(command)
			p := shop(t, ".", "", `File.write!("seen", [inspect(System.argv()), "\n", elem(System.cmd("env", []), 0)])`,
				`test "serves", do: if(System.get_env("MAKELEVEL"), do: System.shell("sleep 60 >/dev/null 2>&1 & echo $! >server"))`)
			casetest.Need(t, args[0])
			p.Write("Makefile", "export ELIXIR_ERL_OPTIONS ?= +S1\ncheck:\n\tmix test\n\tkill $$(cat server)\n")
			p.Environ = append(p.Environ, "PWD="+p.Root)
			cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
			cmd.Dir, cmd.Env = p.Root, p.Environ
			if printed, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, printed)
			}
			seen := func() []string { return strings.Split(casetest.ReadFile(t, filepath.Join(p.Root, "seen")), "\n") }
			bare := append(seen(), remains...)
			wantResult(t, "the run", p.Test(args...), report.Passed)
			wrapped := seen()
			for _, line := range slices.Concat(bare, wrapped) {
				if inBare := slices.Contains(bare, line); inBare != slices.Contains(wrapped, line) {
					t.Errorf("in one run only (the bare one: %t): %s", inBare, line)
				}
			}
		})
	}
}

func TestAListingRunsNoHelper(t *testing.T) {
	t.Parallel()
	p := shop(t, ".", "", `File.touch!("results")`, "")
	_, units := p.Units(exunit.New(), "mix test --cover")
	if len(units) != 1 || project.Holds(p.Root, "results", "cover") {
		t.Errorf("got %v, or a file was written", units)
	}
}
