package locator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

const (
	// leastScore is what a winner needs, and leastLead how far it must be ahead of any rival.
	leastScore = 0.55
	leastLead  = 0.12
	// leastResemblance is what an element needs to be named as close.
	leastResemblance = 0.25
)

var errByPosition = errors.New("it picks an element by position, which says nothing of which one is meant")

// choice is the element that a lookup meant.
type choice struct {
	element *element
	why     string
	// renamed holds, for each hop that no longer matches, the element that it meant.
	renamed []*comparison
	// containerGone says that a container which the lookup names is gone, and was passed over.
	containerGone bool
}

// rank compares elements with a query, best first, and leaves out those with nothing in common.
func rank(q query, elements []*element) []*comparison {
	var ranking []*comparison
	for _, e := range elements {
		if c := compare(q, e); c.score > 0 {
			ranking = append(ranking, c)
		}
	}
	slices.SortStableFunc(ranking, func(a, b *comparison) int { return cmp.Compare(b.score, a.score) })
	return ranking
}

// clearWinner returns the one element of a ranking that can be meant.
func clearWinner(ranking []*comparison, n need) (*comparison, error) {
	shown := func(c *comparison) bool { return c.element.shown(n) }
	if len(ranking) == 0 {
		return nil, errors.New("no element on the page resembles it")
	}
	i := slices.IndexFunc(ranking, func(c *comparison) bool { return c.doubt == "" && c.score >= leastScore && shown(c) })
	if first := ranking[0]; i < 0 || first.doubt == "" && first.score > ranking[i].score {
		reason := cmp.Or(first.doubt, "the likeness is too slight")
		if first.doubt == "" && !shown(first) {
			reason = "a user could not reach it"
		}
		return nil, fmt.Errorf("the closest element is %s, but %s", first.element, reason)
	}
	winner := ranking[i]
	for _, rival := range ranking {
		isClose := (rival.doubt == "" || rival.complete) && rival.score > winner.score-leastLead
		if rival != winner && shown(rival) && isClose && !nested(rival.element, winner.element) {
			return nil, fmt.Errorf("%s and %s match about equally well", winner.element, rival.element)
		}
	}
	return winner, nil
}

// nested reports whether two containers are one inside the other, and so the same part of the page.
func nested(a, b *element) bool {
	return a.holdsControl && b.holdsControl && (a.isInside(b) || b.isInside(a))
}

func (e *element) isInside(outer *element) bool {
	return e.closest(func(a *element) bool { return a == outer }) != nil
}

// choose follows a lookup's path as far as the page allows, and bridges what has changed.
func (p *Page) choose(l Lookup) (choice, error) {
	path := l.path
	if last := path[len(path)-1]; last.axis == picked {
		path = path[:len(path)-1]
		if last.index > 0 {
			return choice{}, errByPosition
		}
	}
	subject := path[len(path)-1]
	scope, made, err := p.scope(path[:len(path)-1], l.need)
	if err != nil {
		return choice{}, err
	}
	reach := descendant
	if subject.axis == nextSibling || subject.axis == laterSibling {
		reach = subject.axis
	}
	candidates := keep(p.along(scope, reach), func(e *element) bool { return e.suits(l.need) && subject.allows(e) })
	if subject.has(isPosition) && !subject.has(trait.identifies) && !subject.has(trait.shows) || subject.axis == picked {
		return choice{}, errByPosition
	}

	switch intact := keep(candidates, subject.unplaced().admits); {
	case len(intact) > 1:
		return choice{}, fmt.Errorf("%s and %s match about equally well", intact[0], intact[1])
	case len(intact) == 1 && (subject.has(trait.names) || intact[0].isField() && len(subject.unplaced().tests) > 0 ||
		scope[0] != p.root && isHarmless(intact[0])):
		made.element = intact[0]
		made.why = intact[0].String() + " is the only such element, in markup that has changed around it"
	default:
		winner, err := clearWinner(rank(newQuery(subject, l.need), candidates), l.need)
		if err != nil {
			return choice{}, err
		}
		made.element = winner.element
		made.why = winner.why()
		made.renamed = append(made.renamed, winner)
	}
	if e := made.element; !e.reachable(l.need) {
		return choice{}, fmt.Errorf("the closest element is %s, but a user could not reach it", e)
	}
	if made.element.inList() && slices.ContainsFunc(path, func(h hop) bool { return h.has(isPosition) }) {
		return choice{}, errByPosition
	}
	if len(path) > 1 && scope[0] == p.root && made.mayBeNamesake(subject) {
		return choice{}, fmt.Errorf("the closest element is %s, but nothing ties it to the part of the page in which the locator searches",
			made.element)
	}
	return made, nil
}

