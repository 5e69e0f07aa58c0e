package render

import (
	"cmp"
	"slices"
	"strings"

	"fixloop/internal/report"
)

// judged is a finding, with the test's failure if the report lists one.
type judged struct {
	report.Judged
	failure *report.Failure
}

func (t judged) title() string {
	if t.failure != nil {
		return t.failure.Title()
	}
	return cmp.Or(t.Test, t.Suite, "the command")
}

// part is the tests of one finding that are shown alike.
type part struct {
	// finding is empty for failures that were not judged.
	finding  report.Finding
	blocking bool
	tests    []judged
	// failures, if set, has one for each test, and they are to be shown in full.
	failures []report.Failure
	// more counts further failures, for which no format has room.
	more int
}

func (p part) byWhy() [][]judged {
	return groupBy(p.tests, func(t judged) string { return t.Why })
}

// mostInPart is more failures than a summary or a comment can usefully show.
const mostInPart = 3000

// findingsOf joins the findings of verify with the failures, of which some may have no finding.
// Those for review were made by an earlier run, so they do not speak for a failure of this one.
func findingsOf(r *report.Report) (all []judged) {
	if r.Verify == nil {
		for _, finding := range r.Review {
			all = append(all, judged{Judged: finding})
		}
		return all
	}
	failures := r.Listed().Slice()
	unplaced := map[string]*report.Failure{}
	for i := range failures {
		unplaced[failures[i].ID] = &failures[i]
	}
	for _, finding := range r.Verify.Tests {
		all = append(all, judged{finding, unplaced[finding.ID]})
		delete(unplaced, finding.ID)
	}
	for _, f := range failures {
		if unplaced[f.ID] != nil {
			all = append(all, unjudged(f))
		}
	}
	return all
}

func unjudged(f report.Failure) judged { return judged{report.Judged{ID: f.ID, Blocks: true}, &f} }

// partsOf divides a report's findings and failures. What needs action comes first.
func partsOf(r *report.Report, o Options) []part {
	all := findingsOf(r)
	if r.Verify == nil {
		for _, f := range foremost(r.Listed(), mostInPart) {
			all = append(all, unjudged(f))
		}
	}
	if o.View.SummaryOnly || o.View.FirstFailure || o.Single {
		all = slices.DeleteFunc(all, func(t judged) bool { return t.failure == nil })
	}
	type kind struct {
		finding        report.Finding
		blocks, inFull bool
	}
	kindOf := func(t judged) kind { return kind{t.Finding, t.Blocks, t.failure != nil && (t.Blocks || o.Single)} }
	var parts []part
	for _, tests := range groupBy(all, kindOf) {
		p := part{finding: tests[0].Finding, blocking: tests[0].Blocks, tests: tests}
		for _, t := range tests {
			if kindOf(t).inFull {
				p.failures = append(p.failures, *t.failure)
			}
		}
		if r.Verify == nil && p.failures != nil {
			p.more = r.Listed().Len - len(p.failures)
		}
		parts = append(parts, p)
	}
	urgency := func(p part) int {
		if p.blocking {
			return slices.Index(report.Findings, p.finding)
		}
		return len(report.Findings) + slices.Index(report.Findings, p.finding)
	}
	slices.SortStableFunc(parts, func(a, b part) int { return urgency(a) - urgency(b) })
	return parts
}

// urgentFirst returns a report whose first failure is the one that most needs action.
func urgentFirst(whole *report.Report) *report.Report {
	var failures []report.Failure
	for _, p := range partsOf(whole, Options{Single: true}) {
		failures = append(failures, p.failures...)
	}
	r := *whole
	r.SetListed(report.ListOf(failures))
	return &r
}

// soleResult is for a format that has one verdict: it is passed only if both the tests and the change are.
func soleResult(r *report.Report) report.Result {
	if r.Verdict() == report.Passed {
		return r.Result
	}
	return r.Verdict()
}

// errorOf says why the tests or the change have no verdict.
func errorOf(r *report.Report) string {
	if r.Verify == nil || strings.Contains(r.Error, r.Verify.Error) {
		return r.Error
	}
	if strings.Contains(r.Verify.Error, r.Error) {
		return r.Verify.Error
	}
	return r.Error + "\n" + r.Verify.Error
}

// weakenedOf leaves out the weakened tests that verify lists too.
func weakenedOf(r *report.Report) []report.Weakened {
	if r.Verify == nil {
		return r.Weakened
	}
	return slices.DeleteFunc(slices.Clone(r.Weakened), func(w report.Weakened) bool {
		return slices.ContainsFunc(r.Verify.Tests, func(t report.Judged) bool {
			return t.ID == w.ID && t.Finding == report.Weakening
		})
	})
}

func notesOf(r *report.Report) []string {
	if r.Verify == nil {
		return r.Notes
	}
	return slices.Concat(r.Verify.Notes, r.Notes)
}

// beyondFailures gives the cause of a red result, where the failures are not all of it.
func beyondFailures(r *report.Report) (message, detail string, found bool) {
	var lines []string
	for _, t := range findingsOf(r) {
		if t.Blocks && t.failure == nil {
			lines = append(lines, strings.TrimSpace(t.sentence()+"\n"+t.Diff))
		}
	}
	result := soleResult(r)
	found = result == report.Error || result == report.Failed && (r.Listed().Len == 0 || len(lines) > 0)
	detail = strings.Join(slices.Concat(lines, notesOf(r), []string{r.Output}), "\n")
	return cmp.Or(errorOf(r), headline(r, false)), detail, found
}

func (t judged) sentence() string {
	return strings.TrimSpace(string(t.Finding)+": "+t.title()+" "+t.Where()) + ": " + t.Why
}

// groupBy keeps the order in which the keys first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		at, known := index[key(item)]
		if !known {
			at = len(groups)
			index[key(item)] = at
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}
