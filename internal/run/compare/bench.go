// Package compare runs tests on mixes of two versions of a project, to tell what a change did to each.
package compare

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"fixloop/internal/base/clip"
	"fixloop/internal/event"
	"fixloop/internal/loop/verify"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/plan"
	"fixloop/internal/run/reporter"
	"fixloop/internal/run/trial"
	"fixloop/internal/runner"
)

const (
	// mostRounds bounds the runs for the tests that other failures kept from running.
	mostRounds = 4
	// Old code may never end. A trial may take this many times as long as the real run,
	// plus buildAllowance for a cold build, or afterStart once a test has ended.
	slowdown                   = 10
	buildAllowance, afterStart = 5 * time.Minute, 30 * time.Second
	reasonSize                 = 240
)

// Bench runs the trials that follow one real run.
type Bench struct {
	Plan     plan.Plan
	Reporter *reporter.Reporter
	// Started is when the real run did.
	Started time.Time
	// OnTrial and TargetIn are as in run.Request, and may be nil.
	OnTrial  func(what string)
	TargetIn func(workdir string) (plan.Target, error)

	packages packages
	hasTried bool
	patience time.Duration
	copy     *trial.Copy
	borrowed *trial.Copy
	current  *variant
	// prepared holds the scripts that have run whole since the variant was set, so that their builds are in place.
	prepared []runner.Command
	// changed lists the files of the change that is being verified. Only then do trials go on after a script's failure.
	changed []string
	// proven holds the cases that have passed in some trial, which shows that a copy can run them.
	proven map[key]bool
	// onlyCall is the call of a runner, if the real run's script made just one.
	onlyCall *event.Invocation
	// endsAtCall says that its failure kept a step from running that no trial may start.
	endsAtCall bool
	// isMisled says that a narrowed trial was wrong, and isWide that whole commands now come first.
	isMisled, isWide bool
}

// Borrow lends the bench a copy that is open already, or nil.
func (b *Bench) Borrow(open *trial.Copy) { b.copy, b.borrowed = open, open }

// Close gives back the copy, if the bench opened one.
func (b *Bench) Close() {
	if b.copy != b.borrowed {
		b.copy.Close()
	}
}

func (b *Bench) set(ctx context.Context, v *variant) (err error) {
	if b.OnTrial != nil {
		b.OnTrial(v.name)
	}
	if !b.hasTried {
		b.hasTried = true
		b.patience = slowdown * time.Since(b.Started)
		b.proven = map[key]bool{}
	}
	if b.copy == nil {
		if b.copy, err = trial.Open(ctx, b.Plan.Root, trial.Options{}); err != nil {
			return err
		}
	}
	if b.current == v {
		return nil
	}
	b.current, b.prepared = nil, nil
	if err = b.copy.Set(ctx, v.files); err == nil {
		b.current = v
	}
	return err
}

// ask settles some cases in a variant. It runs their whole units, since a test may need those before it.
func (b *Bench) ask(ctx context.Context, v *variant, cases []Case) {
	b.settle(ctx, v, cases, func(c Case) bool {
		return slices.ContainsFunc(v.runs, func(run *Results) bool { return run.heard[c.unitName()] })
	})
	for _, c := range cases {
		b.checkNarrowing(ctx, v, c, v.of(c), v.recalled[c.key()])
	}
}

// settle runs some cases until each has an outcome, or no round brings more.
func (b *Bench) settle(ctx context.Context, v *variant, cases []Case, byName func(Case) bool) {
	pending := slices.DeleteFunc(slices.Clone(cases), func(c Case) bool {
		_, isKnown := v.lookup(c)
		return isKnown
	})
	for round := 1; len(pending) > 0; round++ {
		selection := byName
		if b.isWide && round == 1 { // what the whole command does not reach can only be run apart
			selection = nil
		}
		seen := b.try(ctx, v, pending, selection)
		v.runs = append(v.runs, seen)
		if seen.obstacle != "" && len(b.prepared) == 0 && seen.refused {
			seen = b.askWhole(ctx, v) // a runner may refuse a file's name that it would find by itself
		}
		var rest []Case
		for _, c := range pending {
			if outcome, settled := seen.of(c); settled {
				v.settled[c.key()] = outcome
			} else {
				rest = append(rest, c)
			}
		}
		if len(rest) == len(pending) && round > 1 || round == mostRounds {
			for _, c := range rest {
				v.settled[c.key()] = seen.unsettled()
			}
			return
		}
		pending = rest
	}
}

// repeat runs some cases once more, by their names if it may, and keeps nothing of it.
func (b *Bench) repeat(ctx context.Context, v *variant, cases []Case) *Results {
	if len(cases) == 0 {
		return NewResults()
	}
	fresh := b.Plan.Fresh
	b.Plan.Fresh = true
	defer func() { b.Plan.Fresh = fresh }()
	if b.isWide {
		return b.try(ctx, v, cases, nil)
	}
	return b.try(ctx, v, cases, func(Case) bool { return true })
}

// askWhole runs the whole command on a variant.
func (b *Bench) askWhole(ctx context.Context, v *variant) *Results {
	if v.whole == nil {
		v.whole = b.try(ctx, v, []Case{{}}, nil)
		v.runs = append(v.runs, v.whole)
	}
	return v.whole
}

func (b *Bench) try(ctx context.Context, v *variant, cases []Case, byName func(Case) bool) *Results {
	seen := NewResults()
	var p plan.Plan
	err := b.set(ctx, v)
	if err == nil {
		p, err = b.planFor(ctx, cases, byName, seen)
	}
	if err == nil {
		err = b.execute(ctx, p, seen)
		v.opened = cmp.Or(v.opened, b.copy.Opened())
	}
	if err == nil && seen.hasFailure() && len(b.changed) > 0 {
		b.goOn(ctx, p, seen)
		v.opened = cmp.Or(v.opened, b.copy.Opened())
		seen.complete = seen.complete && len(seen.skipped) == 0 // another run may have heard tests in those
	}
	if err != nil {
		seen.obstacle = clip.Ends(b.Reporter.Text(err.Error()), reasonSize)
	}
	return seen
}

var errTooSlow = errors.New("the trial did not end in time")

func (b *Bench) execute(ctx context.Context, p plan.Plan, seen *Results) error {
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	clock := time.AfterFunc(buildAllowance+b.patience, func() { stop(errTooSlow) })
	defer clock.Stop()
	done := b.copy.Run(limited, p, seen.Listening(collect.Observer{
		Secret: b.Reporter.Hide,
		Test:   func(*event.Event) { clock.Reset(afterStart + b.patience) },
	}))
	if errors.Is(context.Cause(limited), errTooSlow) && len(done.Running) > 0 {
		for _, test := range done.Running {
			hang := event.Problem{Kind: event.Timeout, Message: "it does not end"}
			seen.add(&event.Event{Test: test, Status: event.Failed, Problems: []event.Problem{hang}})
		}
		done.Errors = nil
		done.Summary.NotRun++
	}
	b.Reporter.LearnSecrets(done.Failures)
	seen.Finish(done)
	seen.stopped = seen.stopped || limited.Err() != nil
	if len(done.Errors) > 0 {
		clear(seen.outcomes)
		seen.refused = len(seen.executed) == 0 && limited.Err() == nil
		return errors.New(done.Errors[0])
	}
	for k, outcome := range seen.outcomes {
		if outcome.Status == verify.Passed {
			b.proven[k] = true
		}
	}
	return nil
}