// mayBeNamesake reports whether an element that no container vouches for needs one: it is
// harmful and known only by a class, or it is a field or button of a side form.
func (c choice) mayBeNamesake(subject hop) bool {
	e := c.element
	if subject.has(func(t trait) bool { return t == byID || t == byTestID }) {
		return false
	}
	return !isHarmless(e) && !subject.has(trait.shows) || c.containerGone && e.inFrame() && e.within("footer", "contentinfo", "aside", "complementary")
}

func isPosition(t trait) bool { return t == byPosition }

// isHarmless reports whether e may be taken with no word of the locator to vouch for it.
func isHarmless(e *element) bool {
	isHarmful := func(w word) bool { return english().harmful[w.meaning] }
	return e.isField() || !slices.ContainsFunc(compounds{}.words(tokens(byCaption, e.caption())), isHarmful)
}

// allows reports whether e meets the hop's conditions that are not names, such as its type.
func (h hop) allows(e *element) bool {
	return !slices.ContainsFunc(h.tests, func(t test) bool {
		implied := t.trait == byType && t.text == "submit" && e.tag == "button" && !e.has("type") && e.within("form")
		return (t.trait == byType || t.trait == byState) && !t.visibility && !implied && !t.holds(e)
	})
}

// unplaced returns the hop without its conditions on position.
func (h hop) unplaced() hop {
	h.tests = keep(h.tests, func(t test) bool { return t.trait != byPosition })
	return h
}

var layoutTags = []string{"", "html", "body", "div", "span", "p", "section", "ul", "ol", "li", "table", "tbody", "tr", "td", "label"}

// scope returns the elements inside which the last hop of a path is to be sought.
func (p *Page) scope(containers []hop, n need) ([]*element, choice, error) {
	scope := []*element{p.root}
	var made choice
	for _, h := range containers {
		q := newQuery(h, observable)
		if h.axis == child {
			h.axis = descendant
		}
		meaningful := slices.ContainsFunc(q.features, func(f feature) bool { return len(compounds{}.words(f.tokens).weighty()) > 0 })
		layout := h.axis == descendant && h.role == "" && !meaningful && !h.has(trait.shows)
		if layout && len(h.unplaced().tests) == 0 && slices.Contains(layoutTags, h.tag) {
			continue
		}
		if next := p.follow(scope, h); len(next) > 0 {
			scope = next
			continue
		}
		if layout && (h.has(trait.names) || h.tag == "form") {
			made.containerGone = true
			continue
		}
		// A text that finds a container is data, such as the name in a row: another one is another item.
		isData := h.has(trait.shows) && (h.role == "" || h.role == "row" || h.role == "listitem")
		if !meaningful || isData || h.axis != descendant {
			return nil, made, errors.New("the part of the page in which it searches is gone")
		}
		around := keep(holders(p.along(scope, descendant), n), func(e *element) bool { return h.role == "" || h.role == e.role() })
		winner, err := clearWinner(rank(q, around), observable)
		if err != nil {
			return nil, made, fmt.Errorf("the part of the page in which it searches is gone: %w", err)
		}
		scope = []*element{winner.element}
		made.renamed = append(made.renamed, winner)
	}
	return scope, made, nil
}

// holders keeps the elements that have inside them one that suits an action.
func holders(elements []*element, n need) []*element {
	holds := map[*element]bool{}
	for _, e := range slices.Backward(elements) {
		holds[e.parent] = holds[e.parent] || holds[e] || e.suits(n)
	}
	return keep(elements, func(e *element) bool { return holds[e] })
}

// Closest describes up to most elements that resemble what a lookup seeks, best
// first. Where none does, they are those that suit its action, if they are that few.
// It returns nothing for a lookup that finds an element.
func (p *Page) Closest(l Lookup, most int) []string {
	if len(p.find(l.path)) > 0 {
		return nil
	}
	subject := l.subject()
	suitable := keep(p.elements, func(e *element) bool { return e.suits(l.need) })
	var closest []*element
	if made, err := p.choose(l); err == nil {
		closest = append(closest, made.element)
	}
	for _, c := range rank(newQuery(subject, l.need), suitable) {
		isDoubtfulContainer := !c.element.isControl() && c.element.holdsControl && c.doubt != ""
		if c.score >= leastResemblance && !slices.Contains(closest, c.element) && !isDoubtfulContainer {
			closest = append(closest, c.element)
		}
	}
	if len(closest) == 0 && (l.need > pointable || subject.role != "") {
		closest = alike(suitable, subject, l.need, most)
	}
	var descriptions []string
	for _, e := range closest[:min(len(closest), most)] {
		descriptions = append(descriptions, e.String())
	}
	return descriptions
}

// alike returns the visible controls of the kind that a hop seeks, unless they are more than most.
func alike(elements []*element, subject hop, n need, most int) []*element {
	role := subject.role
	if role == "" && n == clickable {
		role = "button"
		if subject.tag == "a" {
			role = "link"
		}
	}
	found := keep(elements, func(e *element) bool { return !e.hidden && (role == "" || role == e.role()) })
	if len(found) > most {
		return nil
	}
	return found
}
