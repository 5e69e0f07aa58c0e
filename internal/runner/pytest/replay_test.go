package pytest_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/event"
	"fixloop/internal/process"
	"fixloop/internal/report"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
	"fixloop/internal/runner/pytest"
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
	session, err := pytest.Runner{}.Attach(l)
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

// record runs a case, and returns what the probe wrote.
func record(t *testing.T, p *casetest.Project) string {
	l, session := launch(t, p, func(event.Event) {})
	if _, err := process.Run(t.Context(), l.Spec(session)); err != nil {
		t.Fatal(err)
	}
	session.Finish(runner.Ending{})
	written := string(read(t, filepath.Join(l.Scratch, probe.EventsFile)))
	written = strings.NewReplacer(p.Root, "\x00", l.Scratch, "/probe").Replace(written)
	written = strings.ReplaceAll(foreignPath.ReplaceAllString(written, `"/usr/$1`), "\x00", recordedIn)
	return written
}

func read(t testing.TB, path string) []byte {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

var recorded = []string{"cases/assert-diff", "cases/collection-error", "cases/shared-fixtures", "cases/unittest-and-doctests", "plugins/xdist", "plugins/reruns"}

func streamOf(name string) string { return filepath.Join("testdata/streams", filepath.Base(name)) }

func TestRecordedStreams(t *testing.T) {
	for _, name := range recorded {
		t.Run(name, func(t *testing.T) {
			p := casetest.Unpack(t, filepath.Join("testdata", name+".txtar"))
			if casetest.Updating() {
				casetest.Golden(t, streamOf(name)+".jsonl", record(t, p))
			}
			for _, size := range casetest.ChunkSizes {
				got := replay(t, p, read(t, streamOf(name)+".jsonl"), "", size)
				p.Check(got)
				casetest.GoldenReport(t, streamOf(name)+".golden.json", got)
			}
		})
	}
}

func TestNoCutOfAGreenStreamPasses(t *testing.T) {
	p := casetest.New(t, "-- expect.json --\n{\"command\": [\"pytest\"]}")
	lines := []string{
		`{"type": "start", "dir": "/project", "rootdir": "/project"}`,
		`{"type": "collected", "items": [{"id": "t.py::a", "file": "/project/t.py", "name": "a"}]}`,
		`{"type": "begin", "id": "t.py::a"}`,
		`{"type": "phase", "id": "t.py::a", "when": "call", "outcome": "passed"}`,
		`{"type": "finish", "id": "t.py::a"}`,
		`{"type": "end"}`,
	}
	for kept := range len(lines) + 1 {
		got := p.Replay(0, func(emit func(event.Event)) {
			l, session := launch(t, p, emit)
			if err := os.WriteFile(filepath.Join(l.Scratch, probe.EventsFile), []byte(strings.Join(lines[:kept], "\n")+"\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			session.Finish(runner.Ending{})
		})
		if passed := got.Result == report.Passed; passed != (kept == len(lines)) {
			t.Errorf("with %d of %d records the result is %s", kept, len(lines), got.Result)
		}
	}
}

// FuzzForeignText feeds the same text to every parser: as records, a log, a test file and a command line.
func FuzzForeignText(f *testing.F) {
	for _, name := range recorded {
		f.Add(string(read(f, streamOf(name)+".jsonl")))
	}
	f.Add("{\"type\": \"start\"}\nFatal Python error: Aborted\nCurrent thread\n  File \"a.py\", line 3 in f\n")
	f.Add("class A:\n  @mark(\n'''\n''')\n  def test(self): pass\n")
	f.Add("uv run --with x python -m pytest -k a --cov -- -b")
	f.Fuzz(func(t *testing.T, text string) {
		p := casetest.New(t, "-- expect.json --\n{\"command\": [\"pytest\"]}")
		if got := replay(t, p, []byte(text), text, 1<<20); got.Result == report.Passed {
			t.Error("a command that failed has passed")
		}
		p.Write("test_a.py", text)
		place := runner.Place{Path: filepath.Join(p.Root, "test_a.py"), Line: 3}
		_, _ = pytest.Runner{}.Narrow(runner.Command{Args: []string{"pytest"}, Dir: p.Root}, runner.Site{}, runner.Selection{Places: []runner.Place{place}})
		pytest.Runner{}.Rerun(event.Invocation{Args: strings.Fields(text), Dir: p.Root}, p.Root, []event.Test{{Suite: "a.py", Name: text}})
	})
}
