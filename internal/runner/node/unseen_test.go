package node_test

import (
	"strings"
	"testing"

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
