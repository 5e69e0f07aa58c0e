package node_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/store"
)

// The probes spare the runners some work that no built-in reporter needs. These tests check that nobody can tell.

const twoTests = `-- package.json --
{}
-- test/a.test.js --
const { describe, it } = globalThis.describe ? globalThis : require('node:test');
describe('100% of %s', () => {
  it('prints', () => { console.log('one'); });
  it.skip('waits', () => {});
  it('fails', () => { throw new Error('two'); });
});
`

func TestLogIsWhatTheBareRunnerPrints(t *testing.T) {
	t.Parallel()
	// A probe adds frames to stacks, and times differ.
	noise := regexp.MustCompile(`(?m)^.*(?:\.c?js:\d+|node:|<anonymous>).*\n| ?\(?[\d.]+ ?m?s\b.*|duration_ms.*`)
	for _, command := range []string{"jest --verbose --no-cache", "mocha", "node --test", "node --test --test-reporter=spec"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, twoTests)
			p.LinkNodeModules(unitSet())
			bare := exec.CommandContext(t.Context(), "env", strings.Fields(command)...)
			bare.Dir, bare.Env = p.Root, p.Environ
			want, _ := bare.CombinedOutput()
			if got := p.Test(strings.Fields(command)...); got.Summary.Passed != 1 || got.Summary.Failed != 1 {
				t.Fatalf("%+v", got)
			}
			got, err := store.At(p.Root).Log()
			if err != nil || !strings.Contains(got, "100% of %s") || noise.ReplaceAllString(got, "") != noise.ReplaceAllString(string(want), "") {
				t.Errorf("%v: got\n%s\nwant\n%s", err, got, want)
			}
		})
	}
}

func TestOwnReporterHearsEveryEvent(t *testing.T) {
	t.Parallel()
	const reporters = `-- jest-reporter.js --
module.exports = class {
  onTestCaseResult(_, { title }) { require('fs').appendFileSync('heard', title + '\n'); }
};
-- node-reporter.js --
module.exports = async function* (events) {
  for await (const { type, data } of events) if (type === 'test:dequeue') require('fs').appendFileSync('heard', data.name + '\n');
};
-- by-api.js --
require('node:test').run({ files: ['test/a.test.js'] })
  .on('test:dequeue', ({ name }) => require('fs').appendFileSync('heard', name + '\n'))
  .on('test:fail', () => { process.exitCode = 1; })
  .resume();
`
	for _, command := range []string{
		"jest --reporters=default --reporters=./jest-reporter.js",
		"node --test --test-reporter ./node-reporter.js",
		"node --test --test_reporter=./node-reporter.js",
		"env NODE_OPTIONS=--test-reporter=./node-reporter.js node --test",
		"node by-api.js",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, twoTests+reporters)
			p.LinkNodeModules(unitSet())
			got := p.Test(strings.Fields(command)...)
			heard, err := os.ReadFile(filepath.Join(p.Root, "heard"))
			if err != nil || got.Summary.Failed != 1 || !strings.Contains(string(heard), "prints\n") {
				t.Errorf("heard %q (%v) in %+v", heard, err, got)
			}
		})
	}
}

func TestTroubleWithStdoutFailsMochaAsItWouldAlone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		body string
		want report.Result
	}{
		"its error is not handled": {"process.stdout.emit('error', new Error('write EPIPE'));", report.Failed},
		"it has no listener":       {"require('assert').equal(process.stdout.listenerCount('error'), 0);", report.Passed},
		"write throws":             {"process.stdout.write = () => { throw new Error('no output allowed'); };", report.Passed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, "-- package.json --\n{}\n")
			p.Write("test/a.js", "const { write } = process.stdout;\nafterEach(() => { process.stdout.write = write; });\nit('works', () => { "+c.body+" });\n")
			p.LinkNodeModules(unitSet())
			if got := p.Test("mocha"); got.Result != c.want || got.Summary.Tests != 1 {
				t.Errorf("%+v", got)
			}
		})
	}
}
