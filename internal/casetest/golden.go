package casetest

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/result/collect"
	"fixloop/internal/result/explain"
	"fixloop/internal/result/view"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/plan"
	"fixloop/internal/run/reporter"
	"fixloop/internal/runner"
)

// Updating reports whether golden files and recordings are to be written anew.
func Updating() bool { return os.Getenv("FIXLOOP_UPDATE") != "" }

// ChunkSizes are the sizes of write in which every stream is replayed.
var ChunkSizes = []int{1, 2, 7, 1023, 1 << 30}

// WriteChunks writes data in pieces, and spoils each piece afterwards, so that a
// writer which keeps a slice is found out.
func WriteChunks(t testing.TB, to io.Writer, data []byte, size int) {
	t.Helper()
	for chunk := range slices.Chunk(bytes.Clone(data), size) {
		if _, err := to.Write(chunk); err != nil {
			t.Fatal(err)
		}
		clear(chunk)
	}
}

// Replay returns the report on a command that emitted what play does, and exited with code.
func (p *Project) Replay(code int, play func(emit func(event.Event))) *report.Report {
	reports := reporter.New(plan.Plan{Site: runner.Site{Root: p.Root, Workdir: p.Workdir, Environ: p.Environ}}, 0)
	collector := collect.New(collect.Observer{Secret: reports.Hide})
	play(func(e event.Event) { collector.Add(&e) })
	collector.CommandEnded(collect.Exit{Code: code, Status: "replayed"})
	whole, _ := reports.Report(execute.Execution{Outcome: collector.Outcome()}, false)
	return whole
}

// GoldenReport compares the standard view of a report, less what differs between
// runs, with a file, and validates it against the schema.
func GoldenReport(t testing.TB, path string, whole *report.Report) {
	t.Helper()
	got := view.Apply(whole, nil, view.Defaults())
	got.Run = report.Run{Runner: got.Run.Runner}
	Validate(t, got)
	Golden(t, path, string(mustJSON(t, got)))
}

// Golden compares text with a file.
func Golden(t testing.TB, path, got string) {
	t.Helper()
	if Updating() {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want := ReadFile(t, path); got != want {
		t.Errorf("the result differs from %s (FIXLOOP_UPDATE=1 rewrites it):\n%s", path, explain.Diff(want, got))
	}
}

var schema = sync.OnceValues(func() (*jsonschema.Resolved, error) {
	generated, err := report.Schema()
	if err != nil {
		return nil, err
	}
	return generated.Resolve(nil)
})

// Validate checks a report against the JSON Schema.
func Validate(t testing.TB, r *report.Report) {
	t.Helper()
	var document any
	resolved, err := schema()
	if err == nil {
		err = json.Unmarshal(mustJSON(t, r), &document)
	}
	if err == nil {
		err = resolved.Validate(document)
	}
	if err != nil {
		t.Errorf("the report is not valid: %v", err)
	}
}

func mustJSON(t testing.TB, value any) []byte {
	t.Helper()
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}
