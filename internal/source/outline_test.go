package source

import (
	"fmt"
	"strings"
	"testing"
)

func TestOutlineByIndentation(t *testing.T) {
	for path, c := range map[string]struct{ text, want string }{
		"A.java": {
			"public class A {\n  @CsvSource({\n\"a\",\n  })\n  @Test\n  void adds(int a)\n  {\n    s = \"\"\"\nvoid no() {\n\"\"\";\n  }\n" +
				"  private static List<String> names() { return f(\"; def no \"); }\n  @Test void short$() {}\n  public A() {}\n}",
			"class A 1/1-15, function adds 2/6-11, function names 12/12-12, function short$ 13/13-13, function A 14/14-14",
		},
		"A.kt": {"object A {\n  @Test fun `it's added`() {\n  }\n}", "class A 1/1-4, function it's added 2/2-3"},
		"a.rs": {
			"#[test]\npub(crate) async fn f<'a>(\n  x: &'a u8,\n)\nwhere\n  T: X,\n{\n// fn no() {}\n}\n\nconst A: u8 = 1;",
			"function f 1/2-9",
		},
		"a.exs": {
			"defmodule A do\n  test \"a function works\" do\n    map(xs, fn x -> x end)\n  end\n  defp ok?(x), do: x\nend",
			"test a function works 2/2-4, function ok? 5/5-5",
		},
		"a.feature": {"Feature: F\r\n  @slow\r\n  Scenario: adds (twice) \r\n    When I add\r\n", "test adds (twice) 2/3-4"},
	} {
		var got []string
		for _, d := range OutlineOf(path, c.text).Declarations {
			got = append(got, fmt.Sprintf("%s %s %d/%d-%d", d.Kind, d.Name, d.Line, d.HeadingLine, d.EndLine))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q\nwant %s", path, got, c.want)
		}
	}
}

func TestAroundIsTheSameWithAndWithoutAGrammar(t *testing.T) {
	for path, c := range map[string]struct {
		text string
		want map[int]string
	}{
		"a.py": {
			"class A:\n    @mark(\n1)\n    async def b(self):\n        '''\ndef no(): (\n'''\n        def c(): pass\n\n    size = 1\nx = 1\n",
			map[int]string{0: "", 1: "A", 3: "A b", 6: "A b", 8: "A b c", 10: "A", 11: "", 99: ""},
		},
		"a.php": {
			"<?php\nfinal class A\n{\n  /**\n   * it's function no()\n   */\n  #[Test]\n  public function &b(): void\n  {\n  }\n\n}\n",
			map[int]string{1: "", 3: "A", 5: "A b", 7: "A b", 10: "A b", 11: "A"},
		},
		"b.php": {"<?php class A extends B { function b() { } }", map[int]string{1: "A b"}},
	} {
		for _, o := range []Outline{OutlineOf(path, c.text), OutlineByIndentation(path, c.text)} {
			for line, want := range c.want {
				var got []string
				for _, d := range o.Around(line) {
					got = append(got, d.Name)
				}
				if strings.Join(got, " ") != want {
					t.Errorf("%s:%d: got %q, want %q", path, line, got, want)
				}
			}
		}
	}
}

func FuzzOutlineStaysWithinItsLines(f *testing.F) {
	f.Add("@a(\n1)\ndef f():\r  '''\n\\")
	f.Add("class A { void f() {\n\"\"\"\n}")
	f.Fuzz(func(t *testing.T, text string) {
		for _, path := range []string{"a.py", "A.java"} {
			for _, d := range byIndentation(path, text) {
				if lines := strings.Count(text, "\n") + 1; d.Line < 1 || d.HeadingLine < d.Line || d.EndLine > lines {
					t.Errorf("%s: %+v is not within %d lines", path, d, lines)
				}
			}
		}
	})
}
