package cargo

import (
	"cmp"
	"slices"
	"strings"

	"fixloop/internal/event"
	"fixloop/internal/runner/cargo/panics"
)

// unnamed stands for a test that the totals count and no line names.
const unnamed = "(unnamed test)"

// report emits all that is known of a target once it has ended.
func (d *decoder) report(b *binary) {
	d.anyFailed = d.anyFailed || b.failed
	switch {
	case b.run != nil:
		d.reportEarlier(b)
		d.reportRun(b)
	case b.hasCustomHarness():
		d.reportCustom(b)
	case strings.HasPrefix(b.preamble.String(), "error: ") && b.kind != doctests:
		reason, _, _ := strings.Cut(b.preamble.String(), "\n")
		d.Emit(event.Event{Type: event.Error, Text: "the test harness refused its arguments: " + strings.TrimPrefix(reason, "error: ")})
	case b.kind == doctests:
		for _, problem := range compileErrors(b.preamble.String(), d.sources) {
			d.Emit(event.Event{Type: event.Failure, Test: event.Test{Suite: b.suite(), Selector: d.selector()}, Problems: []event.Problem{problem}})
		}
	default:
		d.reportDeath(b, nil, b.preamble.String(), "before it ran any test")
	}
}

// reportCustom counts a harness that does not speak as libtest does as one test.
func (d *decoder) reportCustom(b *binary) {
	test := event.Test{Suite: b.suite(), Name: b.name, File: b.source, Selector: d.selector(wholeTarget)}
	e := event.Event{Type: event.TestEnded, Test: test, Status: event.Passed}
	if b.failed {
		e.Status = event.Failed
		e.Problems, e.Output = d.explain(b, test, b.preamble.String())
		if e.Problems[0].Message == noMessage {
			e.Problems[0] = event.Problem{Kind: event.Exception, Message: "the custom harness failed (" + cmp.Or(b.status, "exit status: 101") + ")"}
		}
	} else if len(d.line.filters()) > 0 {
		e.Status = event.Excluded // nothing says that the filter matched
	}
	d.Emit(e)
}

func (d *decoder) reportEarlier(b *binary) {
	last := b.run
	for _, r := range append(b.earlier, last) {
		b.names = append(b.names, r.names...)
	}
	for _, b.run = range b.earlier {
		d.reportRun(b)
	}
	b.run = last
}

func (d *decoder) reportRun(b *binary) {
	r := b.run
	named := 0
	for _, test := range r.tests {
		named += 1 + test.repeats
	}
	// libtest names every test that it counts, so totals without the names are a test's own words.
	if r.totals == nil || named < r.totals.passed+r.totals.failed && !b.hasCustomHarness() {
		d.reportCutShort(b)
		return
	}
	byStatus := d.assignStatuses(b)
	loose, _ := panics.Split(r.all.String())
	occurrences := map[string]int{}
	for _, status := range []event.Status{event.Failed, event.Skipped, event.Passed} {
		for _, test := range byStatus[status] {
			e := event.Event{Type: event.TestEnded, Test: d.test(b, test.name), Status: status}
			e.Test.Occurrence = occurrences[test.name]
			occurrences[test.name]++
			switch status {
			case event.Failed:
				d.describeFailure(&e, b, test, loose)
			case event.Skipped:
				e.Text = test.reason
			}
			d.Emit(e)
		}
	}
	if b.failed && r.totals.failed == 0 && b.kind != doctests {
		_, after, _ := strings.Cut(r.unsure.String(), "\n")
		d.reportDeath(b, nil, after, "after its tests had passed")
	}
}

// assignStatuses gives each status as many tests as the totals do, choosing the likeliest among those named.
func (d *decoder) assignStatuses(b *binary) map[event.Status][]*result {
	r := b.run
	var pool []*result
	for _, name := range r.names {
		pool = append(pool, r.tests[name])
	}
	if len(pool) > r.total {
		undeclared := func(t *result) int { return 1 - min(d.test(b, t.name).Line, 1) }
		slices.SortStableFunc(pool, func(x, y *result) int { return undeclared(x) - undeclared(y) })
	}
	for _, test := range pool {
		for ; test.repeats > 0 && len(pool) < r.total; test.repeats-- {
			pool = append(pool, test)
		}
	}
	listed := map[string]int{}
	for _, name := range r.listed {
		listed[name]++
	}
	byStatus := map[event.Status][]*result{}
	fill := func(status event.Status, count int, fits func(*result) bool) {
		pool = slices.DeleteFunc(pool, func(t *result) bool {
			takes := len(byStatus[status]) < count && fits(t)
			if takes {
				byStatus[status] = append(byStatus[status], t)
			}
			return takes
		})
	}
	says := func(verdict string) func(*result) bool { return func(t *result) bool { return t.verdict == verdict } }
	counts := map[event.Status]int{event.Failed: r.totals.failed, event.Skipped: r.totals.ignored, event.Passed: r.totals.passed + r.totals.measured}
	fill(event.Failed, counts[event.Failed], func(t *result) bool {
		listed[t.name]--
		return listed[t.name] >= 0
	})
	fill(event.Failed, counts[event.Failed], says(verdictFailed))
	fill(event.Skipped, counts[event.Skipped], says(verdictIgnored))
	for _, status := range []event.Status{event.Passed, event.Skipped, event.Failed} {
		fill(status, counts[status], func(*result) bool { return true })
		for missing := min(counts[status]-len(byStatus[status]), mostExtraNames); missing > 0; missing-- {
			byStatus[status] = append(byStatus[status], &result{name: unnamed})
		}
	}
	return byStatus
}

func (d *decoder) test(b *binary, name string) event.Test {
	test := event.Test{Suite: b.suite(), Name: name}
	if b.kind != doctests {
		test.File, test.Line = d.sources.declaration(b.source, name)
	} else if doc, isDoc := parseDoctest(name); isDoc {
		test.File, test.Line = d.sources.resolve(doc.file), doc.line
	}
	return test
}

func (d *decoder) describeFailure(e *event.Event, b *binary, test *result, loose []panics.Panic) {
	text := ""
	if test.output != nil {
		text = test.output.String()
	}
	e.Problems, e.Output = d.explain(b, e.Test, text, loose...)
	e.Test.Selector = d.selector()
	if b.kind == doctests {
		e.Test.Selector = d.selector(doctestSiblings(test.name, b.names)...)
	}
}
