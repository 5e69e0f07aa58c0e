package node_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/run"
)

func TestReportHoldsNoSecretOfTheScript(t *testing.T) {
	t.Parallel()
	p := casetest.New(t, `-- package.json --
{"scripts": {"test": "TZ=UTC API_TOKEN=abcdef123 DB=postgres://me:hunter22@db/shop node --test", "plain": "TZ=UTC node --test"}}
-- sum.test.js --
require('node:test')('adds', () => require('node:assert').fail('refused ' + process.env.API_TOKEN));
`)
	p.LinkNodeModules(unitSet())
	for _, paths := range [][]string{nil, {"sum.test.js"}} {
		got := p.Run(run.Request{Target: run.Target{Paths: paths}}).Report
		text, _ := json.Marshal(got)
		if len(got.Failures) != 1 || bytes.Contains(text, []byte("abcdef123")) || bytes.Contains(text, []byte("hunter22")) {
			t.Fatalf("%s", text)
		}
		checkStoreLacks(t, p, []string{"abcdef123", "hunter22"})
		if paths == nil && got.Failures[0].Rerun != "npm test" {
			t.Errorf("the rerun %s lacks the script's variables", got.Failures[0].Rerun)
		}
	}
	if got := p.Test("npm", "run", "plain"); len(got.Failures) != 1 || !strings.HasPrefix(got.Failures[0].Rerun, "TZ=UTC node --test ") {
		t.Errorf("%+v", got)
	}
}

func TestReportHoldsNoSecretThatTestsLoad(t *testing.T) {
	t.Parallel()
	const token = "tok_abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJ"
	for command, files := range map[string]string{
		"node --env-file=keys --test": "-- keys --\nAPI_TOKEN=" + token + `
-- a.test.js --
require('node:test')('pays', () => require('node:assert').equal(process.env.API_TOKEN, 'x'));`,
		// Vitest cuts the value short in its message.
		"vitest run --globals": "-- .env --\nAPI_TOKEN=" + token + `
-- a.test.js --
process.loadEnvFile();
it('pays', () => expect(process.env.API_TOKEN).toEqual('x'));`,
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, "-- package.json --\n{}\n"+files)
			p.LinkNodeModules(unitSet())
			if got := p.Test(strings.Fields(command)...); len(got.Failures) != 1 || !strings.Contains(got.Failures[0].Actual, "[redacted API_TOKEN]") {
				t.Errorf("%+v", got)
			}
			checkStoreLacks(t, p, []string{token[:12]})
		})
	}
}
