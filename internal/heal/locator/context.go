package locator

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// What is around an element says which of several like ones it is: its containers, its form or dialog, and its row.

// containerWords say what part of the page e is.
func (e *element) containerWords() []string {
	all := []string{e.role()}
	for _, n := range append(strings.Fields(e.attr("class")), e.attr("id"), e.attr(e.page.testIDAttribute), e.attr("aria-label")) {
		all = append(all, readWords(byClass, n).weighty().meanings()...)
	}
	if e.heading != nil {
		all = append(all, gistOf(e.heading.spokenText(isSilent)))
	}
	return all
}

func (e *element) isDialog() bool { return e.role() == "dialog" || e.role() == "alertdialog" }

func (e *element) menu() *element {
	return e.closest(func(a *element) bool { return slices.Contains(menuRoles, a.role()) })
}

func (e *element) isInMenu() bool { return e.menu() != nil }

// isInPageMenu is false in a card's own header or footer. In a plain box, that is known by its few links.
func (e *element) isInPageMenu() bool {
	const fewestLinks = 4
	menu := e.menu()
	if menu == nil || menu.closest((*element).isItem) != nil {
		return false
	}
	return menu.parent.tag == "body" || len(keep(menu.inside(), (*element).isMenuLink)) >= fewestLinks
}

func (e *element) isMenuLink() bool { return e.role() == "link" && e.isInMenu() }

func (e *element) isForm() bool { return e.isDialog() || e.tag == "form" }

// title returns the words of the last heading before e, and of what its dialog asks.
func (e *element) title() (all words) {
	if e.after != nil {
		all = readWords(byCaption, e.after.spokenText(isSilent)).weighty()
	}
	if dialog := e.closest((*element).isDialog); dialog != nil && dialog.textLength() <= largestItem {
		leftOut := func(inner *element) bool { return inner.isControl() || isSilent(inner) }
		all = append(all, readWords(byCaption, squeeze(dialog.spokenText(leftOut))).weighty()...)
	}
	return all
}

// purposeWords returns what a form or a dialog is called, and what its buttons say.
func (e *element) purposeWords() []string {
	all := readWords(byID, e.attr("id")+" "+e.attr("name")+" "+e.attr("action"))
	for _, inner := range e.inside() {
		if inner.role() == "button" {
			all = append(all, readWords(byCaption, inner.caption())...)
		}
	}
	return all.weighty().meanings()
}

// itemTexts returns the texts that tell e from its look-alikes: those of its row and column, or of
// the largest element around it that holds no look-alike. Outside a list, there are none.
func (e *element) itemTexts(lookAlikes func(*element) int) []string {
	box := e.parent.closest(func(a *element) bool { return a.isItem() || a.hasKey() })
	list := e.parent.closest(func(a *element) bool { return lookAlikes(a) > 1 })
	if list != nil && (box == nil || box.role() != "row") {
		box = e.closest(func(a *element) bool { return a.parent == list })
	}
	if box == nil {
		return nil
	}
	var all []string
	leftOut := func(a *element) bool { return a == e }
	if box.textLength() <= largestItem {
		all = box.texts(leftOut)
	} else if box.heading != nil {
		all = box.heading.texts(leftOut)
	}
	if box.after != nil && box.after.parent == box.parent {
		all = append(all, box.after.texts(leftOut)...)
	}
	if column := e.columnHeader(); column != nil && gistOf(column.spokenText(isSilent)) != "" {
		all = append(all, "column "+gistOf(column.spokenText(isSilent)))
	}
	return all
}

