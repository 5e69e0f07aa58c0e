package verify

import "testing"

func TestAFileIsAmongTheTestsWhereOnlyItsExamplesDiffer(t *testing.T) {
	python := func(shown, returned string) string {
		return "def f():\n    '''\n    >>> f()\n    " + shown + "\n    '''\n    return " + returned + "\n"
	}
	rust := func(fence, returned string) string {
		return "/// ```" + fence + "\n/// assert_eq!(f(), 7);\n/// ```\nfn f() -> u8 { " + returned + " }\n"
	}
	for _, c := range []struct {
		name, one, other string
		declares, want   bool
	}{
		{"f.py", python(`"7"`, "8"), python(`"8"`, "8"), true, true},
		{"f.py", python("7", "8"), python("7", "7"), true, false},
		{"f.py", python(`>>> len("""a""")`+"\n    1", "8"), python(`>>> len("""a""")`+"\n    2", "8"), true, true},
		{"f.js", "n = a\n  >>> 1\n", "n = a\n  >>> 2\n", false, false},
		{"lib.rs", rust("", "8"), rust("no_run", "8"), false, true},
		{"lib.rs", rust("", "8"), rust("", "7"), false, false},
		{"use.rst", "Old\n\n>>> f()\n7\n", "New\n\n>>> f()\n8\n", true, true},
	} {
		if got := OnTestsSide(c.name, c.one, c.other, c.declares); got != c.want {
			t.Errorf("%s, from %q to %q: got %v", c.name, c.one, c.other, got)
		}
	}
}
