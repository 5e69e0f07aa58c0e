package render

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/report"
)

const (
	// deepestIndent is the depth past which a line gives its depth as a number.
	deepestIndent = 12
	// A tree of more functions than this is indented by one space, and not two.
	manyFunctions = 40
	// asAbove stands for a long value that was last printed under the same name.
	asAbove = "(as above)"
)

// detail is how much of a call is shown.
type detail struct {
	// value is the size of one value, and values that of all on a line.
	value, values int
	// steps is how many of its steps are shown, and names how many of the functions whose calls are not.
	steps, names int
}

// These index callDetails.
const (
	hidden = iota
	bare
	terse
	brief
	full
)

var callDetails = [...]detail{
	bare:  {value: 16, values: 24},
	terse: {value: 32, values: 64, steps: 8},
	brief: {value: 100, values: 200, steps: 40, names: 3},
	full:  {value: 500, values: 2000, steps: math.MaxInt, names: 12},
}

// Trace is the text of `fixloop trace`, within a budget. Zero is no limit.
func Trace(t *report.Traced, budget int) string {
	left := newRoom(budget)
	text := left.share(4).keep(traceHeading(t))
	left = left.less(text)
	forNotes := left.share(4)
	if t.Differs { // the calls would mislead without the note that says so
		forNotes = left
	}
	notes := forNotes.keep(traceNotes(t))
	text += notes
	left = left.less(notes)
	if t.At != nil && len(t.At.Visits) > 0 {
		visits := fitVisits(t.At, room{left.bytes / 3 * 2, left.rows / 3 * 2})
		text += visits
		left = left.less(visits)
		if budget > 0 && left.bytes > budget/3 {
			left.bytes = budget / 3 // the line is what was asked for
		}
	}
	if len(t.Calls) == 0 {
		return text
	}
	tree := newCallTree(t).fit(left)
	if next := nextStep(t); left.holds(tree + next) {
		tree += next
	}
	return text + tree
}

// nextStep points to a function's lines where the test made one call and that no other, as the tree then says little.
func nextStep(t *report.Traced) string {
	only := t.Calls[0]
	if t.At != nil || len(t.Calls) > 1 || len(only.Calls)+len(only.Steps) > 0 {
		return ""
	}
	return "its lines and variables: fixloop trace " + t.ID + " --function NAME\n"
}

// keep returns as much of a text as fits.
func (r room) keep(text string) string {
	const mark = "…\n"
	if r.holds(text) {
		return text
	} else if !r.holds(mark) {
		return ""
	}
	kept := text[:min(len(text), r.bytes-len(mark))]
	for !r.holds(kept + mark) {
		kept = kept[:strings.LastIndexByte(kept, '\n')]
	}
	return strings.ToValidUTF8(kept, "") + mark
}

func traceHeading(t *report.Traced) string {
	text := strings.TrimSpace(oneLine("["+t.ID+"] "+clip.Ends(t.Test, oneLineSize)+"  "+t.Where())) + "\n"
	said := "the traced test passed"
	if t.Result != report.Passed {
		said = clip.Ends(strings.Join(strings.Fields(typed(t.Type, t.Message)), " "), 2*oneLineSize)
	}
	return text + "  " + oneLine(said) + "\n"
}

func traceNotes(t *report.Traced) (text string) {
	for _, note := range t.Notes {
		text += "note: " + oneLine(note) + "\n"
	}
	return text
}

// fitVisits shortens the values of a line's visits until they fit, and then leaves out the earliest visits.
func fitVisits(at *report.Visited, r room) string {
	heading := fmt.Sprintf("\n%s | %s\n", oneLine(at.Where()), oneLine(at.Source))
	size := callDetails[full].value
	for visits := at.Visits; ; {
		w := traceWriter{indent: "  ", printed: map[string]string{}}
		w.WriteString(heading)
		for _, visit := range visits {
			values := w.values(visit.Values, detail{value: size, values: math.MaxInt})
			w.line(1, fmt.Sprintf("visit %d of %d: %s", visit.Number, at.Count, values))
		}
		switch {
		case r.holds(w.String()):
			return w.String()
		case size > callDetails[terse].value:
			size /= 2
		case len(visits) > 1:
			visits = visits[1:]
		default:
			return r.keep(w.String())
		}
	}
}

