// Package view chooses what a report lists, and cuts each field to a readable
// size. It never changes the verdict.
package view

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/report"
)

// Options are the choices of a view. The TOML names are those of fixloop.toml.
type Options struct {
	All           bool     `toml:"all"`
	SummaryOnly   bool     `toml:"summary_only"`
	FirstFailure  bool     `toml:"first_failure"`
	FilterOut     []string `toml:"filter_out"`
	GroupByError  bool     `toml:"group_by_error"`
	MaxFrames     int      `toml:"max_frames"`
	ContextLines  int      `toml:"context_lines"`
	NoSteps       bool     `toml:"no_steps"`
	NoArtifacts   bool     `toml:"no_artifacts"`
	AbsolutePaths bool     `toml:"absolute_paths"`
}

// Defaults returns the view that needs no flag.
func Defaults() Options {
	return Options{MaxFrames: 8, ContextLines: 2}
}

// Validate refuses options that have no meaning.
func (o Options) Validate() error {
	switch {
	case o.MaxFrames < 0:
		return errors.New("--max-frames cannot be negative")
	case o.ContextLines < 0:
		return errors.New("--context-lines cannot be negative")
	case slices.Contains(o.FilterOut, ""):
		return errors.New("--filter-out needs some text: an empty one would hide every failure")
	}
	return nil
}

// Apply returns the view of a whole report. tests is needed only with All.
func Apply(whole *report.Report, tests []report.Test, o Options) *report.Report {
	r := *whole
	r.Flaky, r.Tests, r.Groups = nil, nil, nil
	r.Output = clip.Tail(r.Output, outputSize)
	r.Coverage = briefCoverage(whole.Coverage, o.SummaryOnly)
	changes := changesInWords(whole.Changes)
	seen := func(failure report.Failure) report.Failure {
		failure.Change = changes[failure.ID]
		return standard(failure, o)
	}
	listed, hidden := filter(whole.Listed(), o.FilterOut)
	listed, hidden = listed.Map(seen), hidden.Map(seen)
	r.Summary.Filtered += hidden.Len
	if o.FirstFailure && !o.SummaryOnly {
		listed.Len, hidden.Len = min(1, listed.Len), 0
	}
	if o.GroupByError {
		r.Groups = groupByError(listed)
	}
	if o.SummaryOnly {
		listed.Len, hidden.Len = 0, 0
	} else if !o.FirstFailure {
		for _, failure := range whole.Flaky {
			r.Flaky = append(r.Flaky, standard(failure, o))
		}
		if o.All {
			r.Tests = tests
		}
	}
	r.SetListed(listed)
	r.FilteredOut = hidden
	if o.AbsolutePaths {
		makeAbsolute(&r)
	}
	return &r
}

// ErrNoSuchFailure is the error for an id that a report does not have.
var ErrNoSuchFailure = errors.New("the last report has no failure")

// Only returns the view of one failure, uncut. A prefix of its id will do.
func Only(whole *report.Report, id string, o Options) (*report.Report, error) {
	id = strings.Trim(id, "[]")
	var matches []report.Failure // only the first few
	count := 0
search:
	for _, failures := range []report.List{whole.Listed(), report.ListOf(whole.Flaky)} {
		for _, f := range failures.All() {
			switch {
			case id == "" || !strings.HasPrefix(f.ID, id):
			case f.ID == id:
				matches, count = []report.Failure{f}, 1
				break search
			default:
				matches = append(matches[:min(count, 2)], f)
				count++
			}
		}
	}
	switch {
	case count == 0:
		return nil, fmt.Errorf("%w with the id %q", ErrNoSuchFailure, id)
	case count > 1:
		return nil, fmt.Errorf("%d failures have an id that starts with %q, such as %s and %s", count, id, matches[0].ID, matches[1].ID)
	}
	r := report.Report{Version: whole.Version, Result: whole.Result, Error: whole.Error, Run: whole.Run, Summary: whole.Summary}
	r.Verify = whole.Verify // it holds the verdict
	r.Failures = []report.Failure{choose(matches[0], o)}
	if o.AbsolutePaths {
		makeAbsolute(&r)
	}
	return &r, nil
}

// briefCoverage leaves out the single lines, which the ranges repeat.
func briefCoverage(whole *report.Coverage, totalOnly bool) *report.Coverage {
	if whole == nil {
		return nil
	}
	brief := *whole
	brief.Files = changeEach(whole.Files, func(f *report.FileCoverage) { f.Missed = nil })
	if totalOnly {
		brief.Files = nil
	}
	return &brief
}

// changesInWords labels each failure by id. If all are new, the label would say nothing.
func changesInWords(c *report.Changes) map[string]string {
	words := map[string]string{}
	if c == nil || len(c.Same)+len(c.Changed)+c.Fixed+c.Due == 0 {
		return words
	}
	for word, ids := range map[string][]string{"new": c.New, "same": c.Same, "changed": c.Changed} {
		for _, id := range ids {
			words[id] = word
		}
	}
	for id, runs := range c.Stuck {
		words[id] = fmt.Sprintf("unchanged for %d runs", runs)
	}
	return words
}

// filter parts the failures that say none of some texts from those that say one.
func filter(failures report.List, texts []string) (listed, hidden report.List) {
	if len(texts) == 0 {
		return failures, report.List{}
	}
	indexes := map[bool][]int{}
	for i, failure := range failures.All() {
		out := isFilteredOut(&failure, texts)
		indexes[out] = append(indexes[out], i)
	}
	return failures.Pick(indexes[false]), failures.Pick(indexes[true])
}

func isFilteredOut(f *report.Failure, texts []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		says := func(p report.Problem) bool {
			return strings.Contains(p.Message, text) || strings.Contains(p.Type, text) ||
				slices.ContainsFunc(p.Causes, func(c report.Cause) bool { return strings.Contains(c.Message, text) })
		}
		return slices.ContainsFunc(f.Problems(), says)
	})
}

const patternSize = 200

func groupByError(failures report.List) []report.Group {
	var groups []report.Group
	index := map[string]int{}
	for _, failure := range failures.All() {
		pattern := cmp.Or(clip.Around(failure.FirstLine(), 0, patternSize), "(unknown error)")
		i, known := index[pattern]
		if !known {
			i = len(groups)
			index[pattern] = i
			groups = append(groups, report.Group{Pattern: pattern})
		}
		groups[i].Count++
		groups[i].IDs = append(groups[i].IDs, failure.ID)
	}
	slices.SortStableFunc(groups, func(a, b report.Group) int { return b.Count - a.Count })
	return groups
}
