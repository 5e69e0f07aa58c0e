package exunit_test

import (
	"fmt"
	"testing"

	"fixloop/internal/casetest"
)

func BenchmarkProbeCost(b *testing.B) {
	casetest.ProbeCost(b, 3000, 100, func(b *testing.B, passing, failing int) *casetest.Project {
		// One large module would be slow to compile.
		p := shop(b, ".", "", "", "")
		p.Write("test/shop_test.exs", fmt.Sprintf(`for part <- Enum.chunk_every(1..%d, 50) do
			defmodule :"Elixir.Part#{hd(part)}Test" do
				use ExUnit.Case
				for n <- part, do: test("case #{n}", do: check(unquote(n)))
				defp check(n), do: assert(min(n, %d) == n)
			end
		end`, passing+failing, passing))
		p.Expect.Command = []string{"mix", "test"}
		return p
	})
}
