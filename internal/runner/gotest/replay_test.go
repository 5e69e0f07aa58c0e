package gotest_test

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/base/process"
	"fixloop/internal/casetest"
	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/runner"
	"fixloop/internal/runner/gotest"
)

// recorded names the cases whose streams are kept. They were made in this folder.
var recorded = []string{
	"table-subtests", "panic-in-subtest", "timeout-parallel", "data-race", "compile-error-shared",
	"testify-assert-require", "cmp-diff-both-orders", "odd-names", "binary-output", "raw-exit-zero",
}

const recordedIn = "/home/ci/shop"

func attach(t *testing.T, p *casetest.Project, emit func(event.Event)) runner.Session {
	command := runner.Command{Args: p.Expect.Command, Dir: p.Root}
	call, _ := gotest.New().Parse(command)
	session, err := call.Attach(runner.Launch{
		Site: runner.Site{Root: p.Root, Workdir: p.Root}, Command: command,
		Direct: true, Emit: emit, Stdout: io.Discard, Stderr: io.Discard,
	})
	if err != nil {
		t.Fatal(err)
	}
	return session
}

func stream(t *testing.T, p *casetest.Project, name string) []byte {
	path := filepath.Join("testdata/streams", name+".jsonl")
	if casetest.Updating() {
		args := attach(t, p, nil).Args
		live := exec.Command(args[0], args[1:]...)
		live.Dir = p.Root
		output, _ := live.Output()
		if err := os.WriteFile(path, bytes.ReplaceAll(output, []byte(p.Root), []byte(recordedIn)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestRecordedStreamsInAnyChunks(t *testing.T) {
	for _, name := range recorded {
		t.Run(name, func(t *testing.T) {
			p := casetest.Unpack(t, filepath.Join("testdata/cases", name+".txtar"))
			content := stream(t, p, name)
			for _, size := range casetest.ChunkSizes {
				got := p.Replay(1, func(emit func(event.Event)) {
					session := attach(t, p, emit)
					casetest.WriteChunks(t, session.Stdout, content, size)
					session.Finish(runner.Ending{Exit: process.Exit{Code: 1}})
				})
				p.Check(got)
				casetest.GoldenReport(t, filepath.Join("testdata/streams", name+".golden.json"), got)
			}
		})
	}
}

// No cut of a one-package stream may pass for a verdict.
func TestEveryCutIsAnError(t *testing.T) {
	casetest.Slow(t)
	p := casetest.Unpack(t, "testdata/cases/table-subtests.txtar")
	content := bytes.TrimSpace(stream(t, p, "table-subtests"))
	for size := 0; size < len(content); size += 37 {
		p.Write("cut.jsonl", string(content[:size]))
		if got := p.Read("cut.jsonl"); got.Result != report.Error {
			t.Fatalf("the first %d bytes give %s", size, got.Result)
		}
	}
}

func TestStreamsAsUsersSaveThem(t *testing.T) {
	p := casetest.Unpack(t, "testdata/cases/odd-names.txtar")
	clean := string(stream(t, p, "odd-names"))
	lines := slices.Collect(strings.Lines(clean))
	utf16 := []byte{0xff, 0xfe}
	for _, r := range strings.ReplaceAll(clean, "\n", "\r\n") {
		utf16 = append(utf16, byte(r), byte(r>>8))
	}
	for name, content := range map[string]string{
		"byte order mark":    "\uFEFF" + clean,
		"PowerShell":         string(utf16),
		"no last newline":    strings.TrimSpace(clean),
		"other lines":        "go: downloading example.com/x v1.0.0\n" + strings.Join(lines, "\n"+`{"action":"fail"}`+"\n"),
		"a CI log's prefix":  "2026-01-02T03:04:05Z " + strings.Join(lines, "2026-01-02T03:04:05Z "),
		"spaces after colon": strings.ReplaceAll(clean, `":"`, `": "`),
	} {
		t.Run(name, func(*testing.T) {
			p.Write("results.json", content)
			p.Check(p.Read("results.json"))
		})
	}
}

func TestErrorsMarkedByGo(t *testing.T) {
	p := casetest.New(t, "")
	var content strings.Builder
	for _, fields := range []string{
		`"Action":"run","Test":"TestA"`,
		`"Action":"output","Test":"TestA","Output":"    a_test.go:5: the real one\n","OutputType":"error"`,
		`"Action":"output","Test":"TestA","Output":"    a_test.go:6: got 1, want 2\n"`,
		`"Action":"fail","Test":"TestA"`,
		`"Action":"fail"`,
	} {
		content.WriteString(`{"Package":"shop",` + fields + "}\n")
	}
	p.Write("results.json", content.String())
	if got := p.Read("results.json").Failures; len(got) != 1 || got[0].Where() != "a_test.go:5" || got[0].Errors != nil {
		t.Errorf("got %+v, want one error at a_test.go:5", got)
	}
}
