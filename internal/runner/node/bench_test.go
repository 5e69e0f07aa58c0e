package node_test

import (
	"fmt"
	"strings"
	"testing"

	"fixloop/internal/casetest"
)

// BenchmarkProbeCost measures what fixloop adds to each runner.
func BenchmarkProbeCost(b *testing.B) {
	for _, s := range samples {
		b.Run(s.name, func(b *testing.B) {
			failures := 100
			if s.name == "playwright" {
				failures = 3 // each one restarts its worker
			}
			casetest.ProbeCost(b, 4000, failures, func(b *testing.B, passing, failing int) *casetest.Project {
				var tests strings.Builder
				for i := range passing + failing {
					fmt.Fprintf(&tests, "test('adds %d', () => { assert.strictEqual(%[1]d, %d); });\n", i, i+min(max(failing-i, 0), 1))
				}
				return s.project(b, tests.String())
			})
		})
	}
}
