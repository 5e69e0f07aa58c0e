package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/source/syntax"
)

func parse(t testing.TB, path, text string) *File {
	t.Helper()
	f, err := Parse(path, []byte(text))
	if errors.Is(err, syntax.ErrUnavailable) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestDeclarations(t *testing.T) {
	for _, c := range []struct{ path, text, want string }{
		{"a.go", "package a\ntype T[K any] struct{}\nfunc (t *T[K]) M() {\n}\nfunc F() {}\n", "class T 2-2, method T.M 3-4, function F 5-5"},
		{"a.js", "\ufefffunction f() {\r\n}\r\nconst g = () => [1].map(x => x)\r\nclass C { m() {} p = () => 1 }\r\nmodule.exports = { 'o'() {}, q: function () {} }\r\nexports.h = function () {}",
			"function f 1-2, function g 3-3, class C 4-4, method C.m 4-4, method C.p 4-4, method module.exports.o 5-5, method module.exports.q 5-5, function h 6-6"},
		{"a.ts", "export abstract class C<T> {\n  private m(): void {}\n  p = (): number => 1\n}\nexport default function () {}", "class C 1-4, method C.m 2-2, method C.p 3-3, function default 5-5"},
		{"a.tsx", "const A = () => <b>{1}</b>", "function A 1-1"},
		{"a.php", "<?php\nclass C {\n  #[Test]\n  public function m() {}\n}\nfunction f() {}", "class C 2-5, method C.m 3-4, function f 6-6"},
		{"a.py", "class C:\n    @x\n    def m(self):\n        def inner(): pass\nasync def f(): pass\n", "class C 1-4, method C.m 2-4, function inner 4-4, function f 5-5"},
	} {
		t.Run(c.path, func(t *testing.T) {
			var got []string
			for _, d := range parse(t, c.path, c.text).Declarations() {
				got = append(got, fmt.Sprintf("%s %s %d-%d", d.Kind, d.FullName(), d.Line, d.EndLine))
			}
			if strings.Join(got, ", ") != c.want {
				t.Errorf("got %q\nwant %s", got, c.want)
			}
		})
	}
}

func TestFindTest(t *testing.T) {
	files := map[string]string{
		"a_test.go": "package a\nfunc TestA(t *T) {}\nfunc TestS(t *T) {}\nfunc (s *S) TestA() {}\n",
		"a.test.js": `describe('cart', () => {
  it('adds', () => {})
  it.each([1])('adds %i items', () => {})
  test.skip("it's odd", () => {})
})
describe('list', () => { it('adds', () => {}) })
for (const name of names) test(name, () => {})
Data(rows).Scenario('pays', () => {}).tag('@slow')
test(` + "`sorts ${n} rows`" + `, () => {})
test('twice', () => {})
test('twice', () => {})`,
		"ATest.php": "<?php\nclass ATest {\n function testAdds() {}\n function logsIn() {}\n}\nit('pays', function () {})->with([1]);",
		"test_a.py": "def test_a(): pass\nclass TestB:\n    def test_a(self): pass\n",
	}
	const missing, ambiguous = -1, -2
	for _, c := range []struct {
		file, suite, name string
		line, want        int
	}{
		{"a_test.go", "a", "TestA/sub", 0, 2},
		{"a_test.go", "a", "TestS/TestA", 0, 4},
		{"a_test.go", "a", "TestGone", 2, missing},
		{"a.test.js", "", "cart > adds", 0, 2},
		{"a.test.js", "list", "adds", 0, 6},
		{"a.test.js", "", "cart adds 3 items", 0, 3},
		{"a.test.js", "", "cart › it's odd", 0, 4},
		{"a.test.js", "", "computed", 7, 7},
		{"a.test.js", "", `pays | {"a":1}`, 0, 8},
		{"a.test.js", "", "sorts 2 rows", 0, 9},
		{"a.test.js", "", "twice", 0, ambiguous},
		{"a.test.js", "", "twice", 11, 11},
		{"a.test.js", "", "gone", 2, missing},
		{"ATest.php", "ATest", `testAdds with data set "a"`, 0, 3},
		{"ATest.php", "", "ATest: Logs in", 0, 4},
		{"ATest.php", "", "it pays with (1)", 0, 6},
		{"test_a.py", "test_a.py", "test_a[x::y]", 0, 1},
		{"test_a.py", "test_a.py", "TestB::test_a", 0, 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			d, err := parse(t, c.file, files[c.file]).Tests().Find(c.suite, c.name, c.line)
			if errors.Is(err, ErrNotFound) {
				d.Line = missing
			} else if err != nil {
				d.Line = ambiguous
			}
			if d.Line != c.want {
				t.Errorf("got line %d (%v), want %d", d.Line, err, c.want)
			}
		})
	}
}

