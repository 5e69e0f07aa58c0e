package deno_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
)

func TestCases(t *testing.T) {
	t.Parallel()
	for _, set := range []string{"runtimes", "oldest-runtimes"} {
		t.Run(set, func(t *testing.T) {
			t.Parallel()
			casetest.RunCases(t, "testdata/cases", func(t *testing.T, p *casetest.Project) {
				programs, _ := filepath.Glob(filepath.Join(casetest.NodeModules(t, set), "@deno/*/deno"))
				if programs == nil {
					casetest.Missing(t, "the set has no program for this machine")
				}
				bin := filepath.Dir(programs[0])
				p.Environ = append(p.Environ, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
			})
		})
	}
}

const tests = `
-- later.js --
-- a_test.js --
Deno.test('cart', async (t) => {
  await t.step('adds', () => {});
  await t.step('pays', () => {});
});
Deno.test({ name: 'is\nflaky', fn() {
  try { Deno.statSync('seen'); } finally { Deno.writeTextFileSync('seen', ''); }
} });
Deno.test(function named() {});
`

func TestAScriptIsHeardAndNarrowed(t *testing.T) {
	t.Parallel()
	const script = `{"test": "deno test -A && deno run later.js"}}`
	for name, manifest := range map[string]string{
		"task":         "-- deno.json --\n" + `{"tasks": ` + script,
		"npm":          "-- package.json --\n" + `{"type": "module", "scripts": ` + script,
		"node_modules": "-- package.json --\n" + `{"type": "module", "scripts": ` + script,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			casetest.Need(t, "deno", "npm")
			p := casetest.New(t, manifest+tests)
			if name == "node_modules" {
				p.LinkNodeModules("runtimes")
			}
			if got := p.Run(run.Request{Retry: 1}).Report; got.Result != report.Passed || got.Summary.Flaky != 1 {
				t.Fatalf("--retry: %+v", got)
			}
			for want, target := range map[int]run.Target{
				1: {Name: "flaky"},
				2: {Paths: []string{"a_test.js:6", "a_test.js:8"}},
				3: {Paths: []string{"a_test.js:2", "a_test.js:8"}},
			} {
				if got := p.Run(run.Request{Target: target}).Report; got.Summary.Passed != want || got.Summary.Tests != want {
					t.Errorf("%+v: %+v", target, got)
				}
			}

			p.Write("later.js", "Deno.exit(1);")
			if err := os.Remove(filepath.Join(p.Root, "seen")); err != nil {
				t.Fatal(err)
			}
			if got := p.Run(run.Request{Retry: 1}).Report; got.Result != report.Failed {
				t.Errorf("--retry has passed over the later step: %+v", got)
			}
			if got := p.Run(run.Request{Failed: true}).Report; got.Result != report.Failed {
				t.Errorf("--failed has passed over the later step: %+v", got)
			}
		})
	}
}

func TestATasksOtherRunnerIsHeard(t *testing.T) {
	t.Parallel()
	casetest.Need(t, "deno", "node", "sh")
	p := casetest.New(t, `-- deno.json --
{"tasks": {"test": "node --test other.mjs; deno test"}}
-- a_test.js --
Deno.test('adds', () => {});
-- other.mjs --
import test from 'node:test';
test('pays', () => { throw new Error('no'); });
`)
	for _, command := range [][]string{nil, {"sh", "-c", "deno task test"}} {
		if got := p.Test(command...); got.Result != report.Failed || got.Summary.Passed != 1 ||
			!strings.HasPrefix(got.Failures[0].Rerun, "node ") {
			t.Errorf("%q: %+v", command, got)
		}
	}
}

func TestDenosOwnRetryIsFlaky(t *testing.T) {
	t.Parallel()
	casetest.Need(t, "deno")
	got := casetest.New(t, tests).Test("deno", "test", "-A", "--retry", "1")
	if got.Result != report.Passed || got.Summary.Passed != 4 || len(got.Flaky) != 1 {
		t.Errorf("%+v", got)
	}
}
