package render

import (
	"fmt"
	"strings"
	"testing"

	"fixloop/internal/report"
)

func callOf(function, argument, result string, calls ...*report.Call) *report.Call {
	return &report.Call{
		Function: function, Place: report.Place{File: "src/cart.py", Line: len(function)}, Number: 1,
		Args: []report.Value{{Name: "n", Text: argument}}, Result: result, Calls: calls,
	}
}

func tracedWith(calls ...*report.Call) *report.Traced {
	return &report.Traced{Result: report.Failed, ID: "a41f9c", Test: "test_total", Message: "odd", Calls: calls}
}

func TestTraceText(t *testing.T) {
	const cart = "Cart(items=[Item(name='tea', price=1217)])"
	last := callOf("weight", "199", "4")
	last.Number = 200
	rate := callOf("rate", "'xk'", "")
	rate.Error, rate.Swallowed = "KeyError: 'xk'", true
	rate.Reads = []report.Read{{Name: "RATES", Place: report.Place{File: "src/rates.py", Line: 1}}}
	sum := callOf("sum", cart, "794", callOf("weight", "0", "1"), last)
	sum.Folded = map[string]int{"weight": 198}
	sum.Steps = []report.Visit{
		{Line: 4, Number: 1, Source: "s += weight(i)", Values: []report.Value{{Name: "s", Text: "1"}}},
		{Line: 4, Number: 200, Source: "s += weight(i)", Values: []report.Value{{Name: "s", Text: "794"}}},
	}
	const want = `[a41f9c] test_total
  odd

total(n=Cart(items=[Item(name='tea', price=1217)])) -> False  src/cart.py:5
  sum(n=(as above)) -> 794  src/cart.py:3
    4 | s += weight(i)  => s=1
    … 198 steps
    4 |  => s=794
    weight#1(n=0) -> 1  src/cart.py:6
    … 198 calls of weight
    weight#200(n=199) -> 4
  rate(n='xk') raised KeyError: 'xk' (swallowed)  src/cart.py:4  reads RATES (src/rates.py:1)
`
	if got := Trace(tracedWith(callOf("total", cart, "False", sum, rate)), DefaultBudget); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// largeTrace has each of some functions called many times, with long values, and the first of them deep in a recursion.
func largeTrace(functions int) *report.Traced {
	long := func(i int) string { return fmt.Sprint(i, strings.Repeat("é", 190)) }
	deep := callOf("step0", "0", "0")
	for depth := range 500 {
		deep = callOf("descend", long(depth), "0", deep)
	}
	calls := []*report.Call{deep}
	for i := range 15_000 {
		calls = append(calls, callOf(fmt.Sprint("step", 1+i*(functions-1)/15_000), long(i), long(-i)))
	}
	return tracedWith(callOf("run", "1", "2", calls...))
}

func TestALoneCallPointsToItsLines(t *testing.T) {
	lone := &report.Traced{ID: "a41f9c", Calls: []*report.Call{callOf("metric", "999.9", "'1000 V'")}}
	if text := Trace(lone, DefaultBudget); !strings.HasSuffix(text, "fixloop trace a41f9c --function NAME\n") {
		t.Errorf("got:\n%s", text)
	}
}

func TestTheRowThatFailedIsMarkedAndComesFirst(t *testing.T) {
	var rows []*report.Call
	for i := range 100 {
		rows = append(rows, callOf("total", fmt.Sprint(i), "1"))
	}
	rows[7].BeforeFailure = true
	if text := Trace(tracedWith(rows...), 200); !strings.Contains(text, "(n=7) -> 1 (last before the failure)") {
		t.Errorf("got:\n%s", text)
	}
}

func TestALargeTraceShowsEachFunction(t *testing.T) {
	const functions = 120
	text := Trace(largeTrace(functions), DefaultBudget)
	for i := range functions {
		if name := fmt.Sprint("step", i); !strings.Contains(text, name+"(") && !strings.Contains(text, name+"#") {
			t.Fatalf("%s is not in:\n%s", name, text)
		}
	}
}

func TestATraceKeepsToItsBudgetAndItsLastCalls(t *testing.T) {
	traced := largeTrace(1000)
	for _, budget := range []int{300, 1000, DefaultBudget} {
		text := Trace(traced, budget)
		if len(text) > budget || budget > 300 && !strings.Contains(text, "step999#") || strings.Contains(text, "step5#") {
			t.Errorf("%d bytes for a budget of %d:\n%s", len(text), budget, text)
		}
	}
	visit := report.Visit{Number: 7, Values: traced.Calls[0].Calls[0].Args}
	traced.At = &report.Visited{Count: 7, Visits: []report.Visit{visit, visit, visit}}
	traced.Notes = []string{strings.Repeat("note ", 500)}
	for _, budget := range []int{300, 1000, DefaultBudget} {
		if text := Trace(traced, budget); len(text) > budget || !strings.Contains(text, "visit 7 of 7: n=499") {
			t.Errorf("%d bytes for a budget of %d:\n%s", len(text), budget, text)
		}
	}
}

func TestValuesAndThePointerToATrace(t *testing.T) {
	held := func(line int, name, text string) report.Held {
		return report.Held{Value: report.Value{Name: name, Text: text}, Place: report.Place{File: "a.py", Line: line}}
	}
	failure := report.Failure{ID: "a41f9c", Kind: report.Assertion, Traceable: true}
	failure.Place = report.Place{File: "a.py", Line: 3}
	failure.Values = []report.Held{held(3, "rate", "None"), held(3, "net", "5"), held(7, "c", "'xk'")}
	var out strings.Builder
	if err := writeText(&out, &report.Report{Result: report.Failed, Failures: []report.Failure{failure, failure}}, Options{}); err != nil {
		t.Fatal(err)
	}
	text := out.String()
	if !strings.Contains(text, "  values: rate=None, net=5\n  values at a.py:7: c='xk'\n") || strings.Count(text, "fixloop trace a41f9c") != 1 {
		t.Errorf("got:\n%s", text)
	}
}

func TestASmallTraceSaysThatItsTestEndedOtherwise(t *testing.T) {
	traced := tracedWith(callOf("total", "1", "2"))
	traced.Message = strings.Repeat("long ", 100)
	traced.Differs = true
	traced.Notes = []string{"the traced test ends otherwise than the plain one, which failed with: assert 1 == 2"}
	if text := Trace(traced, 300); len(text) > 300 || !strings.Contains(text, traced.Notes[0]) {
		t.Errorf("got:\n%s", text)
	}
}
