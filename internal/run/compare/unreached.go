package compare

import (
	"context"
	"slices"

	"fixloop/internal/event"
	"fixloop/internal/loop/verify"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
)

// reachRest adds to the real run the tests that a failure kept it from reaching. That failure may be
// an old one, and behind it the change may have broken anything. It reports whether any may still be unreached.
func (b *Bench) reachRest(ctx context.Context, now *Results) (unreached bool) {
	present := newVariant("what comes after the first failure", nil)
	if now.hasFailure() && scriptsOf(b.Plan) != nil {
		if now.cut = b.set(ctx, present) != nil; !now.cut {
			b.goOn(ctx, b.copy.Plan(b.Plan), now)
		}
	}
	for round := 0; now.stopped && round < mostRounds && b.set(ctx, present) == nil; round++ {
		p := b.copy.Plan(b.Plan)
		p.Commands = b.onward(now)
		seen := NewResults()
		if len(p.Commands) == 0 || b.execute(ctx, p, seen) != nil {
			break
		}
		before := len(now.cases)
		now.addLate(seen, false, now.fromLike)
		now.stopped = seen.stopped && (len(now.cases) > before || seen.died)
		now.complete = !now.stopped && !now.cut && !slices.ContainsFunc(now.cases, func(c Case) bool { return c.Outside })
	}
	return now.stopped && len(b.Plan.JUnit) == 0 || now.cut
}

// addLate adds what only a trial has reached. Each case gets an invocation of the real project.
// A known case is taken only from a later step of the script, and then the worse outcome counts.
func (r *Results) addLate(seen *Results, isLaterStep bool, original func(*event.Invocation) *event.Invocation) {
	for _, c := range seen.cases {
		earlier, outcome := r.outcomes[c.key()], seen.outcomes[c.key()]
		if !r.has(c) || isLaterStep && (outcome.Status > earlier.Status || c.Outside) {
			if c.Outside {
				outcome.Problems = slices.Concat(earlier.Problems, outcome.Problems)
			}
			r.late[c.key()] = true
			c.From = original(c.From)
			r.set(c, outcome)
		}
	}
	r.settleCommands()
	for k, isGroup := range seen.groups {
		r.groups[k] = r.groups[k] || isGroup
	}
}

// originals returns a function that gives the project's counterpart of an invocation in the copy, and always the same.
func (b *Bench) originals() func(*event.Invocation) *event.Invocation {
	made := map[*event.Invocation]*event.Invocation{nil: nil}
	return func(inside *event.Invocation) *event.Invocation {
		if _, isMade := made[inside]; !isMade {
			made[inside] = new(b.copy.Original(*inside))
		}
		return made[inside]
	}
}

// onward returns commands that go on past the failures, and nothing if a runner that failed cannot.
func (b *Bench) onward(now *Results) (commands []runner.Command) {
	var order []*event.Invocation
	failed := map[*event.Invocation][]event.Test{}
	for _, c := range now.cases {
		if now.outcomes[c.key()].Status != verify.Failed || c.From == nil || c.Outside {
			continue
		}
		if failed[c.From] == nil {
			order = append(order, c.From)
		}
		failed[c.From] = append(failed[c.From], c.Test)
	}
	for _, from := range order {
		r, _ := known.Named(from.Runner)
		if r.KeepGoing == nil || from.Opaque {
			return nil
		}
		args := r.KeepGoing(*from, failed[from])
		if args == nil {
			return nil
		}
		commands = append(commands, b.copy.Command(runner.Command{Args: args, Dir: from.Dir, Env: from.Env}))
	}
	return commands
}

// fromLike returns the run's own invocation of the same runner.
func (r *Results) fromLike(other *event.Invocation) *event.Invocation {
	for _, c := range r.cases {
		if c.From != nil && other != nil && c.From.Runner == other.Runner && r.outcomes[c.key()].Status == verify.Failed {
			return c.From
		}
	}
	return nil
}
