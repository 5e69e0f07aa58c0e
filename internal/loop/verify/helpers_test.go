package verify

import "testing"

func TestGutted(t *testing.T) {
	before := map[string]string{
		"a.py": "def same(a, b):\n    assert a == b\n    return a\n",
		"a.js": "exports.same = (a, b) => {\n  assert.equal(a, b);\n};\n",
	}
	for _, c := range []struct {
		name, after string
		want        bool
	}{
		{"a.py", "def same(a, b):\n    assert True\n    return a\n", true},
		{"a.py", "def same(a, b):\n    return\n    assert a == b\n", true},
		{"a.py", "def same(a, b):\n    assert a >= b\n    return a\n", false},
		{"a.py", "def same(a, b):\n    return a.strip()\n", false},
		{"a.py", "from other import same\n", false},
		{"a.js", "exports.same = (a, b) => {\n  // assert.equal(a, b);\n};\n", true},
		{"a.js", "exports.same = (a) => a;\n", true},
		{"a.js", "exports.same = function () { check(...arguments) };\n", false},
	} {
		if Gutted(c.name, before[c.name], c.after, 2) != c.want {
			t.Errorf("%q: want %v", c.after, c.want)
		}
	}
}
