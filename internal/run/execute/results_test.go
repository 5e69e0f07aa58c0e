package execute

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fixloop/internal/event"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/plan"
	"fixloop/internal/runner"
)

func TestOnlyResultFilesArePutBack(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	write := func(name, content string) {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files := map[string]struct {
		first, second string
		isResult      bool
	}{
		"j.xml":                  {`<?xml version="1.0"?>` + "\n<testsuites>", "other", true},
		"named.bin":              {"\x00", "other", true},
		"by-plugin":              {"test_total failed", "other", true},
		"results.db":             {"SQLite format 3\x00", "other", false},
		"phpunit.xml":            {`<phpunit><text outputFile="build/t.txt"/>`, "edited", false},
		"build/t.txt":            {"80%", "10%", true},
		"NOTES.md":               {"test_total fails", "edited", false},
		"tracked/j.xml":          {"<testsuite>", "other", true},
		".coverage":              {"SQLite format 3\x00CREATE TABLE coverage_schema", "other", true},
		"test-results/a/a.png":   {"\x00", "", true},
		"test-results/viewer.js": {"show()", "", true},
		"results.log":            {"first\n", "first\nsecond\n", false},
		"data/WiredTiger.turtle": {"checkpoint 1", "checkpoint 2", false},
		"data/wal":               {"\x00test_total", "other", false},
		"src/report.py":          {"test_total", "edited", false},
		"tracked/report.json":    {"{}", "edited", false},
		"old/report.json":        {"{}", "edited", false},
	}
	done := Execution{Started: time.Now(), Outcome: collect.Outcome{
		Invocations: []event.Invocation{{Args: []string{"runner", "--out=named.bin"}, Dir: root}},
		Failures:    []collect.Failure{{Event: event.Event{Test: event.Test{Name: "test_total[10-40]"}}}},
	}}
	for name, file := range files {
		write(name, file.first)
	}
	if err := os.Chtimes(filepath.Join(root, "old/report.json"), time.Time{}, done.Started.Add(-time.Minute)); err != nil {
		t.Fatal(err)
	}
	if err := exec.Command("sh", "-c", `cd "$0" && git init -q && git add tracked`, root).Run(); err != nil {
		t.Skip("git cannot be run: ", err)
	}
	notes, err := SparingResults(t.Context(), plan.Plan{Site: runner.Site{Root: root}}, done, func() {
		for name, file := range files {
			write(name, file.second)
		}
		_ = os.RemoveAll(filepath.Join(root, "test-results"))
	})
	if err != nil {
		t.Fatal(err)
	}
	_, aside, _ := strings.Cut(strings.Join(notes, ""), " is in ")
	if got, _ := os.ReadFile(filepath.Join(aside, root, "by-plugin")); string(got) != "other" || os.RemoveAll(aside) != nil {
		t.Errorf("the displaced text is lost: %q", notes)
	}
	for name, file := range files {
		if got, _ := os.ReadFile(filepath.Join(root, name)); (string(got) == file.first) != file.isResult {
			t.Errorf("%s holds %q", name, got)
		}
	}
}