// traceWriter writes the calls that are chosen.
type traceWriter struct {
	strings.Builder
	indent string
	// printed holds the value that was last printed under each name.
	printed map[string]string
	// placed holds the functions whose place has been given, and file is that of the last.
	placed map[function]bool
	file   string
	// cut says that a larger budget would show more.
	cut bool
}

// text writes the calls at the details that they have been given.
func (tree *callTree) text() string {
	w := traceWriter{indent: "  ", printed: map[string]string{}, placed: map[function]bool{}}
	if len(tree.counts) > manyFunctions {
		w.indent = " "
	}
	w.WriteString("\n")
	w.callsOf(tree.root, 0)
	if w.cut {
		w.WriteString("more: --function NAME, --at FILE:LINE or --budget 0\n")
	}
	return w.String()
}

// callsOf writes the calls that are shown below one, and counts the others where they begin.
func (w *traceWriter) callsOf(caller *callNode, depth int) {
	left := caller.leftOut()
	counted := len(left) == 0 || caller.detail <= terse
	count := func() {
		if !counted {
			w.line(depth, "… "+foldedCalls(left, callDetails[caller.detail].names))
		}
		counted = true
	}
	numbers := map[string]int{}
	for _, call := range caller.children {
		if numbers[call.Function]++; call.detail == hidden || call.Number > numbers[call.Function] {
			count()
		}
		if call.detail == hidden {
			w.cut = true
			w.below(call, depth)
		} else {
			w.call(call, depth, "", left[call.Function] > 0)
		}
	}
	count()
}

// below writes the calls that are shown although their caller is not.
func (w *traceWriter) below(caller *callNode, depth int) {
	for _, call := range caller.children {
		if call.detail == hidden {
			w.below(call, depth)
		} else {
			w.call(call, depth, "… > ", false)
		}
	}
}

func (w *traceWriter) call(call *callNode, depth int, prefix string, numbered bool) {
	d := callDetails[call.detail]
	text := prefix + call.Function
	if numbered && call.Number > 0 {
		text += "#" + strconv.Itoa(call.Number)
	}
	if call.detail == bare {
		text += "(" + w.plainValues(call.Args, d) + ")" + w.ending(call, d)
	} else {
		text += "(" + w.values(call.Args, d) + ")" + w.ending(call, d)
	}
	if left := call.leftOut(); call.detail == terse && len(left) > 0 {
		text += " +" + foldedCalls(left, 0)
	}
	// A name can be searched for, unless it is one such as <lambda>.
	if !w.placed[call.function()] && (call.detail > bare || strings.Contains(call.Function, "<")) {
		text += "  " + w.place(call) + reads(call.Reads, d.names)
	}
	w.line(depth, text)
	w.steps(call.Steps, depth+1, d)
	w.callsOf(call, depth+1)
}

// place leaves out a long path that has just been given.
func (w *traceWriter) place(call *callNode) string {
	const shortPath = 16
	repeats := call.File == w.file && len(call.File) > shortPath
	w.placed[call.function()] = true
	w.file = call.File
	if repeats {
		return ":" + strconv.Itoa(call.Line)
	}
	return call.Where()
}

func (w *traceWriter) ending(call *callNode, d detail) (text string) {
	// An exception's class comes first, and would leave no room for its message.
	errorSize := d.value * 2
	switch {
	case call.Error != "":
		text = " raised " + w.value(" raised", call.Error, errorSize)
	case call.Result != "":
		text = " -> " + w.shortened(call.Result, d.value)
	case call.Unfinished:
		text = " (unfinished)"
	}
	if call.Swallowed {
		text += " (swallowed)"
	}
	if call.BeforeFailure {
		text += " (last before the failure)"
	}
	if call.Concurrent {
		text += " (concurrent)"
	}
	verb := "swallowed"
	if call.Error != "" || call.Unfinished {
		verb = "caught"
	}
	for _, caught := range call.Caught[:min(len(call.Caught), max(d.names, 1))] {
		text += " (" + verb + " " + w.shortened(caught, errorSize) + ")"
	}
	return text
}

