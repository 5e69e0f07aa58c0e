package gotest_test

import (
	"fmt"
	"strings"
	"testing"

	"fixloop/internal/casetest"
)

func BenchmarkProbeCost(b *testing.B) {
	casetest.ProbeCost(b, 5000, 300, func(b *testing.B, passing, failing int) *casetest.Project {
		var source strings.Builder
		source.WriteString("-- go.mod --\nmodule example.com/shop\n-- shop_test.go --\npackage shop\n\nimport \"testing\"\n\n")
		for i := range passing {
			fmt.Fprintf(&source, "func TestPasses%d(t *testing.T) {}\n", i)
		}
		for i := range failing {
			fmt.Fprintf(&source, "func TestFails%d(t *testing.T) { t.Errorf(\"got %%d, want 0\", %d) }\n", i, i+1)
		}
		p := casetest.New(b, source.String())
		p.Expect.Command = []string{"go", "test", "-count=1", "./..."}
		return p
	})
}
