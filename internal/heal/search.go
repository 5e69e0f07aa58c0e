package heal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/comprehend/words"
	"fixloop/internal/event"
	"fixloop/internal/heal/flow"
)

// trialsPerStep bounds the runs that one test can cost, since candidates multiply from step to step.
const trialsPerStep = 3

// search looks for the repair of one failure.
type search struct {
	*session
	origin *failure
	// run returns once a run has been made for the search. Other searches share that run.
	run    func(need) (*observation, error)
	trials int

	// scouted says that the test has run again without edits, and isFlaky that its step did not fail then.
	scouted, isFlaky bool
	// ahead holds the steps that were stale then and have no mend yet. reachedEnd says that the test passed beyond them.
	ahead      []*failure
	reachedEnd bool
	// partial is the longest repair that ends at a stale step which is refused.
	partial *repair
}

// find returns a repair, or an error that says why each candidate was ruled out.
func (s *search) find(ctx context.Context) (*repair, error) {
	found, err := s.extend(ctx, s.origin, nil)
	if found == nil && !isFatal(err) && s.partial != nil {
		return s.partial, nil
	}
	return found, err
}

// extend mends the step that f failed at, after the mends so far, and goes on while the test gets
// further and fails at another stale step.
func (s *search) extend(ctx context.Context, f *failure, soFar []mend) (*repair, error) {
	sc, err := s.staleStep(ctx, f)
	if err != nil {
		return nil, err
	}
	locators := map[string]bool{f.locator: true}
	for _, m := range soFar {
		locators[m.failure.locator] = true
	}
	if len(locators) > s.Limit {
		return nil, fmt.Errorf("that is more than %s in one test (--limit)", words.Count(s.Limit, "stale locator"))
	}
	var reasons error
	tried := map[editKey]bool{}
	for p, err := range s.proposals(ctx, f, sc) {
		var found *repair
		if err == nil {
			found, err = s.tryProposal(ctx, f, sc, p, soFar, tried)
		} else if p.who != "" {
			err = fmt.Errorf("%s %w", p.who, err)
		}
		switch {
		case found != nil || isFatal(err):
			return found, err
		case reasons == nil:
			reasons = err
		case err != nil && !strings.Contains(reasons.Error(), err.Error()):
			reasons = fmt.Errorf("%w; %w", reasons, err)
		}
	}
	return nil, reasons
}

// tryProposal returns neither a repair nor an error if all its edits were tried before.
func (s *search) tryProposal(ctx context.Context, f *failure, sc *staleStep, p proposal,
	soFar []mend, tried map[editKey]bool) (*repair, error) {
	_, ways, err := sc.writable(p.Mend)
	for _, earlier := range s.editsWith(soFar) {
		hasReplaced := errors.Is(err, flow.ErrNoOrigin) && sc.site.Feeds(earlier)
		if hasReplaced || slices.ContainsFunc(slices.Concat(ways...), earlier.Collides) {
			return nil, fmt.Errorf("the locator at %s cannot be mended for all its uses: another one needs %s",
				earlier.Where(), earlier.Text)
		}
	}
	for _, edits := range ways {
		if tried[keyOfEdit(edits[0])] {
			continue
		}
		tried[keyOfEdit(edits[0])] = true
		var found *repair
		m := mend{edits: edits, failure: f, by: p.by, why: strings.TrimSpace(p.who + " " + p.Why)}
		found, err = s.try(ctx, append(slices.Clip(soFar), m))
		if err == nil || isFatal(err) {
			return found, err
		}
		err = fmt.Errorf("with %s, %w", m, err)
	}
	return nil, err
}

// editsWith returns the edits of some mends, after those that are proved already.
func (s *search) editsWith(mends []mend) []flow.Edit {
	return editsOf(append(slices.Clip(s.proved), &repair{mends: mends})...)
}

// try finds out how the test does with some mends. It adds those of the steps that are known to lie ahead, so that
// one run proves them all.
func (s *search) try(ctx context.Context, mends []mend) (*repair, error) {
	if err := s.checkEdits(mends); err != nil {
		return nil, err
	}
	if err := s.scout(ctx); err != nil {
		return nil, err
	}
	var refusal error
	expected := s.nextAhead(ctx, mends)
	if expected != nil {
		trials := s.trials
		var found *repair
		if found, refusal = s.extend(ctx, expected, mends); found != nil || isFatal(refusal) || s.trials > trials {
			return found, s.goesOn(expected, refusal)
		}
		s.ahead, s.reachedEnd = nil, false
	}
	o, passing, next, err := s.prove(mends)
	if err != nil {
		return nil, err
	} else if len(passing) > 0 {
		return &repair{failure: s.origin, mends: mends, passing: passing, trial: o}, nil
	}
	trials := s.trials
	if !next.isAt(expected) {
		var found *repair
		if found, refusal = s.extend(ctx, next, mends); found != nil || isFatal(refusal) {
			return found, refusal
		}
	}
	if s.trials == trials {
		s.notePartial(ctx, &repair{failure: s.origin, mends: mends, trial: o, stop: next, refusal: refusal})
	}
	return nil, s.goesOn(next, refusal)
}