func reads(all []report.Read, most int) string {
	var names []string
	for _, read := range all[:min(len(all), most)] {
		names = append(names, read.Name+" ("+read.Where()+")")
	}
	if len(names) == 0 {
		return ""
	}
	return "  reads " + strings.Join(names, ", ")
}

// steps keeps the first and the last, and gives the source of each line once.
func (w *traceWriter) steps(steps []report.Visit, depth int, d detail) {
	if len(steps) > d.steps {
		w.cut = true
		steps = slices.Concat(steps[:d.steps/3], steps[len(steps)-(d.steps-d.steps/3):])
	}
	quoted := map[int]bool{}
	number := 0
	for _, step := range steps {
		if gap := step.Number - number - 1; gap > 0 {
			w.line(depth, fmt.Sprintf("… %d %s", gap, plural(gap, "step")))
		}
		number = step.Number
		text := strconv.Itoa(step.Line) + " |"
		if !quoted[step.Line] {
			quoted[step.Line] = true
			text += " " + w.shortened(step.Source, max(d.value, 60))
		}
		if len(step.Values) > 0 {
			text += "  => " + w.values(step.Values, d)
		}
		w.line(depth, text)
	}
}

func (w *traceWriter) line(depth int, text string) {
	w.WriteString(strings.Repeat(w.indent, min(depth, deepestIndent)))
	if depth > deepestIndent {
		w.WriteString("(" + strconv.Itoa(depth) + ") ")
	}
	w.WriteString(oneLine(text) + "\n")
}

// values gives the short ones whole, and shares the rest of the line's room among the long ones.
func (w *traceWriter) values(values []report.Value, d detail) string {
	const leastSize = 8
	size := d.value
	for size > leastSize && sizeAt(values, size) > d.values {
		size = size * 3 / 4
	}
	parts := make([]string, len(values))
	for i, value := range values {
		parts[i] = strings.TrimPrefix(value.Name+"="+w.value(value.Name, value.Text, size), "=")
	}
	return strings.Join(parts, ", ")
}

// plainValues gives, with no names, the first values that are short or are strings.
func (w *traceWriter) plainValues(values []report.Value, d detail) string {
	var parts []string
	size := 0
	for _, value := range values {
		text := w.shortened(value.Text, d.value)
		if size+len(text) > d.values || text != value.Text && !isString(text) {
			w.cut = true
			text = "…"
		}
		if text != "…" || len(parts) == 0 || parts[len(parts)-1] != text {
			parts = append(parts, text)
			size += len(text) + len(", ")
		}
	}
	return strings.Join(parts, ", ")
}

func isString(text string) bool { return strings.IndexAny(text, "'\"`") == 0 }

func sizeAt(values []report.Value, size int) (total int) {
	for _, value := range values {
		total += min(len(value.Text), size)
	}
	return total
}

// value does not print again what was last printed under the same name, unless it can now show more.
func (w *traceWriter) value(name, text string, size int) string {
	shown := w.shortened(text, size)
	above, aboveShown, _ := strings.Cut(w.printed[name], "\x00")
	if above == text && len(text) > 2*len(asAbove) && len(shown) > len(asAbove)+len("…") && len(shown) <= len(aboveShown) {
		return asAbove
	}
	w.printed[name] = text + "\x00" + shown
	return shown
}

// shortened keeps the head of a value and a little of its tail. A marker that counts bytes would be longer than many.
func (w *traceWriter) shortened(text string, size int) string {
	if len(text) <= size+len("…") {
		return text
	}
	w.cut = true
	if size <= callDetails[terse].value && !isString(text) {
		return strings.ToValidUTF8(text[:size], "") + "…" // its tail would be brackets
	}
	return strings.ToValidUTF8(text[:size-size/4], "") + "…" + strings.ToValidUTF8(text[len(text)-size/4:], "")
}

// foldedCalls counts calls, and names the most frequent of their functions.
func foldedCalls(counts map[string]int, most int) string {
	total := 0
	for _, count := range counts {
		total += count
	}
	names := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(names, func(a, b string) int { return counts[b] - counts[a] })
	text := fmt.Sprintf("%d %s", total, plural(total, "call"))
	switch {
	case most == 0:
		return text
	case len(names) > most:
		names = append(names[:most], "…")
	}
	return text + " of " + strings.Join(names, ", ")
}
