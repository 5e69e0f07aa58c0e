package node_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/base/project"
	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
	"fixloop/internal/runner"
)

// eachVitest runs a test on a project in each major version of Vitest.
func eachVitest(t *testing.T, archive string, test func(t *testing.T, p *casetest.Project)) {
	for name, version := range map[string]versions{"2": oldest, "3": vitest3, "4": {set: "js"}, "5": vitest5} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, archive)
			version.use(t, p)
			test(t, p)
		})
	}
}

func TestVitestFromRedToGreen(t *testing.T) {
	t.Parallel()
	const archive = `-- package.json --
{"type": "module"}
-- vitest.config.js --
import { writeFileSync } from 'node:fs';
const inline = { onInit: () => writeFileSync('inline.txt', '') };
export default { test: { reporters: ['junit', inline], outputFile: { junit: 'junit.xml' } } };
-- two.js --
export const two = 3;
-- a.test.js --
import { describe, expect, it } from 'vitest';
import { two } from './two.js';
it('top', () => expect(two).toBe(2));
describe('outer', () => {
  it('is > 2', () => expect(two).toBe(4));
  it('skips itself', (context) => context.skip());
});
describe.skip('later', () => {
  it('waits', () => {});
  it.todo('is unwritten');
});
`
	eachVitest(t, archive, func(t *testing.T, p *casetest.Project) {
		got := p.Test("vitest")
		if got.Summary.Failed != 2 || got.Summary.Skipped != 3 {
			t.Fatalf("%+v", got)
		}
		var names []string
		entries, _ := os.ReadDir(p.Root)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		want := strings.Fields(".fixloop a.test.js inline.txt junit.xml node_modules package.json two.js vitest.config.js")
		if !slices.Equal(names, want) || strings.Count(casetest.ReadFile(t, filepath.Join(p.Root, "junit.xml")), "<failure") != 2 {
			t.Errorf("the project holds %q", names)
		}

		p.Edit("two.js", "3", "2")
		got = p.Run(run.Request{Failed: true}).Report
		if s := got.Summary; s.Passed != 1 || s.Failed != 1 || s.Skipped != 0 || s.Excluded != 3 || len(got.Weakened) > 0 {
			t.Errorf("--failed: %+v", got)
		}

		p.Edit("two.js", "2", "4")
		for _, target := range []run.Target{{Name: "outer > is"}, {Paths: []string{"a.test.js:5"}}} {
			target.Command = []string{"vitest"}
			got = p.Run(run.Request{Target: target}).Report
			if got.Result != report.Passed || got.Summary.Tests != 1 || got.Summary.Excluded != 4 {
				t.Errorf("%+v: %+v", target, got)
			}
		}
	})
}

func TestVitestCoversOneShard(t *testing.T) {
	t.Parallel()
	eachVitest(t, gradeArchive("vitest"), func(t *testing.T, p *casetest.Project) {
		plan := planOfFirstUnit(t, p)
		plan.Cover = runner.CoverTotal
		names, done := passedIn(t, plan)
		if len(names) != 2 || len(done.Covered) != 1 || project.Holds(p.Root, "coverage") {
			t.Fatalf("%v ran %q and covered %+v", plan.Commands, names, done.Covered)
		}
		if lines := done.Covered[0].Coverage; !slices.Contains(lines.Hit, 3) || !slices.Contains(lines.Missed, 6) {
			t.Errorf("%+v", lines)
		}
	})
}

// flakyVitest has a test that fails once, and a function that no test calls.
const flakyVitest = `-- package.json --
{"type": "module"}
-- sum.js --
export const sum = (a, b) => a + b;
export function unused() {
  return 1;
}
-- sum.test.js --
import { existsSync, writeFileSync } from 'node:fs';
import { it } from 'vitest';
import './sum.js';
it('settles', () => {
  if (existsSync('tried')) return;
  writeFileSync('tried', '');
  throw new Error('cold');
});
`

func retryVitest(p *casetest.Project, flags ...string) *report.Report {
	return p.Run(run.Request{Retry: 1, Target: run.Target{Command: append([]string{"vitest"}, flags...)}}).Report
}

func TestVitestRetryHidesNoThreshold(t *testing.T) {
	t.Parallel()
	const config = "-- vitest.config.js --\nexport default { test: { coverage: { enabled: true, thresholds: { functions: 90 } } } };\n"
	eachVitest(t, flakyVitest+config, func(t *testing.T, p *casetest.Project) {
		got := retryVitest(p)
		if got.Result != report.Failed || len(got.Failures) != 1 || !strings.Contains(got.Failures[0].Message, "threshold (90%)") {
			t.Errorf("%+v", got)
		}
	})
}

