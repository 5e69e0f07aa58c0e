package node_test

import (
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
)

func TestRerunReadsEnvFilesAnew(t *testing.T) {
	t.Parallel()
	const narrowed = "--test --test-name-pattern '^pays$' a.test.js"
	for script, rerun := range map[string]string{
		"TZ=Etc/GMT node --env-file=ci/test.env --test":                                       "TZ=Etc/GMT node --env-file=ci/test.env " + narrowed,
		"TZ=Etc/GMT dotenv -e ci/test.env -- node --test":                                     "TZ=Etc/GMT npx dotenv -e ci/test.env -- node " + narrowed,
		"dotenv -e ci/test.env -- node --test | cat && dotenv -v CURRENCY=EUR -- node --test": "npx dotenv -e ci/test.env -- node " + narrowed,
		"dotenv -e ci/test.env -v API_TOKEN=hooks.example -- node --test":                     "npm test",
		"set -a; . ci/test.env; node --test":                                                  "npm test",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, `-- package.json --
{"scripts": {"test": "`+script+`"}}
-- ci/test.env --
CURRENCY=USD
WEBHOOK="https://hooks.example/T01"
-- a.test.js --
require('node:test')('pays', () => require('node:assert').equal(process.env.CURRENCY, 'EUR'));
`)
			p.LinkNodeModules("tools")
			if got := p.Test(); len(got.Failures) != 1 || got.Failures[0].Rerun != rerun {
				t.Fatalf("%+v", got)
			}
			checkStoreLacks(t, p, []string{"hooks.example"})
			p.Edit("ci/test.env", "USD", "EUR")
			if got := p.Run(run.Request{Failed: true}).Report; got.Result != report.Passed {
				t.Errorf("%+v", got)
			}
		})
	}
}

func TestFailedRunsAScriptOnce(t *testing.T) {
	t.Parallel()
	const fails = "require('node:test')('fails', () => { throw new Error('no'); });\n"
	p := casetest.New(t, `-- package.json --
{"scripts": {"test": "node --test a.test.js; set -a; . ./.env; node --test b.test.js"}}
-- .env --
CURRENCY=USD
`+"-- a.test.js --\n"+fails+"-- b.test.js --\n"+fails)
	p.LinkNodeModules("tools")
	p.Test()
	if got := p.Run(run.Request{Failed: true}).Report; got.Summary.Failed != 2 {
		t.Errorf("%+v", got)
	}
}

func TestSecretsOfAWorkspacePackageAreHidden(t *testing.T) {
	t.Parallel()
	p := casetest.New(t, `-- package.json --
{"workspaces": ["api"]}
-- api/package.json --
{"name": "api", "scripts": {"test": "node --test"}}
-- api/.env --
API_TOKEN=tok-7Qm2Zx9L
-- api/a.test.js --
require('dotenv').config();
require('node:test')('pays', () => require('node:assert').fail(process.env.API_TOKEN));
`)
	p.LinkNodeModules("tools")
	if got := p.Test(); len(got.Failures) != 1 || got.Failures[0].Message != "[redacted API_TOKEN]" {
		t.Errorf("%+v", got)
	}
	checkStoreLacks(t, p, []string{"7Qm2Zx9L"})
}

func TestLoaderFindsNodeOptionsUnset(t *testing.T) {
	t.Parallel()
	const files = `-- package.json --
{}
-- .env --
NODE_OPTIONS=--require ./setup.js
-- setup.js --
globalThis.ready = true;
-- load.js --
process.loadEnvFile();
-- sync.js --
require('node:child_process').execSync('mocha', { env: Object.create(process.env) });
-- jest.config.js --
require('./load.js');
module.exports = {};
`
	const test = "it('is set up', () => require('node:assert').ok(globalThis.expect ? process.env.NODE_OPTIONS.includes('setup.js') : globalThis.ready));\n"
	for _, command := range []string{
		"node -r ./load.js sync.js", "mocha -r ./load.js -p -j 2", "mocha --env-file=.env", "mocha --node-option env-file=.env",
		"jest -w 2 --no-cache", "jest -w 2 --no-cache --workerThreads",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, files+"-- test/a.test.js --\n"+test+"-- test/b.test.js --\n"+test+"it('logs', () => { console.log('heard'); throw new Error('no'); });\n")
			p.LinkNodeModules(unitSet())
			got := p.Test(strings.Fields(command)...)
			if got.Summary.Passed != 2 || len(got.Failures) != 1 || !strings.Contains(got.Failures[0].Output, "heard") {
				t.Errorf("%+v", got)
			}
		})
	}
}
