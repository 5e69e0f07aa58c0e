package explain

import (
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/redact"
	"fixloop/internal/event"
	"fixloop/internal/report"
)

// promise is how JavaScript's recorder prints one.
const promise = "Promise {…}"

// Calls adds to a report on a traced test what was recorded of it. The line in its At must be set, if there is one.
func (x *Explainer) Calls(to *report.Traced, from event.Trace) {
	t := tracedText{x, x.redactor.Values(), map[event.Value]string{}}
	t.learnCalls(from.Calls)
	t.learnVisits(from.Visits)
	to.Message = t.secrets.Message(to.Message)
	for i, note := range to.Notes {
		to.Notes[i] = t.message(note)
	}
	to.Calls = t.calls(from.Calls, nil)
	to.Folded = from.Folded
	if at := to.At; at != nil {
		at.Source = t.source(at.File, at.Line)
		at.Count = from.AllVisits
		at.Visits = t.visits(from.Visits, "")
	}
}

// tracedText gives the values of one trace their public form.
type tracedText struct {
	*Explainer
	secrets *redact.Values
	// public holds each value that was seen, as most come again and again, and its public form once that is known.
	public map[event.Value]string
}

func (t tracedText) learnCalls(calls []*event.Call) {
	for _, call := range calls {
		t.learn(call.Args...)
		t.learn(resultOf(call))
		t.learnVisits(call.Steps)
		t.learnCalls(call.Calls)
	}
}

// resultOf names a result after its function, which may say that it is a secret.
func resultOf(call *event.Call) event.Value {
	return event.Value{Name: call.Function[strings.LastIndexAny(call.Function, ".:")+1:], Text: call.Result}
}

func (t tracedText) learnVisits(visits []event.Visit) {
	for _, visit := range visits {
		t.learn(visit.Values...)
	}
}

func (t tracedText) learn(values ...event.Value) {
	for _, value := range values {
		if _, seen := t.public[value]; !seen {
			t.public[value] = ""
			t.secrets.Learn(value.Name, value.Text)
		}
	}
}

func (t tracedText) calls(from []*event.Call, caller *event.Call) (calls []*report.Call) {
	for _, c := range from {
		call := &report.Call{
			Function: c.Function, Place: t.Place(c.File, c.Line), Number: c.Number,
			Args: t.values(c.Args), Result: t.text(resultOf(c)), Error: t.message(c.Error),
			Unfinished: c.Unfinished, BeforeFailure: c.BeforeFailure, Odd: c.Odd, Concurrent: c.Concurrent,
			Calls: t.calls(c.Calls, c), Folded: c.Folded,
		}
		// The error of a task, or of a promise that is passed on, may still reach whoever waits for it.
		wentOn := caller != nil && caller.Error == "" && !caller.Unfinished && !strings.Contains(caller.Result, promise)
		call.Swallowed = c.Error != "" && wentOn && !c.Concurrent
		call.Steps = t.visits(c.Steps, call.File)
		for _, caught := range c.Caught {
			call.Caught = append(call.Caught, t.message(caught))
		}
		for _, read := range c.Reads {
			call.Reads = append(call.Reads, report.Read{Name: read.Name, Place: t.Place(read.File, read.Line)})
		}
		calls = append(calls, call)
	}
	return calls
}

// visits adds the source of each, if it is given their file.
func (t tracedText) visits(from []event.Visit, file string) (visits []report.Visit) {
	for _, v := range from {
		visits = append(visits, report.Visit{
			Line: v.Line, Number: v.Number, Source: t.source(file, v.Line), Values: t.values(v.Values),
		})
	}
	return visits
}

func (t tracedText) values(from []event.Value) []report.Value {
	values := slices.Grow([]report.Value(nil), len(from))
	for _, value := range from {
		values = append(values, report.Value{Name: value.Name, Text: t.text(value)})
	}
	return values
}

func (t tracedText) text(value event.Value) string {
	if t.public[value] == "" {
		t.public[value] = t.withoutRoot(t.secrets.Text(value.Name, value.Text))
	}
	return t.public[value]
}

func (t tracedText) message(text string) string {
	return t.withoutRoot(t.secrets.Message(clip.Colour(text)))
}

func (t tracedText) source(file string, line int) string {
	lines := t.files.linesOf(file)
	if line < 1 || line > len(lines) {
		return ""
	}
	return clip.Ends(t.secrets.Source(strings.TrimSpace(lines[line-1])), longestLine)
}
