package gotest_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/base/project"
	"fixloop/internal/casetest"
	"fixloop/internal/run"
)

func TestCases(t *testing.T) {
	casetest.Slow(t)
	casetest.RunCases(t, "testdata/cases", func(t *testing.T, p *casetest.Project) {
		if slices.Contains(p.Expect.Command, "-race") {
			casetest.Need(t, "gcc")
		}
		if slices.Contains(p.Expect.Command, "-race") || slices.Contains(p.Expect.Command, "-trimpath") {
			// Each builds the standard library anew.
			p.Environ = append(p.Environ, "GOFLAGS=-vet=off -gcflags=all=-dwarf=false")
		}
		if slices.Contains(p.Expect.Command, "make") {
			casetest.Need(t, "make")
		}
		needModules(t, p)
	})
}

func needModules(t *testing.T, p *casetest.Project) {
	if project.Holds(p.Root, "go.sum") {
		download := exec.Command("go", "mod", "download")
		download.Dir = p.Root
		if output, err := download.CombinedOutput(); err != nil {
			casetest.Missing(t, "the case's modules cannot be downloaded: "+string(output))
		}
	}
}

func TestRerunOfAParallelTestAddsNoFlag(t *testing.T) {
	casetest.Slow(t)
	t.Parallel()
	p := casetest.Unpack(t, "testdata/cases/parallel-interleaved.txtar")
	if got, want := p.Test(p.Expect.Command...).Failures[0].Rerun, "go test . -run '^TestLeft$' -parallel=4"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNarrow(t *testing.T) {
	casetest.Slow(t)
	t.Parallel()
	p := casetest.Unpack(t, "testdata/cases/table-subtests.txtar")
	for _, tc := range []struct{ path, name, want string }{
		{"shop_test.go:8", "", "TestAdd/negative TestAdd/overflow TestAdd/positive TestAdd/zero"},
		{"shop_test.go:30", "", "TestCart/guest/full"},
		{"shop_test.go", "Cart", "TestCart/guest/empty TestCart/guest/full"},
		{".", "Add/zero", "TestAdd/zero"},
		{"./...", "Add.*", ""},
		{".", "ega", "TestAdd/negative"},
		{"shop_test.go", "full", "TestCart/guest/full"},
		{"shop_test.go:3", "", "shop_test.go: line 3 is not inside a test function"},
	} {
		result := p.Run(run.Request{Target: run.Target{Paths: []string{tc.path}, Name: tc.name}, Options: run.Options{KeepTests: true, AllowEmpty: true}})
		got := result.Report.Error
		for _, test := range result.Tests {
			got += " " + test.Test
		}
		if got = strings.TrimSpace(got); got != tc.want {
			t.Errorf("%s --name %q: got %q, want %q", tc.path, tc.name, got, tc.want)
		}
	}
}

// A script must see what it would without fixloop.
func TestScriptSeesPlainOutput(t *testing.T) {
	casetest.Need(t, "sh")
	times := regexp.MustCompile(`[\d.]+s\b|\(cached\)`)
	for _, name := range []string{"table-subtests", "parent-own-failure", "all-pass", "compile-errors-in-test", "example-output"} {
		for _, flags := range []string{"./...", "-v ./..."} {
			t.Run(name+" "+flags, func(t *testing.T) {
				t.Parallel()
				p := casetest.Unpack(t, filepath.Join("testdata/cases", name+".txtar"))
				script := "go test " + flags + " >out.txt 2>err.txt; echo status $? >>out.txt; tail -n 999 out.txt err.txt"
				bare := exec.Command("sh", "-c", script)
				bare.Dir = p.Root
				want, _ := bare.Output()
				p.Check(p.Test("sh", "-c", script))
				got, _ := run.LastLog(p.Root)
				if times.ReplaceAllString(got, "") != times.ReplaceAllString(string(want), "") {
					t.Errorf("got:\n%s\nwant:\n%s", got, want)
				}
			})
		}
	}
}
