// Package grounding holds descriptions against the facts of the code. A fact
// that is stated earns one mark, and a claim that is false loses one.
package grounding

import (
	"cmp"
	"math"
	"slices"

	"fixloop/internal/base/clip"
	"fixloop/internal/comprehend/facts"
	"fixloop/internal/comprehend/meaning"
	"fixloop/internal/comprehend/target"
	"fixloop/internal/comprehend/words"
)

// maxMismatches bounds a report on an agent that makes very many claims.
const maxMismatches = 30

// Result is the mean over all descriptions.
type Result struct {
	Score int `json:"score"`
	// FactCoverage is the percentage of the facts that were stated.
	FactCoverage int `json:"factCoverage"`
	Facts        int `json:"facts"`
	// FalseClaims counts those of all descriptions together.
	FalseClaims int `json:"falseClaims"`
	// Unreadable counts the descriptions that are empty.
	Unreadable int        `json:"unreadable"`
	Mismatches []Mismatch `json:"mismatches"`

	mostlyFalse bool
}

// Mismatch is a fact that was left out (no Claim), a claim that the code contradicts, or one
// that has no basis in it (no Fact; the place is then the target's).
type Mismatch struct {
	Fact  string `json:"fact"`
	Claim string `json:"claim"`
	File  string `json:"file"`
	Line  int    `json:"line"`
	// Frequency counts the descriptions that have it.
	Frequency int `json:"frequency"`
}

// Informative is false for code without facts, unless most descriptions invented some.
func (r Result) Informative() bool { return r.Facts > 0 || r.mostlyFalse }

// Judge marks descriptions of one target.
func Judge(t *target.Target, descriptions []meaning.Description) Result {
	code := newCode(t)
	result := Result{Facts: count(code.facts, func(f fact) bool { return !f.Optional }), Mismatches: []Mismatch{}}
	var stated, marks, untrue int
	frequency := map[Mismatch]int{}
	for _, d := range descriptions {
		if d.IsEmpty() {
			result.Unreadable++
			continue
		}
		s := code.mark(d)
		stated += len(s.stated)
		marks += max(0, len(s.stated)-s.falseClaims)
		result.FalseClaims += s.falseClaims
		untrue += min(s.falseClaims, 1)
		for m := range s.mismatches {
			if m.File == "" {
				m.File = t.Path()
				m.Line = t.Line
			}
			frequency[m]++
		}
	}
	result.mostlyFalse = 2*untrue > len(descriptions)
	if possible := float64(result.Facts * len(descriptions)); possible > 0 {
		result.Score = int(math.Round(100 * float64(marks) / possible))
		result.FactCoverage = int(math.Round(100 * float64(stated) / possible))
	}
	for m, count := range frequency {
		m.Frequency = count
		result.Mismatches = append(result.Mismatches, m)
	}
	slices.SortFunc(result.Mismatches, func(a, b Mismatch) int {
		return cmp.Or(a.rank()-b.rank(), b.Frequency-a.Frequency, cmp.Compare(a.File, b.File), a.Line-b.Line,
			cmp.Compare(a.Fact, b.Fact), cmp.Compare(a.Claim, b.Claim))
	})
	result.Mismatches = result.Mismatches[:min(len(result.Mismatches), maxMismatches)]
	return result
}

// rank puts first what tells most about the code: what was misread, then what was missed.
func (m Mismatch) rank() int {
	switch {
	case m.Fact == "":
		return 2
	case m.Claim == "":
		return 1
	}
	return 0
}

// code is what claims are held against.
type code struct {
	facts []fact
	// words holds the stems of all that the agent was shown.
	words   map[string]bool
	numbers []float64
}

// fact is a facts.Fact with its words taken apart once.
type fact struct {
	facts.Fact
	names   []name
	message []string
}

func newCode(t *target.Target) code {
	shown := t.Source() + "\n" + t.ContextSource()
	c := code{words: words.SetOf(words.Content(shown)), numbers: words.Numbers(shown)}
	for _, f := range facts.Of(t) {
		prepared := fact{Fact: f, message: newName(f.Message)}
		for _, identifier := range f.Names {
			prepared.names = append(prepared.names, newName(identifier))
		}
		c.facts = append(c.facts, prepared)
		if f.Value.IsNumber() {
			c.numbers = append(c.numbers, f.Value.Number)
		}
	}
	return c
}

// sheet is the marks of one description.
type sheet struct {
	code
	stated      map[*fact]bool
	falseClaims int
	mismatches  map[Mismatch]bool
}

func (c code) mark(d meaning.Description) sheet {
	s := sheet{code: c, stated: map[*fact]bool{}, mismatches: map[Mismatch]bool{}}
	contradicted := map[*fact]bool{}
	var open []claim
	for _, claim := range c.claimsOf(d) {
		if f := s.best(claim); f != nil {
			s.stated[f] = true
		} else {
			open = append(open, claim)
		}
	}
	for _, claim := range open {
		about, isFalse := s.refute(claim)
		if !isFalse {
			continue
		}
		s.falseClaims++
		m := Mismatch{Claim: clip.Ends(claim.text, 160)}
		if about != nil {
			m.Fact = about.String()
			m.File = about.File
			m.Line = about.Line
			contradicted[about] = true
		}
		s.mismatches[m] = true
	}
	for i := range c.facts {
		if f := &c.facts[i]; !f.Optional && !s.stated[f] && !contradicted[f] {
			s.mismatches[Mismatch{Fact: f.String(), File: f.File, Line: f.Line}] = true
		}
	}
	return s
}

// best returns the fact, not stated yet, that a claim states. One claim earns one mark at most.
func (s sheet) best(c claim) (best *fact) {
	closest := 0
	for i := range s.facts {
		if f := &s.facts[i]; f.Kind == c.kind && !f.Optional && !s.stated[f] {
			if closeness := c.closeness(f); closeness > closest && c.agrees(f) {
				best, closest = f, closeness
			}
		}
	}
	return best
}

// refute decides on a claim that earned nothing. It is let pass if it is true of any fact, of any kind.
func (s sheet) refute(c claim) (about *fact, isFalse bool) {
	supported := c.harmless
	for i := range s.facts {
		f := &s.facts[i]
		if c.closeness(f) == 0 {
			continue
		}
		switch agrees := c.agrees(f); {
		case agrees && f.Kind == c.kind:
			return nil, false
		case agrees:
			supported = true
		case f.Kind == c.kind && !f.Optional && (about == nil || s.stated[about]):
			about = f
		}
	}
	if about != nil && !s.stated[about] && c.definite {
		return about, true
	}
	return about, !supported
}