func (s *search) goesOn(next *failure, refusal error) error {
	if refusal == nil || isFatal(refusal) {
		return refusal
	}
	return fmt.Errorf("the test goes on to fail at %s: %w", s.describe(next), refusal)
}

// prove runs the test with the mends' edits. It returns the tests that then pass, or else the later failure.
func (s *search) prove(mends []mend) (o *observation, passing []event.Identity, next *failure, err error) {
	last := mends[len(mends)-1]
	s.trials++
	o, err = s.run(need{failure: last.failure, edits: s.editsWith(mends), likely: s.reachedEnd && s.trials == 1})
	if err != nil {
		return nil, nil, nil, err
	}
	if err := o.untrusted(); err != nil {
		return nil, nil, nil, fmt.Errorf("the run gives no verdict: %w", err)
	}
	for _, e := range editsOf(&repair{mends: mends}) {
		if !o.ranEdited[e.File.Path] {
			return nil, nil, nil, fmt.Errorf("the edited copy of %s did not run, so nothing is proved", e.File.Path)
		}
	}
	passing, next = s.judge(o, last.failure)
	switch {
	case len(passing) > 0:
	case next == nil:
		err = errors.New("the test does not run and pass at its first attempt")
	case slices.ContainsFunc(mends, func(m mend) bool { return next.isAt(m.failure) }):
		err = errors.New("the step fails as before")
	}
	return o, passing, next, err
}

// notePartial keeps a repair whose test stops at a later step, if that step is stale too. Any other failure may be
// the effect of a wrong mend. So may this one, if an edit reaches it or the last mend rests on no evidence of the page.
func (s *search) notePartial(ctx context.Context, r *repair) {
	sc, err := s.staleStep(ctx, r.stop)
	last := r.mends[len(r.mends)-1]
	if err != nil || !sc.misses() || last.by != byLocator || slices.ContainsFunc(editsOf(r), sc.site.Feeds) {
		return
	}
	// A wrong element leads to another page, on which the next step finds nothing either.
	if was, found := s.recall(last.failure); found && sc.lookup.Was != nil && !sc.page.Follows(&was.Record, sc.lookup.Was) {
		return
	}
	if s.partial == nil || len(r.mends) > len(s.partial.mends) {
		s.partial = r
	}
}

// checkEdits returns the reason why the last mend is not worth a run, if there is one.
func (s *search) checkEdits(mends []mend) error {
	if s.trials >= trialsPerStep*s.Limit {
		return fmt.Errorf("the test has had its %d trials", s.trials)
	}
	last, hide := mends[len(mends)-1], s.reports.Text
	if last.by == byLocator {
		hide = s.reports.Redactor.Source // its page had no secret, so a plain word is a name, as "test" in data-test
	}
	for _, e := range last.edits {
		if harm := s.harmful[keyOfEdit(e)]; harm != nil {
			return harm
		}
		if hide(e.Text) != e.Text && hide(e.Before()) == e.Before() {
			return errors.New("a secret would be written into the source")
		}
		if err := s.suite.fresh(e.File.Path); err != nil {
			return err
		}
	}
	_, err := changesOf(s.editsWith(mends))
	return err
}

// judge returns the tests whose passing shows that a failure is gone or, if there are none, the failure that took its place.
func (s *session) judge(o *observation, f *failure) (passing []event.Identity, next *failure) {
	inFile := func(test event.Test) bool { return s.reports.Path(test.File) == s.reports.Path(f.Test.File) }
	next = o.find(f.key)
	if next != nil {
		return nil, next
	}
	for identity, test := range o.tests {
		if test.status == event.Passed && !test.flaky && (identity == f.key.Identity || !f.isTest() && inFile(test.Test)) {
			passing = append(passing, identity)
		}
	}
	for _, other := range o.failures {
		if len(passing) == 0 && inFile(other.Test) && (!f.isTest() || !other.isTest()) {
			return nil, other
		}
	}
	return passing, nil
}
