package verify

import "testing"

func TestEmptiedKeepsTheOtherFunctions(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.py", "def f(): return 1\ndef g(a):\n    assert a\n    log(a)\n", "def f(): return 1\ndef g(a):\n    pass\n"},
		{"a.js", "f = () => 1;\ng = (a) =>\n  expect(a).toBe(1);\n", "f = () => 1;\ng = (a) =>\n  {};\n"},
		{"a.ts", "f(1);\nfunction g(a: A) {\n  a.map(b => ok(b));\n}\n", "f(1);\nfunction g(a: A) {}\n"},
	} {
		if got := Emptied(c.name, c.text, []int{3}); got != c.want {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}
