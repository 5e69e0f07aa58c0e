// Package coverage sums up which lines a run covered, and puts first the
// uncovered lines that have just been changed.
package coverage

import (
	"cmp"
	"maps"
	"slices"

	"fixloop/internal/base/git"
	"fixloop/internal/event"
	"fixloop/internal/report"
)

// file gathers the records of one file, which several processes may each have sent.
type file struct {
	module              string
	hit                 map[int]bool // by executable line
	statements, covered int
	records             int
}

// Summarise merges records whose paths are relative to the root.
func Summarise(records []event.Coverage, changes git.Changes) *report.Coverage {
	files := map[string]*file{}
	for _, record := range records {
		if files[record.File] == nil {
			files[record.File] = &file{module: record.Module, hit: map[int]bool{}}
		}
		files[record.File].add(record)
	}
	var whole report.Coverage
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if summary := files[path].summarise(path, changes); summary.Total > 0 {
			whole.Files = append(whole.Files, summary)
			whole.Share = share(whole.Covered+summary.Covered, whole.Total+summary.Total)
		}
	}
	slices.SortStableFunc(whole.Files, func(a, b report.FileCoverage) int {
		return cmp.Or(min(len(b.ChangedUncovered), 1)-min(len(a.ChangedUncovered), 1),
			min(len(changes[b.File]), 1)-min(len(changes[a.File]), 1), (b.Total-b.Covered)-(a.Total-a.Covered))
	})
	return &whole
}

func (f *file) add(record event.Coverage) {
	f.records++
	f.statements, f.covered = record.Statements, record.StatementsHit
	for _, line := range record.Missed {
		if _, known := f.hit[line]; !known {
			f.hit[line] = false
		}
	}
	for _, line := range record.Hit {
		f.hit[line] = true
	}
}

func (f *file) summarise(path string, changes git.Changes) report.FileCoverage {
	summary := report.FileCoverage{File: path, Module: f.module}
	lines := slices.Sorted(maps.Keys(f.hit))
	summary.Missed = slices.DeleteFunc(slices.Clone(lines), func(line int) bool { return f.hit[line] })
	summary.Uncovered = ranges(lines, func(line int) bool { return !f.hit[line] })
	summary.ChangedUncovered = ranges(lines, func(line int) bool { return !f.hit[line] && changes.Has(path, line) })
	summary.Share = share(len(lines)-len(summary.Missed), len(lines))
	// Counts of statements from several records cannot be merged; lines can.
	if f.statements > 0 && f.records == 1 {
		summary.Share = share(f.covered, f.statements)
	}
	return summary
}

// ranges joins the chosen lines that have no other executable line between them.
func ranges(lines []int, chosen func(int) bool) []report.Range {
	var all []report.Range
	for i, line := range lines {
		switch {
		case !chosen(line):
		case i > 0 && chosen(lines[i-1]):
			all[len(all)-1][1] = line
		default:
			all = append(all, report.Range{line, line})
		}
	}
	return all
}

// share rounds down, so that 100 means all and a missed threshold never looks met.
func share(covered, total int) report.Share {
	if total == 0 {
		return report.Share{}
	}
	return report.Share{Percent: float64(covered*10_000/total) / 100, Covered: covered, Total: total}
}
