package heal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"strings"
	"time"

	"fixloop/internal/base/clip"
	"fixloop/internal/heal/flow"
	"fixloop/internal/heal/locator"
)

// proposal is a new locator for a step.
type proposal struct {
	locator.Mend
	// by is who proposed it, as Heal.By has it, and who is the same in words.
	by, who string
}

// byLocator is Heal.By for the built-in healer.
const byLocator = "locator"

// staleStep is an action that finds no element, and the page on which it failed.
type staleStep struct {
	// ran is the step that failed: the action, or a wait that leads up to it.
	step, ran locator.Step
	site      flow.Site
	// missing says that the runner's own message is of an element that it did not find.
	missing bool
	// waited is how long the element took to appear in the run that lookup has a record of.
	waited time.Duration

	lookup locator.Lookup
	html   []byte
	page   *locator.Page
	// pageErr is why the step cannot be tried on the page, which leaves only the recipes.
	pageErr error
}

// staleStep returns an error, and no step, for a failure that no locator may be proposed for.
func (s *session) staleStep(ctx context.Context, f *failure) (*staleStep, error) {
	switch {
	case f.From.Runner != codeceptjs && f.From.Runner != playwright:
		return nil, errors.New("only the steps of CodeceptJS and Playwright Test are healed")
	case f.step == "" || len(f.stack) == 0:
		return nil, errors.New("it did not fail at an action that looks for an element")
	}
	ran, err := locator.ParseStep(f.step)
	if err != nil {
		return nil, fmt.Errorf("the step %s cannot be read", f.step)
	}
	program, err := s.suite.load(ctx)
	if err == nil {
		err = s.suite.fresh(f.stack[0].File)
	}
	if err != nil {
		return nil, err
	}
	sc := &staleStep{ran: ran, missing: strings.Contains(f.Problems[0].Message, "not found")}
	sc.site, err = program.Site(ran.Method(), f.stack)
	if err != nil && !ran.IsAction() {
		err = fmt.Errorf("%s is no action, nor a wait just before one: heal never changes a check", ran.Method())
	}
	if err == nil {
		sc.step, err = ran.As(sc.site.Method())
	}
	if err != nil {
		return nil, err
	}
	sc.pageErr = sc.readPage(f.page, s.reports.Redactor.Markup)
	if was, found := s.recall(f); found {
		sc.lookup.Was, sc.waited = &was.Record, was.Waited
	}
	return sc, nil
}

func (sc *staleStep) readPage(path string, hide func(string) string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return errors.New("the page was not saved at the failure")
	}
	sc.html = []byte(hide(string(content)))
	sc.page, err = locator.ReadPage(bytes.NewReader(sc.html))
	if err != nil {
		return err
	}
	sc.lookup, err = sc.step.Lookup()
	return err
}

// misses reports whether the page shows that the locator finds nothing, or too much.
func (sc *staleStep) misses() bool { return sc.pageErr == nil && sc.page.Misses(sc.lookup) }

// mend asks the built-in healer.
func (sc *staleStep) mend() (locator.Mend, error) {
	mend, err := sc.page.Mend(sc.lookup)
	if err != nil && sc.lookup.Was == nil && sc.misses() {
		err = fmt.Errorf("%w (this step has no record: a green `fixloop test` on the old page would allow more)", err)
	}
	return mend, err
}

// writable returns the first form of a mend that the source can take, and the ways to write it.
func (sc *staleStep) writable(mend locator.Mend) (locator.Mend, [][]flow.Edit, error) {
	var first error
	for form := &mend; form != nil; form = form.Otherwise {
		ways, err := sc.site.Edits(*form)
		if err == nil && !sc.suitsWait(*form) {
			err = fmt.Errorf("%s would not find the element by %s", sc.ran.Method(), form.NewCode)
		}
		if err == nil {
			return *form, ways, nil
		}
		first = cmp.Or(first, err)
	}
	return mend, nil, first
}

// suitsWait is false where the action takes a locator that its wait does not, as CodeceptJS's take a caption.
func (sc *staleStep) suitsWait(mend locator.Mend) bool {
	wait, isClear := sc.ran.With(mend)
	if sc.ran.IsAction() || !isClear || sc.pageErr != nil {
		return true
	}
	lookup, err := wait.Lookup()
	return err != nil || !sc.page.Misses(lookup)
}

// proposals yields, in the order of trust, a proposal or the reason why a source has none. The
// agent is asked only if the loop gets that far.
func (s *session) proposals(ctx context.Context, f *failure, sc *staleStep) iter.Seq2[proposal, error] {
	return func(yield func(proposal, error) bool) {
		for _, o := range f.offers {
			p := proposal{by: "recipe", who: "the recipe " + o.Recipe}
			var err error
			p.Mend, err = sc.fromRecipe(o)
			if !yield(p, err) {
				return
			}
		}
		if sc.pageErr != nil {
			yield(proposal{}, sc.pageErr)
			return
		}
		mend, err := sc.mend()
		if !yield(proposal{Mend: mend, by: byLocator}, err) || s.Agent == nil {
			return
		}
		snippet, err := s.ask(ctx, f, sc)
		if err == nil {
			mend, err = sc.adopt(snippet, false)
		}
		yield(proposal{mend, "agent", "the agent"}, err)
	}
}

func (sc *staleStep) fromRecipe(o offer) (locator.Mend, error) {
	switch {
	case o.Error != "":
		return locator.Mend{}, fmt.Errorf("failed: %s", o.Error)
	case o.Gave == "function":
		return locator.Mend{}, errors.New("gave a function, which has no source to write")
	case o.Code == "":
		return locator.Mend{}, errors.New("gave no code, which would drop the step")
	}
	return sc.adopt(o.Code, true)
}

// adopt takes a snippet's locator if the page shows that it is fit for the step. Where the page cannot
// tell, a trusted snippet is taken on the runner's word that the old element is missing.
func (sc *staleStep) adopt(snippet string, trusted bool) (locator.Mend, error) {
	mend, step, err := sc.step.Adopt(snippet)
	if err == nil {
		if err = sc.vet(step, trusted); trusted && sc.missing && errors.Is(err, locator.ErrUnknown) {
			err = nil
		}
	}
	mend.Why = "offered " + clip.Ends(sc.withoutData(snippet), 200)
	if err != nil {
		return mend, fmt.Errorf("%s, but %w", mend.Why, err)
	}
	return mend, nil
}

// withoutData keeps out of the account what a recipe copied from the step's data, which may be a password.
func (sc *staleStep) withoutData(snippet string) string {
	if sc.step.WithoutData() == sc.step.String() {
		return snippet
	}
	if offered, err := locator.ParseStep(snippet); err == nil && offered.Method() == sc.step.Method() {
		return offered.WithoutData()
	}
	return "other code"
}

func (sc *staleStep) vet(proposed locator.Step, trusted bool) error {
	lookup, err := proposed.Lookup()
	if err := cmp.Or(sc.pageErr, err); err != nil {
		return fmt.Errorf("%w: %w", locator.ErrUnknown, err)
	}
	if err = sc.page.Vet(sc.lookup, lookup); err == nil && !trusted && !sc.page.FindsControl(lookup) {
		err = errors.New("that element is no control, so the step might do nothing")
	}
	return err
}
