package locator

import (
	"fmt"
	"slices"
)

// The reasons for not taking an element that scores well. Each returns its reason, or nothing.

// telling returns the names that say what the element is for, and the best one.
func (c *comparison) telling() []feature {
	return append(keep(c.names, func(f feature) bool {
		return f.trait == byCaption || f.trait == byID || f.trait == byTestID || f.trait == byName && c.element.isField()
	}), c.best)
}

// opposition finds a word by which the element means the contrary.
func (c *comparison) opposition() string {
	for _, name := range c.telling() {
		if reversed(c.asked, name.words) {
			return fmt.Sprintf("%q has the locator's words the other way round", name.text)
		}
		for _, extra := range name.words.without(c.asked) {
			if english().negation[extra.meaning] {
				return fmt.Sprintf("%q is a negation", name.text)
			}
			for _, w := range c.asked.without(name.words) {
				if opposed(w, extra) || w.isNumber() && extra.isNumber() && name.trait == c.best.trait {
					return fmt.Sprintf("it says %q where the locator says %q", extra.text, w.text)
				}
			}
		}
	}
	return ""
}

// lack finds a word of the locator that the element cannot do without.
func (c *comparison) lack() string {
	switch {
	case len(c.missing) == 0:
	case len(c.missing) > 1 || len(c.shared) < 2 || c.missing[0].decisive() || c.element.inList():
		return fmt.Sprintf("nothing about it says %q", c.missing[0].text)
	}
	if len(c.asked.weighty()) == 0 && (c.weight(c.best.trait) < sameFamily || len(c.extras(c.best)) > 0) {
		return "the locator's words are too general"
	}
	return ""
}

// substitution finds a word of the element in the place of one of the locator's
// that would otherwise be let go: a filler, or a word that only its surroundings have.
func (c *comparison) substitution() string {
	l := english()
	acts := slices.ContainsFunc(c.shared, func(w word) bool { return l.transitive[w.meaning] || l.harmful[w.meaning] })
	shown := c.query.hop.has(trait.shows)
	isThing := func(w word) bool { return listed(things, w.spelling) || shown && l.roles[w.meaning] != "" }
	for _, gone := range c.asked.without(c.own) {
		for _, name := range c.telling() {
			for _, extra := range name.words.without(c.asked) {
				weighty := !extra.light && !l.harmless[extra.meaning]
				if isThing(gone) && (isThing(extra) || weighty && acts) || !gone.light && weighty && c.topic.has(extra) && name.trait == byCaption {
					return fmt.Sprintf("it says %q where the locator says %q", extra.text, gone.text)
				}
			}
		}
	}
	return ""
}

// surplus finds a word of the element that makes it another one than the locator meant.
func (c *comparison) surplus() string {
	// An identifier with just the words sought outweighs what the other names add.
	identical := c.best.trait.identifies() && len(c.extras(c.best)) == 0 && len(c.sought.without(c.best.words)) == 0 &&
		(!c.indirect || len(c.sought) > 1)
	for _, name := range c.telling() {
		for _, extra := range c.extras(name) {
			harmful := english().harmful[extra.meaning] && (!identical || c.weight(c.best.trait) < sameFamily)
			if harmful || !identical && c.setsApart(name, extra) {
				return fmt.Sprintf("it also says %q", extra.text)
			}
		}
	}
	if extras := c.unexplained(c.best); len(extras) > 1 || len(extras) == 1 && c.query.need > pointable && !c.element.isControl() {
		return fmt.Sprintf("it also says %q", extras[0].text)
	}
	return ""
}

// setsApart reports whether a word that one of the element's names adds to those sought is more than an elaboration.
func (c *comparison) setsApart(name feature, extra word) bool {
	l := english()
	isBest, isCaption := name.text == c.best.text, name.trait == byCaption
	if !c.unexplained(name).has(extra) {
		// The page's topic accounts for a noun, but not for a verb, nor for what a bare "Delete" was to delete.
		harms := slices.ContainsFunc(c.shared, func(w word) bool { return l.harmful[w.meaning] }) && len(c.shared) < 2
		return isCaption && (l.transitive[extra.meaning] || harms) && !l.harmless[extra.meaning]
	}
	whole := len(c.sought.without(c.best.words)) == 0 && c.best.trait != byType
	shared := slices.IndexFunc(name.words, c.shared.has)
	follows := shared >= 0 && slices.Index(name.words, extra) > shared && !name.words[slices.Index(name.words, extra)-1].light
	switch {
	case extra.decisive():
		return isBest || !extra.isNumber() && (isCaption || c.indirect && !c.context.has(extra)) || isCaption && c.element.isField()
	case c.element.isField() && len(c.missing) == 0 && follows:
		return false // "Priority level" is the priority, where "Company name" and "Name on card" are not the name
	case c.indirect:
		return !whole || !c.context.has(extra) && len(c.sought) < 2
	}
	return isCaption && shared >= 0 && len(c.shared) < 2 && !l.transitive[c.shared[0].meaning] && (isBest || len(c.extras(c.best)) > 0)
}

// misplacement finds that the element is likely to be a namesake in another part of the page.
func (c *comparison) misplacement() string {
	e := c.element
	if c.clicksField() {
		return "it is a text field"
	}
	if !c.hasRole() && e.inFrame() {
		return "it is another kind of control, in the page's frame"
	}
	if extra, found := c.stranger(); found {
		return fmt.Sprintf("it belongs to %q, in another part of the page", extra.text)
	}
	generated := func(f feature) bool { return f.trait.identifies() && !isHandWritten(f.text) }
	if c.element.inList() && slices.ContainsFunc(c.query.features, generated) {
		return "the locator may have named another item of this list"
	}
	if !e.isControl() && c.query.need > pointable && !c.best.trait.identifies() && c.best.trait != byClass {
		return "it is plain text"
	}
	return ""
}

// stranger finds a word that ties the element to a side form or to the page's
// frame, as the newsletter's email is tied. A search box is at home anywhere.
func (c *comparison) stranger() (word, bool) {
	e := c.element
	if c.shared.has(word{entry: english().lookUp("search")}) {
		return word{}, false
	}
	form := e.closest(func(a *element) bool { return a.tag == "form" })
	inSideForm := form != nil && (e.inFrame() || e.isField() && form != e.page.mainForm)
	for _, name := range c.telling() {
		qualified := name.trait == byCaption && name.words.has(c.shared[0]) && len(c.extras(c.best)) > 0
		if extras := c.unexplained(name); len(extras) > 0 && (inSideForm && name.trait.identifies() || qualified && e.inFrame()) {
			return extras[0], true
		}
	}
	return word{}, false
}
