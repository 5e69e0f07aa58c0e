package exunit_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/runner"
	"fixloop/internal/runner/exunit"
)

var recorded = []string{"kinds", "setup-all-fails", "doctest", "compile-error", "syntax-error-in-test", "umbrella-compile-error", "application-does-not-start"}

// TestRecordedStreams replays every version in testdata/streams. An update records the Elixir on PATH.
func TestRecordedStreams(t *testing.T) {
	for _, name := range recorded {
		p := casetest.Unpack(t, filepath.Join("testdata/cases", name+".txtar"))
		if casetest.Updating() {
			version, err := exec.Command("elixir", "--short-version").Output()
			if err != nil {
				t.Fatal(err)
			}
			stem := filepath.Join("testdata/streams", name+"-"+strings.TrimSpace(string(version)))
			casetest.Golden(t, stem+".txt", p.RecordStream(exunit.New(), stem))
		}
		streams, _ := filepath.Glob(filepath.Join("testdata/streams", name+"-1.*.jsonl"))
		if len(streams) == 0 {
			t.Errorf("%s has no recording", name)
		}
		for _, stream := range streams {
			stem := strings.TrimSuffix(stream, ".jsonl")
			t.Run(filepath.Base(stem), func(t *testing.T) {
				casetest.Unpack(t, filepath.Join("testdata/cases", name+".txtar")).CheckStream(exunit.New(), stem)
			})
		}
	}
}

func TestErrorsInTheLog(t *testing.T) {
	const records = `{"type": "boot", "dir": "/project"}` + "\n" + `{"type": "exit", "failed": true}` + "\n"
	for name, c := range map[string]struct{ log, want string }{
		"several, on a terminal without UTF-8": {
			"    error: undefined variable \"a\"\n    \\x{2502}\n  2 \\x{2502} a\n    \\x{2514}\\x{2500} lib/a.ex:2:5: A.f/0\n\n" +
				"    error: undefined variable \"b\"\n    \\x{2514}\\x{2500} lib/a.ex:3:5: A.f/0\n\n" +
				"== Compilation error in file lib/a.ex ==\n** (CompileError) lib/a.ex: cannot compile module A (errors have been logged)\n",
			`lib/a.ex:2 undefined variable "a"|lib/a.ex:3 undefined variable "b"`,
		},
		"warnings as errors": {
			"warning: variable \"x\" is unused\r\n  lib/a.ex:2: A.f/1\r\n\r\nCompilation failed due to warnings while using the --warnings-as-errors option\r\n",
			`lib/a.ex:2 variable "x" is unused`,
		},
		"raised in a module's body": {
			"== Compilation error in file lib/a.ex ==\n** (KeyError) key :a not found\n    (elixir 1.14.0) lib/a.ex:90: Map.fetch!/2\n    lib/a.ex:3: (module)\n",
			"lib/a.ex:3 key :a not found",
		},
		"Mix's own refusal": {"** (Mix) Can't continue due to errors on dependencies\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := casetest.New(t, "-- lib/a.ex --\n-- expect.json --\n{\"command\": [\"mix\", \"test\"]}")
			got := p.PlayFailed(exunit.New(), records, c.log)
			var said []string
			for _, failure := range got.Failures {
				said = append(said, failure.Where()+" "+failure.Message)
			}
			if strings.Join(said, "|") != c.want || (got.Result == report.Error) != (c.want == "") {
				t.Errorf("got %s with %q, want %q", got.Result, said, c.want)
			}
		})
	}
}

func TestParameterizedRunsLeaveOutTheSameTestAtOnce(t *testing.T) {
	started, ended := `{"type": "test", "test": {"name": "a"}}`, `{"type": "test_end", "test": {"name": "a"}, "state": "skipped"}`
	records := strings.Join([]string{`{"type": "boot"}`, `{"type": "suite"}`, started, started, ended, ended, `{"type": "suite_end"}`, ""}, "\n")
	p := casetest.New(t, "-- expect.json --\n{\"command\": [\"mix\", \"test\"]}")
	if got := p.PlayFailed(exunit.New(), records, ""); got.Summary.Skipped != 2 || strings.Contains(got.Error, "no result") {
		t.Errorf("got %+v: %s", got.Summary, got.Error)
	}
}

// FuzzForeignText feeds its texts to every parser: as records, a log and a command line.
func FuzzForeignText(f *testing.F) {
	streams, _ := filepath.Glob("testdata/streams/*error*.jsonl")
	for _, stream := range streams {
		f.Add(casetest.ReadFile(f, stream), casetest.ReadFile(f, strings.TrimSuffix(stream, "jsonl")+"txt"))
	}
	f.Fuzz(func(t *testing.T, records, log string) {
		p := casetest.New(t, "-- lib/cart.ex --\n-- expect.json --\n{\"command\": [\"mix\", \"test\"]}")
		if got := p.PlayFailed(exunit.New(), records, log); got.Result == report.Passed {
			t.Error("a command that failed has passed")
		}
		if call, found := exunit.New().Parse(runner.Command{Args: strings.Fields("mix test " + log), Dir: p.Root}); found {
			call.Rerun(p.Root, []event.Test{{File: "a.exs", Name: log}})
		}
	})
}
