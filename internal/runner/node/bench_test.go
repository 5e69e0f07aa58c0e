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
			casetest.ProbeCost(b, 4000, 100, func(b *testing.B, passing, failing int) *casetest.Project {
				var tests strings.Builder
				for i := range passing + failing {
					fmt.Fprintf(&tests, "test('adds %d', () => { assert.strictEqual(%[1]d, %d); });\n", i, i+min(max(failing-i, 0), 1))
				}
				return s.project(b, tests.String())
			})
		})
	}
}