// cardTexts returns what the elements around e say of themselves, out to the page. With whole, it
// adds the rest of what they hold, as a card's name may stand anywhere in it.
func (e *element) cardTexts(lookAlikes func(*element) int, whole bool) (all []string) {
	if e.isInPageMenu() {
		return nil
	}
	labels, _ := e.labelElements()
	// Buttons name actions, and the links beside a link name other things.
	leftOut := func(a *element) bool {
		return slices.Contains(labels, a) || a.role() == "button" || a.tag == "a" && e.tag == "a"
	}
	// A text that may be another card's is marked by how far out it is, so that it cannot pass for the name of e's.
	mark := "beside"
	for part, box := e, e.parent; box != nil; part, box = box, box.parent {
		isNamed := len(all) > 0
		if above := part.previous; above != nil && above.isHeading() && part.heading == nil {
			all = append(all, above.texts(leftOut)...)
		}
		if box.role() == "main" || box.tag == "body" {
			break
		}
		own := box.children
		isList, isForm := lookAlikes(box) > 1, box.textboxes > 1
		if isList || box.holdsList || box.textLength() > largestItem {
			own = box.ownParts(leftOut)
		}
		if isForm { // a form is named before its fields, and the rest is about them
			first := box.children[slices.IndexFunc(box.children, func(a *element) bool { return a.textboxes > 0 || a.isField() })]
			own = keep(own, func(a *element) bool { return a.index < first.index && a.tag != "label" })
		}
		read := own
		if whole && !e.isLinkOfSection(part) {
			read = box.children
		}
		orLabel := func(a *element) bool { return leftOut(a) || isForm && a.tag == "label" }
		var doubtful []string
		for _, other := range keep(read, func(a *element) bool { return a != part && !isSilent(a) }) {
			isOther := isNamed && other.tag == part.tag && other.holdsControl() || other.isOneOfHeadings() && other != part.after
			switch {
			case lookAlikes(other) > 0 || isOther && isList && other.isHeading(): // otherItem tells look-alikes apart
			case isOther:
				doubtful = append(doubtful, joined([]string{"another"}, " ", other.texts(orLabel))...)
			case whole && !slices.Contains(own, other):
				doubtful = append(doubtful, other.texts(orLabel)...)
			default:
				all = append(all, other.texts(leftOut)...)
			}
		}
		if len(doubtful) > 0 {
			all = append(all, joined([]string{mark}, " ", doubtful)...)
			mark += " that"
		}
		all = append(all, box.texts(func(a *element) bool { return a != box || isForm && !whole || leftOut(a) })...)
	}
	return all
}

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

// texts returns the gist of each text in e that a user is told of.
func (e *element) texts(leftOut func(*element) bool) []string {
	if leftOut(e) || e.holdsInput() {
		return nil
	}
	var all []string
	if gist := e.page.ownGist(e); gist != "" {
		all = append(all, gist)
	}
	for _, inner := range e.children {
		if !isSilent(inner) {
			all = append(all, inner.texts(leftOut)...)
		}
	}
	return all
}

// gistOf keeps a long text as it is, since only its start would be read as words.
func gistOf(text string) string {
	if text = squeeze(text); len(text) > longestName {
		return text
	}
	return readWords(byCaption, text).gist()
}

// hasKey reports whether an identifier of e has a number, as that of a record from a database does.
func (e *element) hasKey() bool {
	return slices.ContainsFunc(e.node.Attr, func(a html.Attribute) bool { return seriesOf(a.Key, a.Val) != "" && isHandWritten(a.Val) })
}

// columnHeader returns the cell at the top of e's column, if e is in a table with a header.
func (e *element) columnHeader() *element {
	cell := e.closest(func(a *element) bool { return a.parent != nil && a.parent.role() == "row" })
	table := cell.closest(func(a *element) bool { return a.role() == "table" || a.role() == "grid" })
	if table == nil {
		return nil
	}
	rows := e.page.elements[table.index:]
	top := rows[slices.IndexFunc(rows, func(a *element) bool { return a.role() == "row" })].children
	if len(top) != len(cell.parent.children) {
		return nil
	}
	if header := top[slices.Index(cell.parent.children, cell)]; header.role() == "columnheader" {
		return header
	}
	return nil
}
