package node_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fixloop/internal/casetest"
)

const benchmarkTests = 2000

// BenchmarkOverhead runs 2,000 empty tests in turns with and without the fixloop program, and reports the ratio of the times.
func BenchmarkOverhead(b *testing.B) {
	fixloop := filepath.Join(b.TempDir(), "fixloop")
	if output, err := exec.Command("go", "build", "-o", fixloop, "fixloop/cmd/fixloop").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	for _, files := range []int{5, 50} {
		for _, c := range []struct{ name, command, head string }{
			{"jest", "npx jest", ""},
			{"vitest", "npx vitest run", "import { describe, it } from 'vitest';"},
			{"mocha", "npx mocha", ""},
			{"nodetest", "node --test", "const { describe, it } = require('node:test');"},
		} {
			b.Run(fmt.Sprintf("%d-files/%s", files, c.name), func(b *testing.B) {
				p := emptyTests(b, files, c.head)
				bare := strings.Fields(c.command)
				wrapped := slices.Concat([]string{fixloop, "test", "--"}, bare)
				// This also fills the runner's cache.
				if _, output := timed(b, p, wrapped); !strings.Contains(output, fmt.Sprint(benchmarkTests, " passed")) {
					b.Fatal(output)
				}
				var totals [2]time.Duration
				for round := 0; b.Loop(); round++ {
					for _, side := range []int{round % 2, 1 - round%2} { // each goes first as often
						took, _ := timed(b, p, [2][]string{bare, wrapped}[side])
						totals[side] += took
					}
				}
				b.ReportMetric(totals[0].Seconds()/float64(b.N), "bare-s/op")
				b.ReportMetric(totals[1].Seconds()/totals[0].Seconds(), "x-bare")
			})
		}
	}
}

func emptyTests(b *testing.B, files int, head string) *casetest.Project {
	p := casetest.New(b, "-- package.json --\n{}\n")
	p.LinkNodeModules("js")
	for file := range files {
		var source strings.Builder
		for test := range benchmarkTests / files {
			fmt.Fprintf(&source, "  it('adds %d', () => { if (%[1]d + 1 <= %[1]d) throw new Error(); });\n", test)
		}
		p.Write(fmt.Sprintf("test/sum%d.test.js", file), fmt.Sprintf("%s\ndescribe('sum', () => {\n%s});\n", head, &source))
	}
	return p
}

// timed captures the command's output, as an agent's shell does.
func timed(b *testing.B, p *casetest.Project, args []string) (time.Duration, string) {
	cmd := exec.CommandContext(b.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = p.Root, p.Environ
	start := time.Now()
	output, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	return time.Since(start), string(output)
}
