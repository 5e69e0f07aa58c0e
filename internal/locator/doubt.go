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

// surplus finds a word of the element that makes it another one than the locator meant.
func (c *comparison) surplus() string {
	l := english()
	identical := c.best.trait.identifies() && len(c.extras(c.best)) == 0 && len(c.sought.without(c.best.words)) == 0 && !c.indirect
	for _, name := range c.telling() {
		foremost := name.text == c.best.text || name.trait == byCaption && !identical
		for _, extra := range c.extras(name) {
			harmful := l.harmful[extra.meaning] && (!identical || c.weight(c.best.trait) < sameFamily)
			unexplained := c.unexplained(name).has(extra)
			// The page's topic accounts for a noun, but a verb says what the element does.
			acts := name.trait == byCaption && l.transitive[extra.meaning] && !l.harmless[extra.meaning]
			if harmful || foremost && extra.decisive() && (unexplained || acts) || unexplained && c.indirect && !c.corroborated(extra) {
				return fmt.Sprintf("it also says %q", extra.text)
			}
		}
	}
	extras := c.unexplained(c.best)
	takesObject := l.transitive[c.shared[0].meaning]
	if len(extras) > 1 || len(extras) == 1 && (len(c.shared) < 2 && !takesObject || !c.element.isControl() && c.query.control) {
		return fmt.Sprintf("it also says %q", extras[0].text)
	}
	return ""
}

// corroborated reports whether an extra word only repeats where the element is, beside a name that has all the words sought.
func (c *comparison) corroborated(extra word) bool {
	whole := len(c.sought.without(c.best.words)) == 0 && c.best.trait != byType
	return whole && (c.context.has(extra) || len(c.sought) > 1 && !extra.decisive())
}

// misplacement finds that the element is likely to be a namesake in another part of the page.
func (c *comparison) misplacement() string {
	e := c.element
	if !c.hasRole() && e.within("nav", "navigation", "header", "banner", "footer", "contentinfo") {
		return "it is another kind of control, in the page's frame"
	}
	form := e.closest(func(a *element) bool { return a.tag == "form" })
	aside := e.within("footer", "contentinfo", "aside", "complementary") && form != nil || e.isField() && form != nil && form != e.page.mainForm
	for _, name := range c.telling() {
		if extras := c.unexplained(name); aside && name.trait.identifies() && len(extras) > 0 {
			return fmt.Sprintf("it belongs to %q, in another form", extras[0].text)
		}
	}
	generated := func(f feature) bool { return f.trait.identifies() && !isHandWritten(f.text) }
	if c.element.inList() && slices.ContainsFunc(c.query.features, generated) {
		return "the locator may have named another item of this list"
	}
	if !e.isControl() && c.query.control && !c.best.trait.identifies() && c.best.trait != byClass {
		return "it is plain text"
	}
	return ""
}
