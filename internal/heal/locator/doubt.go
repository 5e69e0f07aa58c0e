package locator

import (
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
)

// The reasons for not taking an element that scores well. Each returns its reason, or nothing.

// mainNames returns the names that say what the element is for, and the best one.
func (c *comparison) mainNames() []feature {
	return append(keep(c.names, func(f feature) bool {
		return f.trait == byCaption || f.trait == byID || f.trait == byTestID || f.trait == byName && c.element.isField()
	}), c.best)
}

// opposition finds a word by which the element means the contrary.
func (c *comparison) opposition() string {
	for _, name := range c.mainNames() {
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
	return c.otherFigure()
}

// figures matches the counts, prices, versions and signs that a comparison of words passes over.
var figures = lazy.Compile(`\(\d+\)|[$€£]\s?\d(?:[.,]?\d)*|\b[vV]\d+\b|\B[-+−<>]\s?\d+|\pL[+#]+`)

// otherFigure finds that the element shows another figure. A step that names one also checks it.
func (c *comparison) otherFigure() string {
	shown := figures().FindAllString(c.element.caption(), -1)
	for _, f := range c.query.features {
		for _, figure := range figures().FindAllString(f.text, -1) {
			if f.trait.shows() && len(shown) > 0 && !slices.Contains(shown, figure) {
				return fmt.Sprintf("it says %q where the locator says %q", shown[0], figure)
			}
		}
	}
	return ""
}

// unrendered matches what a broken template or a missing translation leaves in the place of a text.
var unrendered = lazy.Compile(`\{\{|[$%]\{|\b(?:undefined|null|NaN)\b|\[object |^\w+(?:[._]\w+)+$`)

// brokenText finds that the text which the locator sought has not been reworded, but broken.
func (c *comparison) brokenText() string {
	asked := slices.ContainsFunc(c.query.features, func(f feature) bool { return unrendered().MatchString(f.text) })
	if c.query.hop.has(trait.shows) && !asked && unrendered().MatchString(c.element.caption()) {
		return "its text looks like a fault of the page"
	}
	return ""
}

// otherAddress finds that a link leads elsewhere, as /products/new does for /customers/new.
func (c *comparison) otherAddress() string {
	has := addressWords(c.element.attr("href"))
	for _, f := range c.query.features {
		if f.trait != byAddress {
			continue
		}
		sought := addressWords(f.text)
		if gone, extra := sought.without(has).without(c.own), has.without(sought); len(gone) > 0 && len(extra) > 0 {
			return fmt.Sprintf("its address says %q where the locator says %q", extra[0].text, gone[0].text)
		}
	}
	return ""
}

func addressWords(address string) words {
	return compounds{}.words(newFeature(byCaption, address).tokens)
}

// missingWord finds a word of the locator that the element cannot do without.
func (c *comparison) missingWord() string {
	if len(c.missing) > 0 {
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
		for _, name := range c.mainNames() {
			for _, extra := range name.words.without(c.asked) {
				weighty := !extra.light && !l.harmless[extra.meaning]
				if isThing(gone) && (isThing(extra) || weighty && acts) ||
					!gone.light && weighty && c.topic.has(extra) && name.trait == byCaption {
					return fmt.Sprintf("it says %q where the locator says %q", extra.text, gone.text)
				}
			}
		}
	}
	return ""
}

// extraWord finds a word of the element that makes it another one than the locator meant.
func (c *comparison) extraWord() string {
	// An identifier with just the words sought outweighs what the other names add.
	identical := c.best.trait.identifies() && len(c.extras(c.best)) == 0 && len(c.sought.without(c.best.words)) == 0 &&
		(!c.indirect || len(c.sought) > 1)
	for _, name := range c.mainNames() {
		for _, extra := range c.extras(name) {
			harmful := english().harmful[extra.meaning] && (!identical || c.weight(c.best.trait) < sameFamily)
			if harmful || c.replacesVerb(name, extra) || !identical && (c.changesMeaning(name, extra) || c.shiftsObject(name, extra)) {
				return fmt.Sprintf("it also says %q", extra.text)
			}
		}
	}
	if extras := c.unexplained(c.best); len(extras) > 1 || len(extras) == 1 && c.query.need > pointable && !c.element.isControl() {
		return fmt.Sprintf("it also says %q", extras[0].text)
	}
	return ""
}

func (w word) isVerb() bool { return english().harmful[w.meaning] || english().transitive[w.meaning] }

// replacesVerb reports whether the caption has a harmful verb in the place of the locator's, whatever the id still says.
func (c *comparison) replacesVerb(name feature, extra word) bool {
	return name.trait == byCaption && english().harmful[extra.meaning] && slices.ContainsFunc(c.shared.without(name.words), word.isVerb)
}

// shiftsObject reports whether a last word makes the verb act on something else, as in "Remove card limit" for "Remove card".
func (c *comparison) shiftsObject(name feature, extra word) bool {
	ws := name.words.weighty()
	last := len(ws) - 1
	return last >= 2 && ws[last] == extra && c.shared.has(ws[last-1]) && c.shared.has(ws[last-2]) && ws[last-2].isVerb()
}

// changesMeaning reports whether a word that one of the element's names adds to those sought is more than an elaboration.
func (c *comparison) changesMeaning(name feature, extra word) bool {
	l := english()
	isBest := name.text == c.best.text
	isCaption := name.trait == byCaption
	harms := slices.ContainsFunc(c.shared, func(w word) bool { return l.harmful[w.meaning] }) && len(c.shared) < 2
	if !c.unexplained(name).has(extra) {
		// The page's topic accounts for a noun, but not for a verb, nor for what a bare "Delete" was to delete.
		return isCaption && (l.transitive[extra.meaning] || harms) && !l.harmless[extra.meaning]
	}
	whole := len(c.sought.without(c.best.words)) == 0 && c.best.trait != byType
	shared := slices.IndexFunc(name.words, c.shared.has)
	follows := shared >= 0 && slices.Index(name.words, extra) > shared && !name.words[slices.Index(name.words, extra)-1].light
	switch {
	case extra.decisive():
		return isBest || !extra.isNumber() && (isCaption || c.indirect && !c.context.has(extra)) || isCaption && c.element.isField()
	case harms && isCaption:
		return true
	case c.element.isField() && follows &&
		(listed(measures, extra.spelling) || strings.Contains(strings.ToLower(name.text), "("+extra.text+")")):
		return false // "Priority level" and "Amount (EUR)" only elaborate, where "Phone extension" is not the phone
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
	if section := c.otherSection(); section != "" {
		return fmt.Sprintf("it belongs to %q, in another part of the page", section)
	}
	generated := func(f feature) bool { return f.trait.identifies() && !isHandWritten(f.text) }
	// No build tool writes a test id, so a hash in one is the key of some record.
	keyed := func(f feature) bool { return f.trait == byTestID && generated(f) }
	if c.element.inList() && slices.ContainsFunc(c.query.features, generated) || slices.ContainsFunc(c.query.features, keyed) {
		return "the locator may have named another item of this list"
	}
	if !e.isControl() && c.query.need > pointable && !c.best.trait.identifies() && c.best.trait != byClass {
		return "it is plain text"
	}
	return ""
}

// otherSection finds a word that ties the element to a side form or to the page's
// frame, as the newsletter's email is tied. A search box is at home anywhere.
func (c *comparison) otherSection() string {
	e := c.element
	if c.shared.has(word{entry: english().lookUp("search")}) {
		return ""
	}
	if e.isField() && e.inFrame() {
		for _, w := range c.context.without(c.asked) {
			if listed(sideForms, w.spelling) {
				return w.text
			}
		}
	}
	form := e.closest(func(a *element) bool { return a.tag == "form" })
	inSideForm := form != nil && (e.inFrame() || e.isField() && form != e.page.mainForm)
	for _, name := range c.mainNames() {
		qualified := name.trait == byCaption && name.words.has(c.shared[0]) && len(c.extras(c.best)) > 0
		if extras := c.unexplained(name); len(extras) > 0 && (inSideForm && name.trait.identifies() || qualified && e.inFrame()) {
			return extras[0].text
		}
	}
	return ""
}
