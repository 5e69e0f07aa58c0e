package locator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Without a record, the locator's words are all the evidence. They are enough only where they
// are, but for spelling, order and fillers, a name of one element and of no other.

var errByPosition = errors.New("it picks an element by position, which says nothing of which one is meant")

func (h hop) names() []name {
	var all []name
	for _, t := range h.tests {
		if t.trait.names() {
			all = append(all, newName(t.trait, t.text))
		}
	}
	return all
}

func (h hop) words() words {
	var all words
	for _, n := range h.names() {
		all = append(all, n.words...)
	}
	return all.weighty()
}

// chooseByName follows a lookup's path, and bridges each hop that has been respelled.
func (p *Page) chooseByName(l Lookup) (choice, error) {
	path := l.unpicked()
	if slices.ContainsFunc(path, func(h hop) bool { return h.axis == picked }) || l.subject().has(isPosition) {
		return choice{}, errByPosition
	}
	scope := []*element{p.root}
	for _, h := range path[:len(path)-1] {
		if h.axis <= child && h.role == "" && !h.has(trait.names) && slices.Contains(layoutTags, h.tag) {
			continue
		}
		if h.axis == child {
			h.axis = descendant
		}
		next := p.follow(scope, h)
		if len(next) == 0 {
			next = keep(p.along(scope, h.axis), func(e *element) bool { return e.holdsControl() && h.isNameOf(e) })
		}
		if len(next) == 0 {
			return choice{}, errors.New("the part of the page in which it searches is gone")
		}
		scope = next
	}
	subject := l.subject()
	if subject.axis == child {
		subject.axis = descendant
	}
	suitable := keep(p.along(scope, subject.axis), func(e *element) bool { return e.suits(l.need) })
	named := keep(suitable, subject.isNameOf)
	if shown := keep(named, func(e *element) bool { return e.shown(l.need) }); len(shown) > 0 {
		named = shown
	}
	if len(named) == 0 {
		if alike := subject.rank(suitable); len(alike) > 0 {
			return choice{}, doubted(alike[0], cmp.Or(contradiction(l, alike[0]), "the locator's words do not make it certain"))
		}
		return choice{}, errNothingAlike
	}
	e := named[0]
	switch {
	case len(named) > 1:
		return choice{}, tied(e, named[1])
	case !e.reachable(l.need):
		return choice{}, doubted(e, unreachable)
	case e.closest((*element).isItem) != nil && slices.ContainsFunc(path, func(h hop) bool { return h.has(isPosition) }):
		return choice{}, errByPosition
	}
	if doubt := cmp.Or(contradiction(l, e), namesake(l, e)); doubt != "" {
		return choice{}, doubted(e, doubt)
	}
	return choice{e, fmt.Sprintf("%s is the only element that the locator's words name", e)}, nil
}

var layoutTags = []string{"", "html", "body", "div", "span", "p", "section", "label"}

func isPosition(t trait) bool { return t == byPosition }

// isNameOf reports whether e meets a hop's other conditions, and has each of its names in some spelling.
func (h hop) isNameOf(e *element) bool {
	for _, t := range h.tests {
		sought := newName(t.trait, t.text)
		isGeneratedClass := t.trait == byClass && len(sought.words) == 0 && len(h.words()) > 0
		if t.visibility || t.holds(e) || isGeneratedClass {
			continue
		}
		if !t.trait.names() || !slices.ContainsFunc(e.names(), func(n name) bool { return sought.spells(n, e) }) {
			return false
		}
	}
	return h.has(trait.names)
}

// spells reports whether a name of a locator is one of e in another spelling.
func (sought name) spells(own name, e *element) bool {
	a, b := sought.words.weighty(), own.words.weighty()
	switch {
	case len(a) == 0 || a[0].light:
		return false
	case sought.trait != own.trait && (own.trait == byClass || own.trait == byAddress || sought.trait == byAddress):
		return false // a class is shared, and an address leads somewhere
	case sought.trait == byClass && own.trait != byClass && len(sought.words) == 1:
		return false // a class of one word is often a state, such as "active"
	case sought.trait.shows() && len(a) == 1 && e.role() == "link":
		return sought.words.whole() == own.words.whole() // "Watch" is not "Watch now"
	}
	return a.whole() == b.whole() || len(a.without(b))+len(b.without(a)) == 0
}

// namesake finds that e may only share its name with the element that was meant.
func namesake(l Lookup, e *element) string {
	h := l.subject()
	otherKind := h.role != "" && h.role != e.role() || h.tag != "" && h.tag != e.tag && e.role() != "button"
	for _, n := range h.names() {
		otherKind = otherKind || n.trait.identifies() && n.words.has("button") && e.role() == "link"
	}
	isAside := func(a *element) bool { return a.role() == "contentinfo" || a.role() == "complementary" }
	keyed := slices.ContainsFunc(h.names(), func(n name) bool { return n.trait.identifies() && !isHandWritten(n.text) })
	switch {
	case otherKind, l.need == clickable && e.suits(fillable) && !h.admits(e):
		return "it is another kind of control"
	case !e.isControl() && l.need > pointable && len(e.stableAttributes()) == 0:
		return "it is plain text"
	case e.isField() && len(l.path) == 1 && e.closest(isAside) != nil:
		return "it is in a side form"
	case keyed, h.has(func(t trait) bool { return t == byAddress }) && !h.admits(e):
		return "the locator may have named another item"
	}
	return ""
}

// rank returns the elements that have half of a hop's words or more, the most alike first.
func (h hop) rank(elements []*element) []*element {
	sought := h.words()
	scores := map[*element]float64{}
	for _, e := range elements {
		for _, n := range e.names() {
			has := n.words.weighty()
			if shared := len(sought) - len(sought.without(has)); shared > 0 && 2*shared >= len(sought) {
				scores[e] = max(scores[e], float64(shared)/float64(len(sought)+len(has.without(sought))))
			}
		}
	}
	ranking := keep(elements, func(e *element) bool { return scores[e] > 0 })
	slices.SortStableFunc(ranking, func(a, b *element) int { return cmp.Compare(scores[b], scores[a]) })
	return ranking
}
