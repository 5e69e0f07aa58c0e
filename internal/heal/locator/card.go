package locator

import "slices"

// A card that is alone on its page has no look-alike to be told from, so all the texts around an element are kept.

// cardReader gathers what the elements around e say of themselves, out to the page.
type cardReader struct {
	e *element
	// lookAlikes counts e and its like inside an element.
	lookAlikes func(*element) int
	// whole adds the rest of what those elements hold, as a card's name may stand anywhere in it.
	whole  bool
	labels []*element
}

// wholeCard takes the fingerprints of e and of its page.
func (e *element) wholeCard(is *Fingerprint, all []Fingerprint) terms {
	alike := map[*element]int{}
	for i := range all {
		if is.looksLike(&all[i]) {
			for _, a := range e.page.elements[all[i].Index].containers() {
				alike[a]++
			}
		}
	}
	return cardReader{e: e, lookAlikes: func(a *element) int { return alike[a] }, whole: true}.read()
}

func (c cardReader) read() terms {
	if c.e.isInPageMenu() {
		return terms{}
	}
	c.labels, _ = c.e.labelElements()
	var all []string
	// A text that may be another card's is marked by how far out it is, so that it cannot pass for the name of e's.
	mark := "beside"
	for part, box := c.e, c.e.parent; box != nil; part, box = box, box.parent {
		isNamed := len(all) > 0
		if above := part.previous; above != nil && above.isHeading() && part.heading == nil {
			all = append(all, above.texts(c.leftOut)...)
		}
		if box.role() == "main" || box.tag == "body" {
			break
		}
		sure, doubtful := c.beside(part, isNamed)
		all = append(all, sure...)
		if len(doubtful) > 0 {
			all = append(all, joined([]string{mark}, " ", doubtful)...)
			mark += " that"
		}
		if c.whole || !box.holdsForm() {
			all = append(all, box.texts(func(a *element) bool { return a != box || c.leftOut(a) })...)
		}
	}
	return hashed(all...)
}

// leftOut holds for e's labels, for buttons, which name actions, and for links beside a link, which name other things.
func (c cardReader) leftOut(a *element) bool {
	return slices.Contains(c.labels, a) || a.role() == "button" || a.tag == "a" && c.e.tag == "a"
}

// beside returns the texts of a part's siblings: those that speak of its card, and those that may be another's.
func (c cardReader) beside(part *element, isNamed bool) (sure, doubtful []string) {
	box := part.parent
	own := c.speakersOf(box)
	read := own
	if c.whole && !c.e.isLinkOfSection(part) {
		read = box.children
	}
	orLabel := func(a *element) bool { return c.leftOut(a) || box.holdsForm() && a.tag == "label" }
	for _, other := range keep(read, func(a *element) bool { return a != part && !isSilent(a) }) {
		isOther := isNamed && other.tag == part.tag && other.holdsControl() || other.isOneOfHeadings() && other != part.after
		switch {
		case c.lookAlikes(other) > 0 || isOther && c.lookAlikes(box) > 1 && other.isHeading(): // otherItem tells look-alikes apart
		case isOther:
			doubtful = append(doubtful, joined([]string{"another"}, " ", other.texts(orLabel))...)
		case c.whole && !slices.Contains(own, other):
			doubtful = append(doubtful, other.texts(orLabel)...)
		default:
			sure = append(sure, other.texts(c.leftOut)...)
		}
	}
	return sure, doubtful
}

// speakersOf returns the children of a box that speak for all of it.
func (c cardReader) speakersOf(box *element) []*element {
	own := box.children
	if c.lookAlikes(box) > 1 || box.holdsList || box.textLength() > largestItem {
		own = box.ownParts(c.leftOut)
	}
	if !box.holdsForm() {
		return own
	}
	// A form is named before its fields, and the rest is about them.
	first := box.children[slices.IndexFunc(box.children, func(a *element) bool { return a.textboxes > 0 || a.isField() })]
	return keep(own, func(a *element) bool { return a.index < first.index && a.tag != "label" })
}

func (e *element) holdsForm() bool { return e.textboxes > 1 }

// isLinkOfSection reports whether e is a link in a part that has a heading and is in no item. Pages set such
// parts side by side, and their contents change on their own.
func (e *element) isLinkOfSection(part *element) bool {
	if e.tag != "a" || part == e || part.parent.closest((*element).isItem) != nil {
		return false
	}
	return part.previous != nil && part.previous.isHeading() || slices.ContainsFunc(part.inside(), (*element).isHeading)
}

func (e *element) isOneOfHeadings() bool {
	return e.isHeading() && slices.ContainsFunc(e.parent.children, func(a *element) bool { return a != e && a.tag == e.tag })
}

// ownParts returns the children that speak for an element of many things: those without a control, and its head,
// which ends with the first that has a control and a text. Of a long text, the start is enough.
func (e *element) ownParts(leftOut func(*element) bool) (all []*element) {
	inHead := true
	for _, part := range e.children {
		if part.content.end-e.content.start > largestItem {
			break
		}
		acts := part.isControl() || part.holdsControl()
		if !acts || inHead && !part.holdsList && !part.isItem() && !part.isInMenu() {
			all = append(all, part)
		}
		inHead = inHead && (!acts || !part.holdsList && len(part.texts(leftOut)) == 0)
	}
	return all
}
