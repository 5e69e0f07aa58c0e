package exunit_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/event"
	"fixloop/internal/process"
	"fixloop/internal/report"
	"fixloop/internal/runner"
	"fixloop/internal/runner/exunit"
	"fixloop/internal/runner/probe"
)

const recordedIn = "/project"

// foreignPath matches the folders of a path that is outside the project.
var foreignPath = regexp.MustCompile(`"/(?:[^"/ ]+/)*((?:lib|bin)/)`)

func launch(t testing.TB, p *casetest.Project, emit func(event.Event)) (runner.Launch, runner.Session) {
	scratch := t.TempDir()
	l := runner.Launch{
		Site:    runner.Site{Root: p.Root, Workdir: p.Root, Environ: append(p.Environ, probe.RunVariable+"="+filepath.Dir(scratch))},
		Command: runner.Command{Args: p.Expect.Command, Dir: p.Root}, Direct: true, Scratch: scratch, Emit: emit,
	}
	session, err := exunit.Runner{}.Attach(l)
	if err != nil {
		t.Fatal(err)
	}
	return l, session
}

// replay reports on a command whose probe wrote records, and which printed log and failed.
func replay(t testing.TB, p *casetest.Project, records []byte, log string, size int) *report.Report {
	return p.Replay(1, func(emit func(event.Event)) {
		l, session := launch(t, p, emit)
		file, err := os.OpenFile(filepath.Join(l.Scratch, probe.EventsFile), os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = file.Close() }()
		casetest.WriteChunks(t, file, bytes.ReplaceAll(records, []byte(recordedIn), []byte(p.Root)), size)
		session.Finish(runner.Ending{Exit: process.Exit{Code: 1, Status: "exit status 1"}, Log: log})
	})
}

// record runs a case, and returns what the probe wrote and the command printed.
func record(t *testing.T, p *casetest.Project) (records, log string) {
	l, session := launch(t, p, func(event.Event) {})
	var output bytes.Buffer
	l.Stdout, l.Stderr = &output, &output
	if _, err := process.Run(t.Context(), l.Spec(session)); err != nil {
		t.Fatal(err)
	}
	session.Finish(runner.Ending{})
	written := string(read(t, filepath.Join(l.Scratch, probe.EventsFile)))
	written = strings.NewReplacer(p.Root, "\x00", l.Scratch, "/probe").Replace(written)
	written = strings.ReplaceAll(foreignPath.ReplaceAllString(written, `"/usr/$1`), "\x00", recordedIn)
	return written, strings.ReplaceAll(output.String(), p.Root, recordedIn)
}

func read(t testing.TB, path string) []byte {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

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
			records, log := record(t, p)
			casetest.Golden(t, stem+".jsonl", records)
			casetest.Golden(t, stem+".txt", log)
		}
		streams, _ := filepath.Glob(filepath.Join("testdata/streams", name+"-1.*.jsonl"))
		if len(streams) == 0 {
			t.Errorf("%s has no recording", name)
		}
		for _, stream := range streams {
			stem := strings.TrimSuffix(stream, ".jsonl")
			t.Run(filepath.Base(stem), func(t *testing.T) {
				p := casetest.Unpack(t, filepath.Join("testdata/cases", name+".txtar"))
				for _, size := range casetest.ChunkSizes {
					got := replay(t, p, read(t, stream), string(read(t, stem+".txt")), size)
					p.Check(got)
					casetest.GoldenReport(t, stem+".golden.json", got)
				}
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
			got := replay(t, p, []byte(records), c.log, 1<<20)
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
	if got := replay(t, p, []byte(records), "", 1<<20); got.Summary.Skipped != 2 || strings.Contains(got.Error, "no result") {
		t.Errorf("got %+v: %s", got.Summary, got.Error)
	}
}

// FuzzForeignText feeds its texts to every parser: as records, a log and a command line.
func FuzzForeignText(f *testing.F) {
	streams, _ := filepath.Glob("testdata/streams/*error*.jsonl")
	for _, stream := range streams {
		f.Add(read(f, stream), string(read(f, strings.TrimSuffix(stream, "jsonl")+"txt")))
	}
	f.Fuzz(func(t *testing.T, records []byte, log string) {
		p := casetest.New(t, "-- lib/cart.ex --\n-- expect.json --\n{\"command\": [\"mix\", \"test\"]}")
		if got := replay(t, p, records, log, 1<<20); got.Result == report.Passed {
			t.Error("a command that failed has passed")
		}
		exunit.Runner{}.Rerun(event.Invocation{Args: strings.Fields("mix test " + log), Dir: p.Root}, p.Root, []event.Test{{File: "a.exs", Name: log}})
	})
}
