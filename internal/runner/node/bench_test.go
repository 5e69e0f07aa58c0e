package node_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"fixloop/internal/casetest"
	"fixloop/internal/process"
)

// BenchmarkOverhead runs 2,000 tests in 5 files, in turns with and without fixloop, and reports the ratio of the times.
func BenchmarkOverhead(b *testing.B) {
	for _, c := range []struct{ name, command, head string }{
		{"jest", "npx jest", ""},
		{"vitest", "npx vitest run", "import { describe, it } from 'vitest';"},
		{"mocha", "npx mocha", ""},
		{"nodetest", "node --test", "const { describe, it } = require('node:test');"},
	} {
		b.Run(c.name, func(b *testing.B) {
			p := casetest.New(b, "-- package.json --\n{}\n")
			p.LinkNodeModules("js")
			for file := range 5 {
				var source strings.Builder
				for test := range 400 {
					fmt.Fprintf(&source, "  it('adds %d', () => { if (%[1]d + 1 <= %[1]d) throw new Error(); });\n", test)
				}
				p.Write(fmt.Sprintf("test/sum%d.test.js", file), fmt.Sprintf("%s\ndescribe('sum', () => {\n%s});\n", c.head, &source))
			}
			command := strings.Fields(c.command)
			alone := func() time.Duration {
				start := time.Now()
				spec := process.Spec{Args: command, Dir: p.Root, Env: p.Environ, Stdout: io.Discard, Stderr: io.Discard}
				if exit, err := process.Run(b.Context(), spec); err != nil || exit.Code != 0 {
					b.Fatal(exit, err)
				}
				return time.Since(start)
			}
			alone() // fills the runner's cache
			var bare, wrapped time.Duration
			for b.Loop() {
				bare += alone()
				start := time.Now()
				if got := p.Test(command...); got.Summary.Passed != 2000 {
					b.Fatalf("%+v", got)
				}
				wrapped += time.Since(start)
			}
			b.ReportMetric(bare.Seconds()/float64(b.N), "bare-s/op")
			b.ReportMetric(wrapped.Seconds()/bare.Seconds(), "x-bare")
		})
	}
}
