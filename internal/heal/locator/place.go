package locator

import (
	"fmt"
	"slices"
)

// The checks here find that an element, though like the recorded one, belongs to something else.

// mostDrift is how much better the container of another control may fit than the winner's.
const mostDrift = 0.4

// otherPart finds that m is in a form, a dialog or a section that is for something else.
// A button or a field belongs to its part of the page, where a link is the same wherever it is.
func (r recognition) otherPart(m match) string {
	if r.was("link") || m.role() == "link" && !r.was(controlKind) {
		return ""
	}
	nearer := func(other match) bool { return other.likeness[ancestors] > m.likeness[ancestors]+mostDrift }
	if !r.isIdentified(m) && slices.ContainsFunc(r.all, nearer) {
		return "it is in another part of the page than the element that the step found before"
	}
	was, is := r.Element.Facets, m.is.Facets
	dropped := func(meaning string) bool { return was[title].has(meaning) && !is[title].has(meaning) }
	// What a button removes is often said only above it.
	removes := slices.ContainsFunc(removals, is[allWords].has)
	removesOther := removes && !r.isIdentified(m) && !was[title].within(is[title])
	inDialog := m.closest((*element).isDialog) != nil
	for _, w := range keep(m.title(), func(w word) bool { return !was[title].has(w.meaning) }) {
		asksToDestroy := inDialog && slices.Contains(english().destructive, w.meaning) && !was[purpose].has(w.meaning)
		if removesOther || asksToDestroy || slices.ContainsFunc(opposites(w), dropped) {
			return fmt.Sprintf("its part of the page now says %q", w.text)
		}
	}
	if r.differs(m, title) && r.differs(m, purpose) {
		return "it is in a form for something else"
	}
	return ""
}

// otherCard finds that the texts around m have been replaced. A card that is alone has no look-alike to be told from.
func (r recognition) otherCard(m match) string {
	was, is := r.Element.WholeCard, m.wholeCard(m.is, r.described)
	// Each card of a list may have the same name or test id, but not the same id.
	isUnique := m.isField() || r.Element.Facets[identifiers].has(readWords(byID, m.attr("id")).gist())
	if was.within(is) || is.within(was) || r.leadsAlike(m) || isUnique && r.isIdentified(m) {
		return ""
	}
	return "the text around it names something else"
}

func (f *Fingerprint) looksLike(other *Fingerprint) bool {
	return slices.Equal(f.Facets[shape], other.Facets[shape])
}

// telling returns the terms that may tell an element from its look-alikes.
func (f *Fingerprint) telling() terms {
	return slices.Concat(f.Facets[item], f.Facets[card], f.Facets[nameWords], f.Facets[address])
}

// otherItem finds that m may belong to another item of a list. Its place does not count here, nor a
// number in its id: only texts that it shares with the recorded element can tell it from its look-alikes.
func (r recognition) otherItem(m match) string {
	was := r.Element.Facets[item]
	kept := r.Element.telling().shared(m.is.telling())
	says := slices.Concat(m.is.Facets[item], m.is.Facets[captions])
	lost := was.without(says)
	var others []*Fingerprint
	peculiar := lost // what only its own item said
	for i, other := range r.Controls {
		if other.Index != r.Element.Index && r.Element.looksLike(&other) {
			others = append(others, &r.Controls[i])
			peculiar = peculiar.without(other.Facets[item])
		}
	}
	needsName := len(m.is.Facets[item]) > 0 || r.Element.InRow // a list may be mere layout, and so may go
	lostName := len(lost) > 0 && lost[0] == was[0]             // an item's first text is its name
	switch {
	case len(others) > 0 && r.sharesAlone(m, identifiers):
		return ""
	case len(others) > 0 && len(peculiar) > 0, needsName && lostName:
		return "it may belong to another item of its list"
	}
	for _, other := range r.ranking {
		if other.element != m.element && other.shown(r.need) && m.is.looksLike(other.is) {
			others = append(others, other.is)
		}
	}
	if slices.ContainsFunc(others, func(other *Fingerprint) bool { return kept.within(other.telling()) }) {
		return "only its position tells it from its look-alikes"
	}
	return ""
}

// outsideItem finds that e is not in the container that the lookup picks by a text. Such a text is
// data, as the name in a row is: another one is another item.
func outsideItem(l Lookup, e *element) string {
	for _, h := range l.unpicked()[:len(l.unpicked())-1] {
		for _, t := range h.tests {
			isData := t.trait.shows() && (h.role == "" || slices.Contains(itemRoles, h.role))
			says := func(a *element) bool { return textMatcher(t.text, false)(a.text()) }
			if isData && e.closest(t.holds) == nil && e.closest(says) == nil {
				return fmt.Sprintf("nothing around it says %q", t.text)
			}
		}
	}
	return ""
}
