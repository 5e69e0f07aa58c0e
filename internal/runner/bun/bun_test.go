package bun_test

import (
	"os"
	"path/filepath"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
	"fixloop/internal/runner"
	"fixloop/internal/runner/bun"
)

func TestCases(t *testing.T) {
	t.Parallel()
	// Bun's install script, which only the newest has, moves the program out of its package.
	for set, program := range map[string]string{"runtimes": ".bin/bun", "oldest-runtimes": "@oven/bun-*/bin/bun"} {
		t.Run(set, func(t *testing.T) {
			t.Parallel()
			casetest.RunCases(t, "testdata/cases", func(t *testing.T, p *casetest.Project) {
				programs, _ := filepath.Glob(filepath.Join(casetest.NodeModules(t, set), program))
				if programs == nil {
					casetest.Missing(t, "the set has no program for this machine")
				}
				bin := filepath.Dir(programs[0])
				p.Environ = append(p.Environ, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
			})
		})
	}
}

const shop = `
-- package.json --
{"scripts": {"test": "bun build ./a.test.ts --target=bun --outdir=dist && bun test src && test ! -e broken"}}
-- a.test.ts --
-- src/a.test.ts --
import { describe, expect, test } from 'bun:test';
import { existsSync, writeFileSync } from 'node:fs';
describe('cart', () => {
  test('adds', () => {});
  test.each([1, 2])('holds %d', () => {});
});
test('-is flaky', () => {
  const seen = existsSync('seen');
  writeFileSync('seen', '');
  expect(seen).toBe(true);
});
`

func TestAScriptIsHeardAndNarrowed(t *testing.T) {
	t.Parallel()
	for _, where := range []string{"PATH", "node_modules"} {
		t.Run(where, func(t *testing.T) {
			t.Parallel()
			casetest.Need(t, "bun")
			p := casetest.New(t, shop)
			if where == "node_modules" {
				p.LinkNodeModules("runtimes")
			}
			if got := p.Run(run.Request{Retry: 1}).Report; got.Result != report.Passed || got.Summary.Flaky != 1 {
				t.Fatalf("--retry: %+v", got)
			}
			for want, target := range map[int]run.Target{
				1: {Name: "-is"},
				2: {Paths: []string{"src/a.test.ts:5"}},
				3: {Paths: []string{"src/a.test.ts:3"}},
				4: {Command: []string{"npm", "test"}},
			} {
				if got := p.Run(run.Request{Target: target}).Report; got.Summary.Passed != want || got.Summary.Tests != want {
					t.Errorf("%+v: %+v", target, got)
				}
			}
			p.Write("broken", "")
			if got := p.Test(); got.Result != report.Failed || got.Summary.Passed != 4 {
				t.Errorf("a later step fails: %+v", got)
			}
		})
	}
}

func TestAWorkspaceIsHeardAndNarrowed(t *testing.T) {
	t.Parallel()
	casetest.Need(t, "bun")
	p := casetest.New(t, "-- bun.lock --\n")
	p.Write("package.json", `{"workspaces": ["*"], "scripts": {"test": "bun --filter '*' test"}}`)
	for _, member := range []string{"cart", "tax"} {
		p.Write(member+"/package.json", `{"name": "`+member+`", "scripts": {"test": "bun test"}}`)
		p.Write(member+"/a.test.js", "test('works', () => {});")
	}
	for want, paths := range map[int][]string{2: nil, 1: {"tax/a.test.js"}} {
		got := p.Run(run.Request{Target: run.Target{Paths: paths}}).Report
		if got.Result != report.Passed || got.Summary.Passed != want {
			t.Errorf("%v: %+v", paths, got)
		}
	}
}

// The banner is on stdout and the results are on stderr, which a workspace's script keeps apart.
func TestTheBannerMayBeReadLast(t *testing.T) {
	t.Parallel()
	casetest.Need(t, "bun")
	p := casetest.New(t, "-- a.test.js --\ntest('works', () => {});\n")
	p.Write("late/bun", "#!/bin/sh\nheld=$(bun \"$@\") && echo \"$held\"\n")
	if err := os.Chmod(filepath.Join(p.Root, "late/bun"), 0o700); err != nil {
		t.Fatal(err)
	}
	if got := p.Test("late/bun", "test"); got.Result != report.Passed || got.Run.Runner != "bun" || got.Summary.Passed != 1 {
		t.Errorf("%+v", got)
	}
}

func TestLogsOnAPipeOfTheirOwnAreGivenToNoTest(t *testing.T) {
	t.Parallel()
	casetest.Need(t, "bun")
	p := casetest.New(t, "-- a.test.js --\ntest('passes', () => console.log('other'));\n"+
		"test('fails', async () => { console.log('own'); await Bun.sleep(100); throw new Error('no'); });\n")
	for script, want := range map[string]string{"bun test": "own", "bun test >out": ""} {
		if got := p.Test("sh", "-c", script); len(got.Failures) != 1 || got.Failures[0].Output != want {
			t.Errorf("%s: %+v", script, got)
		}
	}
}

func TestBunIsNotChosenForAnotherRunnersTests(t *testing.T) {
	t.Parallel()
	p := casetest.New(t, "-- bun.lock --\n-- a.test.ts --\n-- package.json --\n"+`{"devDependencies": {"vitest": "4"}}`)
	if choices := bun.New().Detect(runner.Site{Root: p.Root, Workdir: p.Root}); choices != nil {
		t.Errorf("%+v", choices)
	}
}
