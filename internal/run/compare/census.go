package compare

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"fixloop/internal/event"
	"fixloop/internal/loop/verify"
	"fixloop/internal/run/trial"
)

// censusLife bounds how long a base's results are reused, since what is installed may change.
const censusLife = 24 * time.Hour

// census lists the tests of a base, and how they ended.
type census struct {
	Tests  []counted
	Groups []Case
}

type counted struct {
	Case
	Status verify.Status
	Kind   event.Kind
	Type   string
}

// census runs a base whole, or recalls having done so. It only chooses the tests to look at.
func (b *Bench) census(ctx context.Context, v *variant, base trial.Tree, now *Results) *Results {
	name := fmt.Sprintf("census %s %s %s %q %t", base.Top, base.Commit, b.Plan.Whole.Shell(""), b.Plan.JUnit, b.endsAtCall)
	var earlier census
	old := NewResults()
	if json.Unmarshal(trial.Recall(name, censusLife), &earlier) == nil {
		for _, test := range earlier.Tests {
			old.set(test.Case, verify.Outcome{Status: test.Status, Problems: []event.Problem{{Kind: test.Kind, Type: test.Type}}})
		}
		for _, group := range earlier.Groups {
			old.groups[group.key()] = true
		}
		old.complete, v.recalled = true, old.outcomes
	} else if old = b.askWhole(ctx, v); old.isWhole() && len(old.executed) > 0 {
		data, _ := json.Marshal(censusOf(old)) // strings and numbers always marshal
		if b.Reporter.Name(string(data)) == string(data) {
			trial.Remember(name, data)
		}
	}
	old.inherit(now)
	return old
}

func censusOf(r *Results) (c census) {
	for _, test := range r.cases {
		outcome := r.outcomes[test.key()]
		c.Tests = append(c.Tests, counted{test, outcome.Status, outcome.First().Kind, outcome.First().Type})
	}
	for k, isGroup := range r.groups {
		if isGroup {
			group := Case{}
			group.Suite, group.Name, group.Occurrence = k.Suite, k.Name, k.Occurrence
			c.Groups = append(c.Groups, group)
		}
	}
	return c
}

// inherit gives each case the invocation that runs its unit now, or the only one that there is.
func (r *Results) inherit(now *Results) {
	present := map[string]Case{}
	for _, c := range now.cases {
		present[c.unitName()] = c
	}
	for i, c := range r.cases {
		r.cases[i].From = present[c.unitName()].From
		if len(now.from) == 1 && r.cases[i].From == nil {
			for _, only := range now.from {
				r.cases[i].From = only
			}
		}
	}
}
