package node_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"fixloop/internal/base/project"
	"fixloop/internal/casetest"
	"fixloop/internal/report"
)

// Being in a runner's processes must change no result.

const needsSetUp = `-- setup.js --
globalThis.ready = true;
-- a.test.js --
require('node:test')('is set up', () => require('node:assert').ok(globalThis.ready));
`

func TestProjectsOwnNodeOptionsApply(t *testing.T) {
	t.Parallel()
	for command, files := range map[string]string{
		"node --env-file=.env --test":                    "-- .env --\nNODE_OPTIONS=--require ./setup.js",
		"node --env-file .env a.test.js":                 "-- .env --\nNODE_OPTIONS='--require ./setup.js'",
		"node -r dotenv/config --test":                   "-- .env --\nNODE_OPTIONS=--require ./setup.js",
		"dotenv -- node --test":                          "-- .env --\nNODE_OPTIONS=--require ./setup.js",
		"node --experimental-default-config-file --test": "-- node.config.json --\n" + `{"nodeOptions": {"require": ["./setup.js"]}}`,
		"npm test": "-- hooks.js --\nrequire('node:test').beforeEach(() => require('./setup.js'));\n-- package.json --\n" +
			`{"scripts": {"test": "NODE_OPTIONS='--require ./hooks.js' node --test"}}`,
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, needsSetUp+files)
			p.LinkNodeModules("tools")
			useNode22(t, p)
			if got := p.Test(strings.Fields(command)...); got.Result != report.Passed || got.Summary.Passed != 1 {
				t.Errorf("%+v", got)
			}
		})
	}
}

func TestRunnerIsHeardBehindAProgram(t *testing.T) {
	t.Parallel()
	const project = `-- a.test.js --
require('node:test')('passes', () => {});
require('node:test')('fails', () => { throw new Error('no'); });
-- node.config.json --
{"nodeOptions": {}}
-- wrap.js --
require('node:child_process').spawnSync(process.execPath, ['--test']);
-- run.js --
const { after, run } = require('node:test');
after(() => {});
run({ files: ['a.test.js'] }).resume();
`
	for _, command := range []string{"node run.js", "node --experimental-default-config-file wrap.js", `dotenv -- "$` + node22 + `/node" --test`} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, project)
			p.LinkNodeModules("tools")
			useNode22(t, p)
			if got := p.Test("sh", "-c", command); got.Result != report.Failed || got.Summary.Passed != 1 || got.Summary.Failed != 1 {
				t.Errorf("%+v", got)
			}
		})
	}
}

func TestServerWithAnEnvFileGetsItsSignal(t *testing.T) {
	casetest.Need(t, "node")
	t.Parallel()
	p := casetest.New(t, needsSetUp+`-- .env --
NODE_OPTIONS=--require ./setup.js
-- server.js --
process.on('SIGTERM', () => process.exit(globalThis.ready ? 0 : 1));
setInterval(() => require('node:fs').writeFileSync('up', ''), 20);
`)
	useNode22(t, p)
	const script = "node --env-file=.env server.js & until [ -e up ]; do sleep 0.05; done; node -r ./setup.js --test; kill $!; wait $!"
	if got := p.Test("sh", "-c", script); got.Result != report.Passed {
		t.Errorf("%+v", got)
	}
}

func TestNodesCoverageIsOfTheProjectAlone(t *testing.T) {
	t.Parallel()
	p := casetest.New(t, `-- a.test.js --
require('node:test')('adds', () => require('./sum.js'));
-- sum.js --
exports.unused = () => {
`+strings.Repeat("  console.log();\n", 20)+"};\n")
	p.LinkNodeModules(unitSet())
	useNode22(t, p)
	got := p.Test("node", "--test", "--experimental-test-coverage", "--test-coverage-lines=50")
	if got.Result != report.Failed || !strings.Contains(got.Failures[0].Message, "does not meet threshold of 50%") {
		t.Errorf("%+v", got)
	}
}

func TestWhatATestStartsHasNoPreload(t *testing.T) {
	t.Parallel()
	const test = `
const { it } = globalThis.it ? globalThis : require('node:test');
const early = { ...process.env };
it('starts node', () => {
  for (const env of [undefined, process.env, early]) {
    const options = require('node:child_process').execFileSync(process.execPath, ['-p', 'process.env.NODE_OPTIONS'], { env });
    require('node:assert').equal(String(options), '--no-warnings\n');
  }
});
`
	for _, command := range []string{
		"jest -i --detectLeaks", "jest -w 2 --no-cache", "vitest run --globals --testTimeout 0", "mocha -t 0", "mocha -t 0 -p -j 2", "node --test",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, "-- package.json --\n{}\n-- test/a.test.js --"+test+"-- test/b.test.js --"+test)
			p.LinkNodeModules(unitSet())
			p.Environ = append(p.Environ, "NODE_OPTIONS=--no-warnings")
			if got := p.Test(strings.Fields(command)...); got.Result != report.Passed || got.Summary.Passed != 2 {
				t.Errorf("%+v", got)
			}
		})
	}
}

