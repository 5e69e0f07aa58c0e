package mutate

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/comprehend/target"
)

const variantVariable = "FIXLOOP_VARIANT"

// Woven is a file that holds the real code and all of its mutants, one of which a
// variable switches on. The text is thus the same in every run, and a test that
// reads the source cannot tell a mutant from the real code. It also builds once.
type Woven struct {
	Text string
	// Beside holds further files that the text needs.
	Beside   map[string]string
	Variants []Variant
	// Before and After switch on copies of the real body, for the runs on either side of
	// the mutants. Were their keys not in the text too, a test could look its key up.
	Before, After Variant
}

// Variant is a mutant's place in a Woven.
type Variant struct {
	Mutant
	key           string
	line, endLine int
}

// On returns the variable that switches the mutant on.
func (v Variant) On() string { return variantVariable + "=" + v.key }

// NamesSwitch reports whether a test knows of the switch, with which it could compare a mutant with the real code.
func NamesSwitch(test string) bool {
	return strings.Contains(test, variantVariable) || strings.Contains(test, "fixloopVariant")
}

// Weave puts a copy of the body, for each mutant, ahead of the real one.
func Weave(t *target.Target, mutants []Mutant) Woven {
	text := string(t.File.Text)
	body := t.Body
	var w Woven
	format := "\nif (globalThis.process.env." + variantVariable + " === %q) { %s\nreturn; }\n"
	lead := text[:body.Start+1]
	tail := text[body.Start+1:]
	switch {
	case t.File.IsGo():
		// A function of its own keeps the meaning of named results, labels and :=.
		format = "\nif fixloopVariant == %q { return func() " + strings.ReplaceAll(t.ResultList, "%", "%%") + " %s() }\n"
		if t.ResultList == "" {
			format = "\nif fixloopVariant == %q { func() %s(); return }\n"
		}
		w.Beside = map[string]string{"fixloop_variant.go": fmt.Sprintf(
			"package %s\n\nimport fixloopOS \"os\"\n\nvar fixloopVariant = fixloopOS.Getenv(%q)\n", t.File.Package, variantVariable)}
	case text[body.Start] != '{':
		format = "\nglobalThis.process.env." + variantVariable + " === %q ? (%s) :\n"
		lead = text[:body.Start]
		tail = text[body.Start:]
	}
	w.Variants = make([]Variant, len(mutants))
	var copies []*Variant
	for i, m := range mutants {
		w.Variants[i] = Variant{Mutant: m, key: rand.Text()}
		copies = append(copies, &w.Variants[i])
	}
	if len(mutants) > 0 {
		unchanged := Mutant{start: body.Start, end: body.Start}
		w.Before = Variant{Mutant: unchanged, key: rand.Text()}
		w.After = Variant{Mutant: unchanged, key: rand.Text()}
		copies = append(copies, &w.Before, &w.After)
	}
	// The keys are random, so a copy's place does not give it away.
	slices.SortFunc(copies, func(a, b *Variant) int { return strings.Compare(a.key, b.key) })
	w.Text = lead
	for _, v := range copies {
		v.line = strings.Count(w.Text, "\n") + 1
		w.Text += fmt.Sprintf(format, v.key, text[body.Start:v.start]+v.replacement+text[v.end:body.End])
		v.endLine = strings.Count(w.Text, "\n")
	}
	w.Text += tail
	return w
}

// Without returns the mutants but for those on any of the lines, where a compiler has refused them.
func (w Woven) Without(lines []int) []Mutant {
	var kept []Mutant
	for _, v := range w.Variants {
		if !slices.ContainsFunc(lines, func(line int) bool { return v.line < line && line <= v.endLine }) {
			kept = append(kept, v.Mutant)
		}
	}
	return kept
}
