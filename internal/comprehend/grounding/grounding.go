// Package grounding holds descriptions against the code. A claim is confirmed or refuted
// by a run or by a line; one that neither settles is unchecked, and neither earns nor costs.
package grounding

import (
	"cmp"
	"math"
	"slices"

	"fixloop/internal/comprehend/facts"
	"fixloop/internal/comprehend/meaning"
	"fixloop/internal/comprehend/target"
)

const (
	// enough is how many confirmed claims make a full description, of code that has as many facts.
	// Syntax cannot tell which facts a reader would think worth stating, so no single one is required.
	enough = 4
	// mostListed bounds a report on an agent that makes very many claims.
	mostListed = 100
)

// Outcome is what the code says to a claim.
type Outcome string

// The outcomes, in the order of the report.
const (
	Refuted   Outcome = "refuted"
	Unchecked Outcome = "unchecked"
	Confirmed Outcome = "confirmed"
)

// Result is the mean over all descriptions.
type Result struct {
	Score int `json:"score"`
	// FactCoverage is the percentage of the facts that were stated.
	FactCoverage int `json:"factCoverage"`
	Facts        int `json:"facts"`
	// These count the claims of all descriptions together.
	ConfirmedClaims int `json:"confirmedClaims"`
	FalseClaims     int `json:"falseClaims"`
	UncheckedClaims int `json:"uncheckedClaims"`
	// Unreadable counts the descriptions that are empty.
	Unreadable int `json:"unreadable"`
	// Mismatches holds the refuted claims, and then the facts that were left out.
	Mismatches []Entry `json:"mismatches"`
	Claims     []Entry `json:"claims"`
	// NotRun says why no claim was put to a run.
	NotRun string `json:"notRun,omitempty"`

	earned int
}

// Entry is a claim with the line or the run that settles it, or a fact of which no claim was made.
type Entry struct {
	Fact    string  `json:"fact"`
	Claim   string  `json:"claim"`
	Outcome Outcome `json:"outcome,omitempty"`
	// Unchecked is the sentence that came with a confirmed claim. Nothing has tested it.
	Unchecked string `json:"unchecked,omitempty"`
	// The place of a run is the target's.
	File string `json:"file"`
	Line int    `json:"line"`
	// Frequency counts the descriptions that have it.
	Frequency int `json:"frequency"`
}

// Informative is false if the code has no facts to state, and no claim earned or cost anything.
func (r Result) Informative() bool { return r.Facts+r.earned+r.FalseClaims > 0 }

// Judge marks descriptions of one target. Runs holds the endings of as many Expressions as could be run.
func Judge(t *target.Target, descriptions []meaning.Description, runs Runs) Result {
	c := newCode(t, runs)
	r := Result{Facts: count(c.facts, func(f *facts.Fact) bool { return !f.Optional })}
	var marks, stated float64
	claims, missed := map[Entry]int{}, map[Entry]int{}
	for _, d := range descriptions {
		if d.IsEmpty() {
			r.Unreadable++
			continue
		}
		s := c.mark(d)
		refuted := s.count(Refuted)
		r.FalseClaims += refuted
		r.ConfirmedClaims += s.count(Confirmed)
		r.UncheckedClaims += s.count(Unchecked)
		r.earned += s.earned
		marks += float64(max(0, s.earned-refuted)) / float64(max(1, min(r.Facts, enough), s.earned+refuted))
		for entry := range s.entries {
			claims[entry]++
		}
		for _, f := range c.facts {
			if !f.Optional && s.stated[f] {
				stated++
			} else if !f.Optional && !s.contradicted[f] {
				missed[Entry{Fact: f.String(), File: f.File, Line: f.Line}]++
			}
		}
	}
	r.Score = int(math.Round(100 * marks / float64(max(1, len(descriptions)))))
	r.FactCoverage = int(math.Round(100 * stated / float64(max(1, r.Facts*len(descriptions)))))
	r.Claims = listed(claims)
	refuted := slices.DeleteFunc(slices.Clone(r.Claims), func(e Entry) bool { return e.Outcome != Refuted })
	r.Mismatches = append(refuted, listed(missed)...)
	return r
}

func listed(frequencies map[Entry]int) []Entry {
	entries := []Entry{}
	for entry, frequency := range frequencies {
		entry.Frequency = frequency
		entries = append(entries, entry)
	}
	rank := func(e Entry) int { return slices.Index([]Outcome{Refuted, Unchecked, Confirmed}, e.Outcome) }
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(rank(a)-rank(b), b.Frequency-a.Frequency, cmp.Compare(a.File, b.File), a.Line-b.Line,
			cmp.Compare(a.Fact, b.Fact), cmp.Compare(a.Claim, b.Claim), cmp.Compare(a.Unchecked, b.Unchecked))
	})
	return entries[:min(len(entries), mostListed)]
}

func count[T any](items []T, holds func(T) bool) int {
	n := 0
	for _, item := range items {
		if holds(item) {
			n++
		}
	}
	return n
}
