package instrument_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/runner/node/instrument"
	"fixloop/internal/source/syntax"
)

// awkward prints what its constructs give. Each is one that inserted text could break.
const awkward = `#!/usr/bin/env node
'use strict'
function strict() { 'use strict'; return this }
function twice() { var f = 1; function f() {} return f }
function hoisted() { return later(); function later() { return(1, 2) } }
const curried = a => b => ({ a, b })
function dangling(a, b) { if (a) if (b) return 'both'; else return 'a' // comment
  return
}
function labels() { let n = 0
  outer: for (var i = 0; i < 3; i++) for (const j of [1, 2]) { if (j > i) continue outer; n++ }
  do n++; while (n < 9) return n }
function* pairs() { const got = yield
  yield* [got, yield` + "`t`" + `] }
async function waits(a = () => 1) { let b = a
  await b()
  try { await Promise.reject(2) } catch { b = 3 } finally { b++ }
  return [await 1, -await 2, await await b] }
class A { #n = 1; static made = new A(); get n() { return this.#n } plain() { return this?.#n } }
class B extends A { constructor(x) { if (x) { super() } else super() } }
class C extends A { constructor() { const early = () => 1; super(); this.x = early() } }
const line = () =>
  new Error().stack.split('\n')[1].split(':').at(-2)
const g = pairs()
console.log(strict(), twice(), hoisted(), curried(1)(2), dangling(1), dangling(), labels(), line())
console.log(g.next(), g.next(5), g.next(6), new B(1).n, new C().x, A.prototype.plain.call(null))
console.log(eval(` + "`(${hoisted})()`" + `))
function* made() { yield () => 1; return class {} }
console.log(curried(1).name, ...made(), curried(1))
waits().then(console.log)`

func TestBehaviourIsKept(t *testing.T) {
	casetest.Need(t, "node")
	if !syntax.Available {
		t.Skip(syntax.ErrUnavailable)
	}
	output := func(text []byte) string {
		path := filepath.Join(t.TempDir(), "a.js")
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		printed, err := exec.Command("node", path).CombinedOutput()
		if err != nil {
			t.Fatalf("%s\n%s", printed, text)
		}
		return string(printed)
	}
	want := output([]byte(awkward))
	for _, options := range []instrument.Options{{}, {Values: true, Function: "labels", Line: 17}} {
		result, err := instrument.File("a.js", []byte(awkward), options)
		if got := output(result.Text); err != nil || got != want {
			t.Errorf("%+v: %v\ngot:\n%s\nwant:\n%s", options, err, got, want)
		}
	}
}

func TestTypeScriptKeepsItsLines(t *testing.T) {
	if !syntax.Available {
		t.Skip(syntax.ErrUnavailable)
	}
	for _, head := range []string{"import a from 'a'\r\n", "// note\nconst a = `\n`\n", "#!/bin/node\ntype A = {\n}\n", ""} {
		text := head + "function f() {\n  throw MARK\n}\n"
		result, err := instrument.File("a.ts", []byte(text), instrument.Options{})
		before, _, _ := strings.Cut(string(result.Text), "MARK")
		if err != nil || strings.Count(before, "\n") != strings.Count(head, "\n")+1 {
			t.Errorf("%v: %s", err, result.Text)
		}
	}
}

func TestNearestFollowsImports(t *testing.T) {
	p := casetest.New(t, `
-- app/a.test.ts --
import { a } from './a.js';
-- app/a.ts --
export * from '@shop/money';
-- app/unused.ts --
-- elsewhere/far.ts --
-- money/src/index.ts --
require('./round');
-- money/src/round.ts --
`)
	var want []string
	for _, name := range strings.Fields("app/a money/src/index money/src/round app/unused elsewhere/far") {
		want = append(want, filepath.Join(p.Root, name+".ts"))
	}
	got := instrument.Nearest(slices.Sorted(slices.Values(want)), []string{filepath.Join(p.Root, "app", "a.test.ts")})
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAnInnerFunctionsReceiverIsNotTheOuterOnes(t *testing.T) {
	if !syntax.Available {
		t.Skip(syntax.ErrUnavailable)
	}
	for text, want := range map[string]int{
		"function outer() { function Inner() { this.n = 1 } }": 1,
		"function outer() { return () => this.n }":             1,
		"function outer() { return 1 }":                        0,
	} {
		result, err := instrument.File("a.js", []byte(text), instrument.Options{Values: true})
		if got := strings.Count(string(result.Text), `[\"this\"]`); err != nil || got != want {
			t.Errorf("%v: %d receivers in %s", err, got, result.Text)
		}
	}
}