func TestVitestRetryHidesNoOtherCheck(t *testing.T) {
	t.Parallel()
	// Each check lets a narrowed run pass.
	const check = "() => { if (!process.argv.includes('-t')) process.exitCode = 1; }"
	for name, c := range map[string]struct {
		config, flags string
		want          report.Result
	}{
		"teardown":          {config: "globalSetup: './setup.js'", want: report.Failed},
		"reporter":          {config: "reporters: [{ onTestRunEnd: " + check + " }]", want: report.Failed},
		"missed by a flag":  {flags: "--coverage --coverage.thresholds.functions=90", want: report.Failed},
		"reached by a flag": {flags: "--coverage --coverage.thresholds.lines=10", want: report.Passed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, flakyVitest)
			p.Write("vitest.config.js", "export default { test: { "+c.config+" } };")
			p.Write("setup.js", "export const teardown = "+check)
			p.LinkNodeModules("js")
			if got := retryVitest(p, strings.Fields(c.flags)...); got.Result != c.want || got.Summary.Failed > 0 {
				t.Errorf("%+v", got)
			}
		})
	}
}

func TestCoverKeepsVitestsOwnReport(t *testing.T) {
	t.Parallel()
	p := casetest.New(t, gradeArchive("vitest"))
	p.Write("vitest.config.js", "export default { test: { coverage: { enabled: true, reporter: 'lcovonly' } } };")
	vitest5.use(t, p)
	got := p.Run(run.Request{Cover: true, Target: run.Target{Command: []string{"vitest"}}}).Report
	if got.Coverage == nil || !project.Holds(p.Root, "coverage/lcov.info") {
		t.Errorf("%+v", got)
	}
}

func TestVitestInABrowser(t *testing.T) {
	t.Parallel()
	casetest.RunCases(t, filepath.Join("testdata", "vitest", "browser"), func(t *testing.T, p *casetest.Project) {
		vitest5.use(t, p)
		p.UseChromium()
	})
}

const passingVitest = `-- package.json --
{"type": "module"}
-- a.test.js --
import { writeFileSync } from 'node:fs';
import { it } from 'vitest';
it('runs', () => writeFileSync('ran', ''));
`

func checkCannotFollow(t *testing.T, got *report.Report, version string) {
	t.Helper()
	if got.Result != report.Error || !strings.Contains(got.Error, "Vitest "+version) || !strings.Contains(got.Error, "--junit") {
		t.Errorf("%+v", got)
	}
}

func TestOldVitestIsReadThroughJUnit(t *testing.T) {
	t.Parallel()
	p := casetest.New(t, passingVitest)
	modules := casetest.NodeModules(t, "vitest1")
	own := filepath.Join(p.Root, "node_modules", "vitest")
	if err := os.CopyFS(own, os.DirFS(filepath.Join(modules, "vitest"))); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(modules, filepath.Join(own, "node_modules")); err != nil {
		t.Fatal(err)
	}
	p.Edit("node_modules/vitest/package.json", `"version": "1.6.1"`, `"version": "1.5.0"`)
	p.Write("other.test.js", "throw new Error('left out')")
	got := p.Test("node", "node_modules/vitest/vitest.mjs", "run", "a.test")
	checkCannotFollow(t, got, "1.5.0")
	if project.Holds(p.Root, "ran") {
		t.Error("the tests ran, though they could give no verdict")
	}
	_, advice, _ := strings.Cut(got.Error, "--junit junit.xml -- ")
	command, _, _ := strings.Cut(advice, "`")
	command = strings.Replace(command, "npx vitest", "node node_modules/vitest/vitest.mjs", 1)
	got = p.Run(run.Request{Target: run.Target{JUnit: []string{"junit.xml"}, Command: strings.Fields(command)}}).Report
	if got.Result != report.Passed || got.Summary.Passed != 1 {
		t.Errorf("%+v", got)
	}
}

// A copy of the newest Vitest, with names changed, stands for a later one.
func TestChangedVitestIsAnError(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]*strings.Replacer{
		"method":    strings.NewReplacer("initCoverageProvider", "startCoverage"),
		"callbacks": strings.NewReplacer("onTestRun", "onRun", "onTestModule", "onModule", "onTestCase", "onCase"),
		"last call": strings.NewReplacer("onTestRunEnd", "onRunEnd"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, passingVitest)
			useNode22(t, p)
			modules := casetest.NodeModules(t, "vitest5")
			own := filepath.Join(p.Root, "node_modules", "vitest")
			if err := os.CopyFS(own, os.DirFS(filepath.Join(modules, "vitest"))); err != nil {
				t.Fatal(err)
			}
			if err := os.Symlink(modules, filepath.Join(own, "node_modules")); err != nil {
				t.Fatal(err)
			}
			chunks, _ := filepath.Glob(filepath.Join(own, "dist", "chunks", "cli-api.*.js"))
			for _, chunk := range chunks {
				p.Write(project.PathArg(p.Root, chunk), change.Replace(casetest.ReadFile(t, chunk)))
			}
			checkCannotFollow(t, p.Test("node", "node_modules/vitest/vitest.mjs"), "5.")
		})
	}
}
