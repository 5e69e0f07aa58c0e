package compare

import (
	"slices"

	"fixloop/internal/loop/verify"
	"fixloop/internal/run/trial"
)

// variant is a version of the project, and what its runs have shown.
type variant struct {
	name    string
	files   trial.Variant
	settled map[key]verify.Outcome
	// runs holds the results of each, the latest last.
	runs []*Results
	// whole is the run of the whole command, if there was one.
	whole *Results
	// recalled holds what the whole command gave in an earlier call.
	recalled map[key]verify.Outcome
	// opened is a real file that was read during one of them, though the variant has its own.
	opened string
}

func newBase(files trial.Variant) *variant { return newVariant("the old tests on the old code", files) }

func newVariant(name string, files trial.Variant) *variant {
	return &variant{name: name, files: files, settled: map[key]verify.Outcome{}}
}

// forgetNarrowed keeps only the run of the whole command.
func (v *variant) forgetNarrowed() {
	clear(v.settled)
	v.runs = slices.DeleteFunc(v.runs, func(run *Results) bool { return run != v.whole })
}

// of returns what is known of a case in a variant. A case that no run has had is absent.
func (v *variant) of(c Case) verify.Outcome {
	outcome, _ := v.lookup(c)
	return outcome
}

func (v *variant) lookup(c Case) (verify.Outcome, bool) {
	if outcome, isKnown := v.settled[c.key()]; isKnown {
		return outcome, true
	}
	for _, run := range v.runs {
		if run.has(c) {
			return run.of(c)
		}
	}
	if v.whole != nil {
		return v.whole.of(c)
	}
	return verify.Outcome{}, false
}

// passesSomeOf reports whether a trial has seen a test of a unit pass.
func (v *variant) passesSomeOf(unit string) bool {
	return slices.ContainsFunc(v.runs, func(run *Results) bool {
		passed := func(c Case) bool { return c.unitName() == unit && run.passes(c) }
		return slices.ContainsFunc(run.cases, passed)
	})
}
