package compare

import (
	"context"
	"slices"

	"fixloop/internal/event"
	"fixloop/internal/loop/history"
	"fixloop/internal/loop/verify"
	"fixloop/internal/report"
	"fixloop/internal/run/trial"
)

// subject is a test that a change may concern.
type subject struct {
	// old and present differ only for a test that has moved.
	old, present Case
	// was and is are its declarations, if they are in files that differ.
	was, is place
	verify.Evidence
	// grafted holds the variants whose outcome was taken from another made for it.
	grafted []*variant
	// hasEditedExample says that it is in the documentation of a file of code, and that both have changed.
	hasEditedExample bool
	// verdict is where Honest wants its verdict on this subject.
	verdict *history.Verdict
}

func (s *subject) finding() report.Finding {
	finding, _ := verify.Judge(s.Evidence)
	return finding
}

func (s *subject) found(findings ...report.Finding) bool {
	return slices.Contains(findings, s.finding())
}

type subjects []*subject

func (all subjects) that(hold func(*subject) bool) subjects {
	return slices.DeleteFunc(slices.Clone(all), func(s *subject) bool { return !hold(s) })
}

func (all subjects) found(findings ...report.Finding) subjects {
	return all.that(func(s *subject) bool { return s.found(findings...) })
}

// column is one of the runs of the table: a variant, and where its outcome goes.
type column struct {
	*variant
	hasOldTests bool
	outcome     func(*subject) *verify.Outcome
}

func (c column) caseOf(s *subject) Case {
	if c.hasOldTests {
		return s.old
	}
	return s.present
}

func (c column) cases(some subjects) (cases []Case) {
	for _, s := range some {
		cases = append(cases, c.caseOf(s))
	}
	return cases
}

// places returns where a subject is declared in the column's tests, and in the other version's.
func (c column) places() (own, other func(*subject) place) {
	was, is := func(s *subject) place { return s.was }, func(s *subject) place { return s.is }
	if c.hasOldTests {
		return was, is
	}
	return is, was
}

func (c column) on(v *variant) column {
	c.variant = v
	return c
}

// comparison is two versions of a project, and their mixes.
type comparison struct {
	*Bench
	*edits
	base, oldTests, newTests column
	// present is the real run, and control the same files in the copy.
	present, control *variant
	// code lists the files in which the code differs.
	code []string
	// commit is the base.
	commit string
}

func (b *Bench) comparing(l layout, base *variant, after trial.Variant, now *Results) *comparison {
	before := base.files
	c := &comparison{Bench: b, edits: l.edits(before, after), code: differing(after, l.mix(before, after))}
	c.present = &variant{whole: now, files: after, settled: map[key]verify.Outcome{}}
	c.control = newVariant("the present tests, once more", after)
	oldTests := newVariant("the old tests on the new code", l.mix(after, before))
	newTests := newVariant("the new tests on the old code", l.mix(before, after))
	if len(c.names) == 0 {
		oldTests, newTests = c.present, base
	} else if len(c.code) == 0 {
		oldTests, newTests = base, c.present
	}
	c.base = column{base, true, func(s *subject) *verify.Outcome { return &s.Base }}
	c.oldTests = column{oldTests, true, func(s *subject) *verify.Outcome { return &s.OldTests }}
	c.newTests = column{newTests, false, func(s *subject) *verify.Outcome { return &s.NewTests }}
	return c
}

// fill runs a column for some subjects.
func (c *comparison) fill(ctx context.Context, in column, some subjects) {
	if in.variant != c.present {
		c.ask(ctx, in.variant, in.cases(some))
	}
	for _, s := range some {
		if *in.outcome(s) = in.of(in.caseOf(s)); in.variant == c.present {
			*in.outcome(s) = s.Now
		}
	}
}

// describe reads from the source whether a subject was edited, and whether one that no longer runs is still there.
func (c *comparison) describe(s *subject, now *Results) {
	if s.old.Outside {
		s.Edited = true
		return
	}
	s.was = c.find(c.before, s.old, false)
	s.is = c.find(c.after, s.present, s.Now.Status != verify.Absent)
	s.Edited = !s.was.Same(s.is.Declared)
	own := c.name(s.old.File)
	switch {
	case s.Now.Status == verify.Excluded:
		s.Hidden = true
	case s.Now.Status != verify.Absent:
	case s.was.Declared == nil:
		s.Hidden = !slices.Contains(c.names, own) && !now.hasSibling(s.old)
	case s.is.Declared != nil:
		s.StillDeclared, s.Hidden = true, !now.hasSibling(s.old)
	default:
		s.Hidden = c.after[s.was.name] == nil && c.isRenamed(s.was.name)
	}
}

// isRenamed reports whether a deleted file lives on under another name.
func (c *comparison) isRenamed(name string) bool {
	for other, file := range c.after {
		if c.before[other] == nil && file.Equal(c.before[name]) {
			return true
		}
	}
	return false
}

// hasSibling reports whether another row of the same table, or another case of the same parameters, has run.
func (r *Results) hasSibling(c Case) bool {
	if r.families == nil {
		r.families = map[event.Identity]bool{}
		for _, other := range r.cases {
			if r.outcomes[other.key()].Ran() {
				r.families[other.family()] = true
			}
		}
	}
	return r.families[c.family()]
}