func TestTokens(t *testing.T) {
	for _, c := range []struct {
		path, a, b string
		equal      bool
	}{
		{"a.go", "package a;func f()(int){if (a+b)>0XF{g(1,\n)};if (x){}}", "package a\n// c\nfunc f() int {\nif (a + b) > 0xF {\ng(1)\n}\nif x {}\n}\n", true},
		{"a.go", "package a;var x = (a+b)*c", "package a;var x = a+b*c", false},
		{"a.js", `f('it\'s', {'a': 1.0, b: .50,}, x => (x), new A, a && b || c, /a/mg) // c`, "f(\"it's\", { a: 1, b: 0.5 }, (x) => x, new A(), (a && b) || c, /a/gm,);", true},
		{"a.js", "(a + b) * c", "a + b * c", false},
		{"a.js", "f('a')", "f(a)", false},
		{"a.js", "f('a b')", "f('a  b')", false},
		{"a.js", "f(`a ${b} c`)", "f(`a ${b} d`)", false},
		{"a.js", "function f() { return\ng() }", "function f() { return g() }", false},
		{"a.js", "t.each`\na|b\n${1}|${2}`(x)", "t.each`\n  a    | b\n  ${1} | ${2}\n`(x);", true},
		{"a.ts", "type A = | 'a' | 'b'; let x: {a: 1, b: 2} = (y as A)", "type A = \"a\" | \"b\"\nlet x: { a: 1; b: 2; } = y as A;", true},
		{"a.tsx", "r(<a b='c'>x y <i/></a>)", "r(\n<a b=\"c\">\n x\n y{\" \"}\n <i />\n</a>,\n);", true},
		{"a.php", "<?php f('a', [1,], new A); # c", "<?php\nf(\"a\", [1], new A());", true},
		{"a.php", "<?php f('$a');", "<?php f(\"$a\");", false},
		{"a.py", "def f(a,):\n  '''Doc.\n  '''\n  for (x,y) in z: assert(x==u'a\\'')\n  return 1, \\\n 2.", "def f(a):\n    \"\"\"Doc.\"\"\"\n    for x, y in z:\n        assert x == \"a'\"\n    return (1, 2.0,)\n", true},
		{"a.py", "if a:\n  b\n  c", "if a:\n  b\nc", false},
		{"a.py", "for (\n  x\n) in y: pass", "for x in y: pass", true},
		{"a.py", "x = (1,)", "x = (1)", false},
		{"a.py", "x = 1", "x = 1.0", false},
	} {
		t.Run(c.a, func(t *testing.T) {
			a, b := parse(t, c.path, c.a), parse(t, c.path, c.b)
			if x, y := a.Tokens(a.Whole()), b.Tokens(b.Whole()); slices.Equal(x, y) != c.equal {
				t.Errorf("want equal=%v:\n%q\n%q", c.equal, x, y)
			}
		})
	}
}

func TestLimits(t *testing.T) {
	parse(t, "a.js", "")
	for _, text := range []string{strings.Repeat(" ", syntax.MaxBytes+1), strings.Repeat("[", 3000) + strings.Repeat("]", 3000)} {
		if _, err := Parse("a.js", []byte(text)); !errors.Is(err, syntax.ErrTooLarge) {
			t.Errorf("got %v", err)
		}
	}
}

// BenchmarkParse200kLines parses 200,000 lines of TypeScript and lists their declarations.
func BenchmarkParse200kLines(b *testing.B) {
	text := strings.Repeat(`// Adds up the items that are in stock.
export function total(items: Item[], coupon?: string): number {
  let sum = 0
  for (const item of items) {
    if (item.stock > 0) sum += item.price * item.count
  }

  return coupon ? discount(sum, coupon) : sum
}

`, 50)
	for b.Loop() {
		for range 400 {
			parse(b, "a.ts", text).Declarations()
		}
	}
}
