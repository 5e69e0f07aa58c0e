package tracing

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"slices"
	"strings"

	"fixloop/internal/event"
	"fixloop/internal/report"
)

// read merges the traces in a folder, and rewrites their text with back. It has a note for those that are damaged.
func read(folder fs.FS, back func(string) string) (merged event.Trace, notes []string) {
	names, _ := fs.Glob(folder, "*.trace.json") // the pattern is valid
	var contents []string
	for _, name := range names {
		content, _ := fs.ReadFile(folder, name) // what cannot be read is noted as damaged
		contents = append(contents, back(unescaped(content)))
	}
	// The names may be process numbers, which say nothing and differ between runs.
	slices.Sort(contents)
	merged.Folded = map[string]int{}
	for _, content := range contents {
		var trace event.Trace
		if err := json.Unmarshal([]byte(content), &trace); err != nil {
			notes = append(notes, "the calls of one process are left out: "+err.Error())
			continue
		}
		merged.Calls = append(merged.Calls, trace.Calls...)
		for function, count := range trace.Folded {
			merged.Folded[function] += count
		}
		for _, visit := range trace.Visits {
			visit.Number += merged.AllVisits
			merged.Visits = append(merged.Visits, visit)
		}
		merged.AllVisits += max(trace.AllVisits, len(trace.Visits))
	}
	settle(merged.Calls)
	return merged, slices.Compact(notes)
}

// unescaped spells out the letters that an encoder may have written as numbers, so that a path is found in the text.
func unescaped(content []byte) string {
	var trace event.Trace
	var plain strings.Builder
	if json.Unmarshal(content, &trace) != nil || report.NewEncoder(&plain, "").Encode(trace) != nil {
		return string(content)
	}
	return plain.String()
}

// settle sorts the calls that were started side by side, since their order is the scheduler's.
func settle(calls []*event.Call) {
	for start := 0; start < len(calls); start++ {
		end := start
		numbers := map[string][]int{}
		for ; end < len(calls) && calls[end].Concurrent; end++ {
			numbers[calls[end].Function] = append(numbers[calls[end].Function], calls[end].Number)
		}
		slices.SortStableFunc(calls[start:end], func(a, b *event.Call) int {
			byText := func(x, y event.Value) int { return cmp.Compare(x.Text, y.Text) }
			return cmp.Or(cmp.Compare(a.Function, b.Function), slices.CompareFunc(a.Args, b.Args, byText),
				cmp.Compare(a.Error, b.Error), cmp.Compare(a.Result, b.Result))
		})
		for _, call := range calls[start:end] {
			call.Number = numbers[call.Function][0]
			numbers[call.Function] = numbers[call.Function][1:]
		}
		start = end
	}
	for _, call := range calls {
		settle(call.Calls)
	}
}
