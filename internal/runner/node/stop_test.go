package node_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
)

func TestStoppedRunNamesWhatHung(t *testing.T) {
	t.Parallel()
	for command, test := range map[string]string{
		"jest":                 "cart > spins",
		"mocha":                "cart > spins",
		"node --test":          "cart > spins",
		"vitest run --globals": "", // its worker never gets to tell
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, `-- package.json --
{}
-- test/a.test.js --
const { describe, it } = globalThis.describe ? globalThis : require('node:test');
describe('cart', () => {
  it('adds', () => {});
  it('spins', () => { require('node:fs').writeFileSync('spinning', ''); for (;;); });
});
`)
			p.LinkNodeModules(unitSet())
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			go func() {
				for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
					if _, err := os.Stat(filepath.Join(p.Root, "spinning")); err == nil {
						stop()
					}
				}
			}()
			target := run.Target{Workdir: p.Root, Environ: p.Environ, Command: strings.Fields(command)}
			got := run.Run(ctx, run.Request{Target: target}).Report
			if got.Result != report.Error || len(got.Failures) > 0 || len(got.Running) != 1 {
				t.Fatalf("%+v", got)
			}
			if running := got.Running[0]; running.File != "test/a.test.js" || !strings.Contains(running.Test, test) {
				t.Errorf("%+v", running)
			}
		})
	}
}
