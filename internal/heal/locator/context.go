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
