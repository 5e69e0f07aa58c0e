package node_test

import (
	"regexp"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/loop/store"
)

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
			want := runBare(t, p, strings.Fields(command)...)
			if got := p.Test(strings.Fields(command)...); got.Summary.Passed != 1 || got.Summary.Failed != 1 {
				t.Fatalf("%+v", got)
			}
			got, err := store.At(p.Root).Log()
			if err != nil || !strings.Contains(got, "100% of %s") || noise.ReplaceAllString(got, "") != noise.ReplaceAllString(want, "") {
				t.Errorf("%v: got\n%s\nwant\n%s", err, got, want)
			}
		})
	}
}
