package node_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
)

const shopNames = "{ Cart, many, rate, setUp, total }"

// shopProject is CommonJS for Jest and Mocha, and ES modules for the others.
func shopProject(t *testing.T, name string) *casetest.Project {
	p := casetest.Unpack(t, filepath.Join("testdata", "shop.txtar"))
	p.LinkNodeModules(unitSet())
	const byExpect = "const same = (a, b) => expect(a).toEqual(b);"
	head := map[string]string{
		"jest":   byExpect,
		"mocha":  "const beforeAll = before, same = require('node:assert').deepStrictEqual;",
		"vitest": "import { describe, it, beforeAll, expect } from 'vitest';" + byExpect,
		"nodetest": "import { describe, it, before as beforeAll } from 'node:test';" +
			"import { deepStrictEqual as same } from 'node:assert';",
	}[name]
	script := strings.Replace(name, "nodetest", "node --test", 1)
	if name == "jest" || name == "mocha" {
		p.Edit("shop.js", "export {", "module.exports = {")
		p.Write("package.json", `{"scripts": {"test": "`+script+`"}}`)
		head += "const " + shopNames + " = require('../shop.js');"
	} else {
		p.Write("package.json", `{"scripts": {"test": "`+script+`"}, "type": "module"}`)
		head += "import " + shopNames + " from '../shop.js';"
	}
	p.Edit("test/shop.test.js", "describe(", head+" describe(")
	return p
}

func described(call *report.Call) []string {
	line := fmt.Sprintf("%s:%d(%s) %s", call.Function, call.Line, casetest.Listed(call.Args), call.Result+call.Error)
	lines := []string{strings.TrimRight(line, " ")}
	for _, step := range call.Steps {
		if len(step.Values) > 0 {
			lines = append(lines, fmt.Sprintf("  %d: %s", step.Line, casetest.Listed(step.Values)))
		}
	}
	return lines
}

func TestTraceAndSuspects(t *testing.T) {
	t.Parallel()
	const want = `Base.constructor:8(owner="Ann") Cart {owner: "Ann"}
Cart.constructor:12(owner="Ann") Cart {owner: "Ann", items: [], self: [Circular]}
Cart.add:22(this=Cart {owner: "Ann", items: [], self: [Circular]}, name="tea", count=1)
Cart.add:22(this=Cart {owner: "Ann", items: ["tea"], self: [Circular]}, name="pot", count=1)
total:42(cart=Cart {owner: "Ann", items: ["tea", "pot"], self: [Circular]}) 21
  43: sum=0
  45: sum=1
  46: each=20
  46: sum=21
  46: each=0
  Cart.add:22(this=Cart {owner: "Ann", items: ["tea", "pot"], self: [Circular]}, name="cup", count=-1) RangeError: negative
  names:33(cart=Cart {owner: "Ann", items: ["tea", "pot"], self: [Circular]})
  price:37(name="tea") 20
    rate:28(name="tea") 2
  price:37(name="pot") 0
    rate:28(name="pot") null
many:50(count=1000)
  rate:28(name="cup 1") null
  rate:28(name="cup 2") null
  rate:28(name="tea") 2
  rate:28(name="cup 998") null
  rate:28(name="cup 999") null
  rate:28(name="cup 1000") null
`
	for _, name := range unitRunners {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := shopProject(t, name)
			failed := p.Run(run.Request{Suspects: time.Hour}).Report
			isIdle := func(s report.Suspect) bool { return s.Function == "setUp" || s.Function == "Cart.toJSON" }
			if len(failed.Suspects) == 0 || !strings.HasSuffix(failed.Suspects[0].Why, "1/1 failing and 0/1 passing tests") ||
				slices.ContainsFunc(failed.Suspects, isIdle) {
				t.Errorf("suspects: %+v\nnotes: %q", failed.Suspects, failed.Notes)
			}
			traced := p.Trace(failed, run.TraceRequest{Function: "total", At: "shop.js:46"})
			if got := casetest.Outline(traced.Calls, described); got != want {
				t.Errorf("got:\n%s", got)
			}
			at := traced.At
			if at.Count != 2 || !strings.HasPrefix(casetest.Listed(at.Visits[0].Values), "each=20, sum=21, cart=") {
				t.Errorf("visits: %+v", at)
			}
		})
	}
}

