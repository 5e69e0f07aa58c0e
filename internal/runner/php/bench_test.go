package php_test

import (
	"fmt"
	"strings"
	"testing"

	"fixloop/internal/casetest"
)

func BenchmarkProbeCost(b *testing.B) {
	for name, command := range commands {
		b.Run(name, func(b *testing.B) {
			need(b, name)
			casetest.ProbeCost(b, 3000, 100, func(b *testing.B, passing, failing int) *casetest.Project {
				var methods strings.Builder
				for i := range passing + failing {
					fmt.Fprintf(&methods, "function test%d() { $this->assertSame('true', '%t'); }\n", i, i < passing)
				}
				p := shopWith(b, methods.String())
				p.Expect.Command = append(command[:len(command):len(command)], "tests/Unit/OwnTest.php")
				return p
			})
		})
	}
}
