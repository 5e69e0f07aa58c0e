package testcode_test

import (
	"testing"

	"fixloop/internal/base/redact"
	"fixloop/internal/casetest"
	"fixloop/internal/event"
	"fixloop/internal/loop/history"
	"fixloop/internal/loop/testcode"
)

const project = `-- src/lib.rs --
/// assert_eq!(half(4), 2);
pub fn half(n: u32) -> u32 { n / 3 }

mod tests {
    #[test]
    fn halves() {
        assert_eq!(half(10), 5);
    }

    #[test]
    fn other() {}
}
-- test/cart_test.exs --
defmodule CartTest do
  test "adds prices" do
    assert total([1, 2]) == 3
  end

  test "is empty", do: assert total([]) == 0
end
`

func TestLanguagesWithoutAGrammar(t *testing.T) {
	rust := event.Test{Name: "tests::halves", File: "src/lib.rs"}
	doctest := event.Test{Name: "half", File: "src/lib.rs", Line: 1}
	elixir := event.Test{Name: "test totals adds prices", File: "test/cart_test.exs"}
	for _, tc := range []struct {
		test           event.Test
		old, new, want string
	}{
		{rust, "n / 3", "n / 2", "same"},
		{rust, "(half(10), 5)", "(\n            half(10),\n            5,\n        )", "same"},
		{rust, "fn other() {}", "fn another() {}", "same"},
		{rust, "10), 5", "10), 3", "edited"},
		{rust, "#[test]", "#[test]\n    #[should_panic]", "edited"},
		{rust, "fn halves", "// fn halves", "gone"},
		{doctest, "n / 3", "n / 2", "same"},
		{doctest, "4), 2", "4), 1", "edited"},
		{elixir, "== 0", "== 1", "same"},
		{elixir, "== 3", "== 4", "edited"},
		{elixir, "adds prices", "sums prices", "gone"},
	} {
		p := casetest.New(t, project)
		read := func() history.Code {
			return testcode.New(p.Root, func(path string) string { return path }, redact.New(nil, nil)).Test(tc.test)
		}
		before := read()
		p.Edit(tc.test.File, tc.old, tc.new)
		got := "same"
		if after := read(); before.Named && !after.Named {
			got = "gone"
		} else if after.Digest != before.Digest {
			got = "edited"
		}
		if got != tc.want {
			t.Errorf("%s after %q: got %s, want %s", tc.test.Name, tc.new, got, tc.want)
		}
	}
}
