package node_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fixloop/internal/base/project"
	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
	"fixloop/internal/runner"
)

func TestPartOfAScriptHasItsVariables(t *testing.T) {
	t.Parallel()
	const test = `const { it } = globalThis.it ? globalThis : require('node:test');
it('fails as the script runs it', () => {
  const { env } = process;
  require('node:child_process').execSync('node -v && mocha -V');
  if (env.npm_lifecycle_event === 'test' && env.npm_package_config_stage === 'ci' && env.FORCE_COLOR === '1') throw new Error('steady');
});`
	for _, c := range []struct{ manager, scripts string }{
		{"npm", `"test": "FORCE_COLOR=1 mocha"`},
		{"npm", `"env": "exit 1", "test": "FORCE_COLOR=1 node --test"`},
		{"npm", `"pretest": "true", "test": "FORCE_COLOR=1 mocha"`},
		{"pnpm", `"test": "FORCE_COLOR=1 dotenv -- mocha"`},
		{"yarn", `"test": "FORCE_COLOR=1 NODE_OPTIONS=--no-warnings mocha"`},
	} {
		t.Run(c.manager+c.scripts, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, "-- test/a.js --\n"+test+"\n-- package.json --\n"+`{"config": {"stage": "ci"}, "scripts": {`+c.scripts+"}}")
			p.LinkNodeModules(unitSet())
			addTools(t, p)
			whole := run.Target{Command: []string{c.manager, "test"}}
			file := run.Target{Command: whole.Command, Paths: []string{"test/a.js"}}
			requests := []run.Request{{Target: whole, Retry: 1}, {Failed: true}, {Target: file, Retry: 1}, {Failed: true}}
			if !strings.Contains(c.scripts, "pretest") {
				requests = append(requests, run.Request{Target: whole, Shard: &report.Shard{Index: 1, Count: 1}})
			}
			for i, request := range requests {
				got := p.Run(request).Report
				if len(got.Failures) != 1 || got.Failures[0].Message != "steady" || strings.Contains(got.Failures[0].Rerun, "npm_") {
					t.Errorf("run %d: %+v", i, got)
				}
			}
		})
	}
}

func TestNarrowedScriptSpellsNoSecret(t *testing.T) {
	t.Parallel()
	p := casetest.New(t, `-- package.json --
{"scripts": {"pretest": "test -n \"$API_TOKEN\"", "test": "KEY=$API_TOKEN node --test"}}
-- a.test.js --
require('node:test')('pays', () => require('node:assert').notEqual(process.env.KEY, process.env.API_TOKEN));
`)
	p.LinkNodeModules(unitSet())
	p.Environ = append(p.Environ, "API_TOKEN=7Qm2Zx9L'k3Jd8Wq")
	got := p.Run(run.Request{Target: run.Target{Paths: []string{"a.test.js"}}}).Report
	if text, _ := json.Marshal(got); got.Summary.Failed != 1 || strings.Contains(string(text), "7Qm2Zx9L") {
		t.Errorf("%s", text)
	}
	checkStoreLacks(t, p, []string{"7Qm2Zx9L"})
}

func TestRunnerPastTheStandInIsNotGreen(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/proc/self/cmdline"); err != nil {
		t.Skip("only Linux shows a script's processes")
	}
	for script, want := range map[string]report.Result{
		`PATH=$` + node22 + `:$PATH NODE_OPTIONS=--no-warnings mocha -g fails | cat`: report.Error,
		`env -i PATH="$PATH" mocha -g passes | cat`:                                  report.Error,
		`PATH=$` + node22 + `:$PATH mocha -g fails | cat`:                            report.Failed,
		`jest --listTests; jest --clearCache --cacheDirectory cache; mocha -V`:       report.Passed,
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, `-- package.json --
{}
-- test/a.js --
it('passes', () => {});
it('fails', () => { throw new Error('no'); });
it('starts a runner', () => {
  require('node:child_process').spawnSync('mocha', ['-g', 'fails'], { env: { PATH: process.env.PATH } });
}).timeout(0);
`)
			p.LinkNodeModules(unitSet())
			useNode22(t, p)
			if got := p.Test("sh", "-c", "mocha -g starts; "+script); got.Result != want {
				t.Errorf("%+v", got)
			}
		})
	}
}

const flakyTest = `test('holds', () => {});
test('settles', () => { if (!fs.existsSync('tried')) throw new Error(fs.writeFileSync('tried', '') ?? 'cold'); });
`

func TestRetryLeavesTheWholeRunsResults(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		p := s.project(t, flakyTest)
		got := p.Run(run.Request{Retry: 1, Target: run.Target{Command: strings.Fields(s.command + " " + s.results)}}).Report
		outcome, err := os.ReadFile(filepath.Join(p.Root, "outcome"))
		if got.Result != report.Passed || got.Summary.Flaky != 1 || !strings.Contains(string(outcome), "holds") || !strings.Contains(string(outcome), "cold") {
			t.Errorf("%+v\n%s (%v)", got, outcome, err)
		}
	})
}

func TestRetryDoesNotHideALaterCheck(t *testing.T) {
	t.Parallel()
	// It fails only a run in which both tests ran.
	teardown := func(how string) string {
		return "async () => { try { require('fs').rmSync('held'); } catch { return; } " + how + "; }"
	}
	for _, c := range []struct{ sample, flags, file, text string }{
		{"jest", "", "jest.config.js", "module.exports = { collectCoverage: true, coverageThreshold: { global: { functions: 100 } } };"},
		{"jest", "--globalTeardown=./end.js", "end.js", "module.exports = " + teardown("process.exitCode = 1")},
		{"mocha", "-r ./end.js", "end.js", "exports.mochaGlobalTeardown = " + teardown("throw new Error('leak')")},
		{"nodetest", "--experimental-test-coverage --test-coverage-functions=100", "end.js", ""},
		{"playwright", "", "end.js", "module.exports = " + teardown("throw new Error('leak')")},
		{"codeceptjs", "", "codecept.conf.js", "exports.config = { tests: './test/*.js', output: '.', teardown: " + teardown("process.exit(1)") + " };"},
	} {
		for _, s := range samples {
			if s.name != c.sample {
				continue
			}
			t.Run(s.name+" "+c.flags, func(t *testing.T) {
				t.Parallel()
				p := s.project(t, "require('../lib.js');\n"+strings.Replace(flakyTest, "{}", "{ fs.writeFileSync('held', ''); }", 1))
				useNode22(t, p)
				p.Write("lib.js", "exports.unused = () => {};\n")
				p.Write("playwright.config.js", "module.exports = { globalTeardown: './end.js' };\n")
				p.Write(c.file, c.text)
				got := p.Run(run.Request{Retry: 1, Target: run.Target{Command: strings.Fields(s.command + " " + c.flags)}}).Report
				if got.Result != report.Failed || got.Summary.Flaky != 1 {
					t.Errorf("%+v", got)
				}
			})
		}
	}
}

func TestListingWritesNoResults(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		p := s.project(t, flakyTest)
		command := runner.Command{Args: strings.Fields(s.command + " " + s.results), Dir: p.Root}
		_, units, err := listUnits(t, command, runner.Site{Root: p.Root, Workdir: p.Root, Environ: p.Environ})
		if err != nil || len(units) != 1 || project.Holds(p.Root, "outcome") {
			t.Errorf("units %+v, error %v", units, err)
		}
	})
}