func TestTestsSeeWhatTheySeeBare(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		p := s.project(t, `test('looks', () => {
  const { argv, execArgv, env } = process;
  fs.writeFileSync('seen', [...argv, ...execArgv, ...Object.entries(env).map((entry) => entry.join('=')).sort()].join('\n'));
  const server = require('node:child_process').spawn('sleep', ['60'], { stdio: 'ignore' });
  server.unref();
  fs.writeFileSync('server', String(server.pid));
});`)
		p.Write("package.json", `{"scripts": {"test": "`+s.command+` && kill $(cat server) && echo step > later"}}`)
		marks := regexp.MustCompile(`(?m)^(?:FIXLOOP_RUN|FIXLOOP_INSIDE|_)=.*\n`)
		seen := func() []byte {
			defer func() { _ = os.Remove(filepath.Join(p.Root, "later")) }()
			if !project.Holds(p.Root, "later") {
				t.Error("the script did not come to its last step")
			}
			return []byte(marks.ReplaceAllString(casetest.ReadFile(t, filepath.Join(p.Root, "seen")), ""))
		}
		runBare(t, p, "npm", "test")
		bare := seen()
		if got := p.Test(); got.Result != report.Passed {
			t.Fatalf("%+v", got)
		}
		if changes := diff.Diff("bare", bare, "wrapped", seen()); changes != nil {
			t.Errorf("%s", changes)
		}
	})
}

func TestScriptFindsNodeOptionsUnset(t *testing.T) {
	t.Parallel()
	const (
		makefile  = "Makefile --\nexport NODE_OPTIONS ?= --require ./setup.js\ntest:\n\tnode --test\n"
		byDefault = `package.json --` + "\n" + `{"name": "app", "version": "1.0.0", "scripts": {"test": "NODE_OPTIONS=${NODE_OPTIONS:--r ./setup.js} node --test"}}` + "\n"
		byMake    = `package.json --` + "\n" + `{"name": "app", "version": "1.0.0", "scripts": {"test": "make"}}` + "\n-- app/" + makefile
		workspace = "-- pnpm-workspace.yaml --\npackages: [app]\n-- package.json --\n" + `{"private": true, "workspaces": ["app"]}` + "\n"
	)
	for command, files := range map[string]string{
		"make -C app":             "-- app/" + makefile,
		"npm test --prefix app":   "-- app/" + byMake,
		"yarn --cwd app test":     "-- app/" + byDefault,
		"npm test --workspaces":   workspace + "-- app/" + byDefault,
		"pnpm -r test":            workspace + "-- app/" + byMake,
		"yarn workspace app test": workspace + "-- app/" + byMake,
		"node ci.js": `-- ci.js --
process.loadEnvFile(['app', 'settings'].join('/'));
require('node:child_process').execSync('node --test', { cwd: 'app' });
-- app/settings --
NODE_OPTIONS=--require ./setup.js`,
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			casetest.Need(t, "make")
			p := casetest.New(t, strings.ReplaceAll(needsSetUp, "-- setup", "-- app/setup")+files)
			p.Write("app/a.test.js", casetest.ReadFile(t, filepath.Join(p.Root, "a.test.js")))
			addTools(t, p)
			if got := p.Test(strings.Fields(command)...); got.Result != report.Passed || got.Summary.Passed != 1 {
				t.Errorf("%+v", got)
			}
		})
	}
}

func TestWhatATestStartsUnderYarnHasNoPreload(t *testing.T) {
	t.Parallel()
	p := casetest.New(t, `-- package.json --
{"scripts": {"test": "node --test"}}
-- a.test.js --
require('node:test')('starts node', () => {
  require('node:assert').equal(String(require('node:child_process').execSync('node -p process.env.NODE_OPTIONS')), 'undefined\n');
});
`)
	p.LinkNodeModules("tools")
	if got := p.Test("yarn", "test"); got.Result != report.Passed {
		t.Errorf("%+v", got)
	}
}

func TestErrorThatNodeDropsFailsTheRun(t *testing.T) {
	t.Parallel()
	p := casetest.New(t, `-- a.test.js --
require('node:test')('passes', () => {});
throw new Error('no config');
`)
	useNode22(t, p)
	got := p.Test("node", "--test", "--experimental-test-isolation=none")
	if got.Summary.Passed != 1 || len(got.Failures) != 1 || got.Failures[0].Where() != "a.test.js:2" {
		t.Errorf("%+v", got)
	}
}