func TestTraceUnderTypeChecks(t *testing.T) {
	t.Parallel()
	p := casetest.New(t, `
-- package.json --
{"jest": {"preset": "ts-jest"}}
-- tsconfig.json --
{"compilerOptions": {"strict": true, "noUnusedLocals": true, "target": "es2020", "lib": ["es2020"], "types": ["jest"]}}
-- limits.ts --
export const LIMIT = 2;
-- tree.ts --
import { LIMIT } from './limits'
export const twice = async <T,>(value: T) => [await value, value];
export class Tree {
  constructor(private readonly depth: number) {}
  check(): void {
    if (this.depth > LIMIT) throw new Error('deep');
  }
}
-- tree.test.ts --
import { Tree, twice } from './tree';
test('grows', async () => {
  const [depth] = (await twice(3)).map((n) => n);
  // @ts-expect-error It is a number.
  void depth.length;
  new Tree(depth).check();
});
`)
	p.LinkNodeModules("js")
	traced := p.Trace(p.Test("jest"), run.TraceRequest{})
	const want = "twice:2(value=3) [3, 3]\nTree.constructor:4(depth=3) Tree {depth: 3}\n" +
		"Tree.check:5(this=Tree {depth: 3}) Error: deep\n"
	if got := casetest.Outline(traced.Calls, described); got != want || traced.Where() != "tree.ts:6" {
		t.Fatalf("at %s:\n%s", traced.Where(), got)
	}
	if reads := traced.Calls[2].Reads; len(reads) != 1 || reads[0].Where() != "limits.ts:1" {
		t.Errorf("reads %+v", reads)
	}
}

func TestTraceRunsNoCodeOfValuesAndOutlivesExit(t *testing.T) {
	t.Parallel()
	p := casetest.New(t, `
-- package.json --
{}
-- lazy.js --
const make = () => 1;
exports.made = make();
exports.leave = (...values) => process.exit(3);
-- test/a.js --
const trap = () => process.exit(9);
it('leaves', () => {
  const proxy = new Proxy({}, { get: trap, ownKeys: trap, getPrototypeOf: trap });
  const object = Object.defineProperty({ get a() { return trap(); } }, Symbol.toStringTag, { get: trap });
  require('../lazy').leave(proxy, object, new Map([[1, new Set([/a/g])]]), Buffer.from("é1"), Buffer.of(1));
});
`)
	p.LinkNodeModules(unitSet())
	traced := p.Trace(p.Test("mocha"), run.TraceRequest{})
	const want = "leave:3(values=[Proxy {…}, {a: [Getter]}, Map {1: Set {/a/g}}, Buffer(\"é1\"), Buffer [1]])\n"
	if got := casetest.Outline(traced.Calls, described); got != want || !traced.Calls[0].Unfinished {
		t.Errorf("got:\n%s", got)
	}
}

func TestSuspectsKeepPassingTestsWhoseNamesFitNoPattern(t *testing.T) {
	t.Parallel()
	p := casetest.New(t, `
-- package.json --
{}
-- sign.js --
exports.sign = (n) => {
  if (n < 0) {
    return 1;
  }
  return 1;
};
-- sign.test.js --
const { sign } = require('./sign');
for (let n = -1; n < 100; n++) it(n + ' is long'.repeat(100), () => require('assert').equal(sign(n), n < 0 ? -1 : 1));
`)
	p.LinkNodeModules(unitSet())
	got := p.Run(run.Request{Target: run.Target{Command: []string{"mocha", "sign.test.js"}}, Suspects: time.Hour}).Report
	if len(got.Suspects) == 0 || got.Suspects[0].Line != 3 || !strings.HasSuffix(got.Suspects[0].Why, "0/100 passing tests") {
		t.Errorf("suspects: %+v\nnotes: %q", got.Suspects, got.Notes)
	}
}
