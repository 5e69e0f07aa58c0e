package grounding

import (
	"fmt"
	"slices"

	"fixloop/internal/comprehend/facts"
	"fixloop/internal/comprehend/ir"
	"fixloop/internal/comprehend/meaning"
	"fixloop/internal/comprehend/target"
	"fixloop/internal/comprehend/words"
)

// code is what claims are held against.
type code struct {
	*target.Target
	runs  Runs
	facts []*facts.Fact
	// The stems, identifiers and constant numbers of all that the agent was shown.
	stems, identifiers map[string]bool
	numbers            []float64
}

func newCode(t *target.Target, runs Runs) code {
	// One letter is a word only as a whole string or key, and not as the name of a variable.
	stems := slices.DeleteFunc(words.Content(t.Source()+"\n"+t.ContextSource()), func(w string) bool { return len(w) == 1 })
	c := code{Target: t, runs: runs, stems: words.SetOf(stems), identifiers: map[string]bool{}}
	for _, f := range facts.Of(t) {
		c.facts = append(c.facts, &f)
	}
	values := t.Evaluator()
	for _, u := range slices.Concat(t.Parts, t.Context) {
		for n := range u.Node.All() {
			if value := values.Value(n); value.IsNumber() {
				c.numbers = append(c.numbers, value.Number)
			}
			if n.Is(ir.Name) || n.Is(ir.Member) {
				c.identifiers[n.Path()] = true
			}
			if n.Is(ir.String) || n.Parent.Is(ir.Assign, ir.Pair) {
				c.stems[n.Text] = true
			}
		}
	}
	return c
}

// sheet is the marks of one description.
type sheet struct {
	code
	entries map[Entry]bool
	// earned counts the confirmed claims that tell something new.
	earned               int
	stated, contradicted map[*facts.Fact]bool
}

// mark lets a run settle what it can, and holds the rest against the lines.
func (c code) mark(d meaning.Description) *sheet {
	s := &sheet{code: c, entries: map[Entry]bool{}, stated: map[*facts.Fact]bool{}, contradicted: map[*facts.Fact]bool{}}
	claims := slices.Concat(s.runExamples(d), s.runConstants(d), c.claimsOf(d))
	// A fact that one claim states refutes no other, which must then be about something else.
	for _, claim := range slices.DeleteFunc(claims, s.confirm) {
		s.refute(claim)
	}
	return s
}

func (s *sheet) count(outcome Outcome) int {
	n := 0
	for entry := range s.entries {
		if entry.Outcome == outcome {
			n++
		}
	}
	return n
}

// entry keeps the words that nothing has tested out of a claim that is confirmed.
func (c claim) entry(outcome Outcome, by *facts.Fact) Entry {
	if outcome == Confirmed && c.parts != nil {
		tested, untested := c.parts(by)
		return Entry{Claim: words.Brief(tested, 300), Outcome: outcome, Unchecked: words.Brief(untested, 300)}
	}
	return Entry{Claim: words.Brief(c.text, 300), Outcome: outcome}
}

// note enters a claim that no line settles, and reports whether it is new.
func (s *sheet) note(c claim, outcome Outcome, run string) bool {
	entry := c.entry(outcome, nil)
	entry.Fact, entry.File, entry.Line = words.Brief(run, 300), s.Path(), s.Line
	isNew := !s.entries[entry]
	s.entries[entry] = true
	return isNew
}

func (s *sheet) noteLine(c claim, outcome Outcome, f *facts.Fact) {
	fact := fmt.Sprintf("the code has `%s`", f.Code)
	if f.Kind != facts.Error && f.Value.IsNumber() && !slices.Contains(words.Numbers(f.Code), f.Value.Number) {
		fact += fmt.Sprintf(" (%s)", f.Value)
	}
	entry := c.entry(outcome, f)
	entry.Fact, entry.File, entry.Line = fact, f.File, f.Line
	s.entries[entry] = true
}

// agreeing returns a fact that a claim states, at best one that is required and not stated yet.
func (s *sheet) agreeing(c claim) *facts.Fact {
	var found *facts.Fact
	for _, f := range s.facts {
		if f.Kind != c.kind || !c.agrees(f) {
			continue
		}
		if !f.Optional && !s.stated[f] {
			return f
		}
		if found == nil || found.Loose {
			found = f
		}
	}
	return found
}

// confirm reports whether a line agrees with the claim. A fact earns once, however often it is stated.
func (s *sheet) confirm(c claim) bool {
	f := s.agreeing(c)
	switch {
	case f == nil:
		return false
	case c.aside:
	case f.Loose && f.Kind != facts.Conversion: // whose factor and unit tell that it is one
		s.note(c, Unchecked, "")
	default:
		if !s.stated[f] {
			s.earned++
		}
		for _, same := range s.facts {
			s.stated[same] = s.stated[same] || same.String() == f.String()
		}
		s.noteLine(c, Confirmed, f)
	}
	return true
}

func (s *sheet) refute(c claim) {
	for _, f := range s.facts {
		if f.Kind == c.kind && f.Binding && (!s.stated[f] || c.exclusive) && c.contradicts(f) {
			s.contradicted[f] = true
			s.noteLine(c, Refuted, f)
			return
		}
	}
	if !c.aside {
		s.note(c, Unchecked, "")
	}
}
