package compare

import (
	"cmp"
	"context"

	"fixloop/internal/event"
	"fixloop/internal/loop/verify"
	"fixloop/internal/report"
)

// A trial runs only the units concerned, but a test may depend on what others have left behind. Where a narrowed trial
// ends otherwise than the whole command on the same files, the judgement is made again from whole commands.

// untilSure makes a judgement, and repeats it if narrowing has misled it.
func (b *Bench) untilSure(judge func()) {
	if judge(); b.isMisled && !b.isWide {
		b.isWide = true
		judge()
	}
}

// checkNarrowing takes the outcome of a narrowed trial, and the one that those files are known to give.
func (b *Bench) checkNarrowing(ctx context.Context, v *variant, c Case, narrowed, known verify.Outcome) {
	if b.isMisled || !known.Ran() || narrowed.Status == verify.Untold || endAlike(narrowed, known) {
		return
	}
	// The cause may be the copy instead, or chance.
	whole := b.askWhole(ctx, v).told(c)
	b.isMisled = whole.Ran() && !endAlike(narrowed, whole) && !endAlike(b.repeat(ctx, v, []Case{c}).told(c), whole)
}

// checkOldForms narrows the base to the old tests that may lack something on the new code, to see that they can run so.
func (c *comparison) checkOldForms(ctx context.Context, some subjects) {
	some = some.that(func(s *subject) bool {
		mayLack := s.found(report.Weakening) || s.found(report.Respecified) && throws(s.OldTests) || s.OldTests.Status == verify.Skipped
		isNarrowed := !c.isMisled && c.oldTests.variant != c.present && !s.old.Outside
		return mayLack && isNarrowed && s.Base.Ran() && !endAlike(s.OldTests, s.Base)
	})
	narrowed := newBase(c.base.files)
	c.ask(ctx, narrowed, c.base.cases(some))
	for _, s := range some {
		c.checkNarrowing(ctx, c.base.variant, s.old, narrowed.of(s.old), s.Base)
	}
}

func throws(o verify.Outcome) bool {
	return o.Status == verify.Failed && o.First().Kind != event.Assertion
}

// endAlike leaves messages aside, which may differ in each run.
func endAlike(a, b verify.Outcome) bool {
	x, y := a.First(), b.First()
	return a.Status == b.Status && (a.Status != verify.Failed ||
		cmp.Or(x.Kind, event.Exception) == cmp.Or(y.Kind, event.Exception) && (x.Type == y.Type || x.Type == "" || y.Type == ""))
}
