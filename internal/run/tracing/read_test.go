package tracing

import (
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"fixloop/internal/event"
	"fixloop/internal/runner"
)

func TestTracesMergeAlikeUnderAnyNames(t *testing.T) {
	parse := &fstest.MapFile{Data: []byte(`{"calls": [{"function": "parse", "file": "/jos\u00e9\u0026/a.py"}], "visits": [{"number": 1}]}`)}
	total := &fstest.MapFile{Data: []byte(`{"calls": [{"function": "total"}], "visits": [{"number": 1}], "all_visits": 1}`)}
	cut := &fstest.MapFile{Data: []byte(`{"calls": [`)}
	back := strings.NewReplacer("/josé&", "/shop").Replace
	one, notes := read(fstest.MapFS{"1.trace.json": parse, "2.trace.json": total, "3.trace.json": cut, "other.json": cut}, back)
	other, _ := read(fstest.MapFS{"1.trace.json": total, "2.trace.json": parse}, back)
	if !reflect.DeepEqual(one, other) || one.Calls[0].File != "/shop/a.py" || one.AllVisits != 2 || one.Visits[1].Number != 2 {
		t.Errorf("got %+v and %+v", one, other)
	}
	if len(notes) != 1 {
		t.Errorf("got the notes %q, want one for the file that is cut off", notes)
	}
}

func TestConcurrentCallsHaveOneOrder(t *testing.T) {
	callsOf := func(first, second string) []*event.Call {
		return []*event.Call{
			{Function: "start"},
			{Function: "fetch", Number: 1, Concurrent: true, Args: []event.Value{{Text: first}}},
			{Function: "fetch", Number: 2, Concurrent: true, Args: []event.Value{{Text: second}}},
			{Function: "end"},
		}
	}
	calls := []*event.Call{{Calls: callsOf("b", "a")}}
	settle(calls)
	if !reflect.DeepEqual(calls[0].Calls, callsOf("a", "b")) {
		t.Errorf("got %+v before %+v", calls[0].Calls[1], calls[0].Calls[2])
	}
}

func TestWhatIsMissedNamesWhatIsNear(t *testing.T) {
	result := Result{Trace: event.Trace{Calls: []*event.Call{{
		Function: "discount", File: "/shop/a.py", Line: 30, Calls: []*event.Call{{Function: "Cart.subtotal", File: "/shop/a.py", Line: 9}},
	}}}}
	notes := Missed("/shop", Request{Function: "subtotl", At: runner.Place{Path: "/shop/a.py", Line: 8}}, result)
	if len(notes) != 2 || !strings.HasSuffix(notes[0], "Cart.subtotal, discount") ||
		!strings.HasSuffix(notes[1], "a.py:8; near it, it calls Cart.subtotal (line 9), discount (line 30)") {
		t.Errorf("got %q", notes)
	}
}
