package locator

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Mend is a change to a step that makes it find its element again, and no other.
type Mend struct {
	// Old and New are the values of the one string literal to change. They are
	// empty where more than a literal must change.
	Old, New string
	// OldCode and NewCode are one call of a Playwright chain, without its dot,
	// or one argument of a CodeceptJS step.
	OldCode, NewCode string
	// Why names the element and the evidence.
	Why string
}

// edit is a proposed change: a new value for a literal, or else new code for the unit.
type edit struct {
	unit    span
	literal *value
	text    string
}

// Mend returns the change that leads a stale lookup to the one element that it
// clearly meant. The error is the reason for refusing.
func (p *Page) Mend(l Lookup) (Mend, error) {
	if l.need == observable {
		return Mend{}, fmt.Errorf("%s checks or reads the page, and only actions are mended", l.step.Method())
	}
	if err := p.checkStale(l); err != nil {
		return Mend{}, err
	}
	made, err := p.choose(l)
	if err != nil {
		return Mend{}, err
	}
	for _, e := range slices.Concat(respellings(made.renamed), replacements(l, made.element)) {
		mend := Mend{OldCode: e.unit.of(l.step.code), NewCode: e.text, Why: made.why}
		code := e.unit.replace(l.step.code, e.text)
		if e.literal != nil {
			code = e.literal.replace(l.step.code, quote(e.text, "'"))
			mend.Old = e.literal.text
			mend.New = e.text
			mend.NewCode = code[e.unit.start : e.unit.end+len(code)-len(l.step.code)]
		}
		if p.leadsTo(code, made.element) {
			return mend, nil
		}
	}
	return Mend{}, errors.New("the element is " + made.element.String() + ", but no single change gives a locator that finds it alone")
}

// leadsTo reports whether a step finds nothing but e, or for a click one thing inside it.
func (p *Page) leadsTo(code string, e *element) bool {
	l, err := Parse(code)
	if err != nil {
		return false
	}
	if last := len(l.path) - 1; l.path[last].axis == picked {
		l.path = l.path[:last]
	}
	found := p.find(l.path)
	return len(found) == 1 && (found[0] == e || l.need <= clickable && found[0].isInside(e))
}

// respellings keep the locator's form and put the element's own value in the place of a stale one.
func respellings(renamed []*comparison) []edit {
	var edits []edit
	for _, c := range renamed {
		stale := keep(c.query.hop.tests, func(t test) bool { return t.trait.names() && !t.holds(c.element) })
		if len(stale) != 1 || stale[0].literal == nil {
			continue
		}
		t := stale[0]
		for _, text := range c.counterparts(t) {
			if text != "" && len(text) <= longestCaption && (t.trait.shows() || isHandWritten(text)) {
				edits = append(edits, edit{c.query.hop.unit, t.literal, t.part.replace(t.literal.text, t.spell(text))})
			}
		}
	}
	return edits
}

// counterparts returns the element's values that could stand where a test's text does.
func (c *comparison) counterparts(t test) []string {
	e := c.element
	switch {
	case t.trait == byClass && c.best.trait == byClass && !strings.Contains(t.literal.text, c.best.text):
		return []string{c.best.text}
	case t.trait == byClass:
		return nil
	case t.attribute != "":
		return []string{e.attr(t.attribute)}
	case t.trait == byTestID:
		return []string{e.attr(e.page.testIDAttribute)}
	}
	return slices.Concat(lastingForms(e.caption()), e.labels(), lastingForms(squeeze(e.text())))
}

// lastingForms offers a caption first without the count or price at its end.
func lastingForms(caption string) []string {
	if at := incidental().FindStringIndex(caption); at != nil && at[1] == len(caption) {
		return []string{strings.TrimSpace(caption[:at[0]]), caption}
	}
	return []string{caption}
}

// replacements are new locators for the last hop's whole literal, and then for its call or argument.
func replacements(l Lookup, e *element) []edit {
	subject := l.subject()
	var edits []edit
	selectors := robustSelectors(l, e)
	if subject.literal != nil {
		for _, selector := range selectors {
			edits = append(edits, edit{subject.unit, subject.literal, selector})
		}
	}
	if l.step.isCodeceptJS() {
		for _, selector := range selectors {
			edits = append(edits, edit{unit: subject.unit, text: quote(selector, "'")})
		}
		return edits
	}
	for _, code := range playwrightCalls(e) {
		edits = append(edits, edit{unit: subject.unit, text: code})
	}
	for _, selector := range selectors {
		edits = append(edits, edit{unit: subject.unit, text: "locator(" + quote(selector, "'") + ")"})
	}
	return edits
}

// robustSelectors lists strings that may find e, the most lasting first. None rests on position or on a generated name.
func robustSelectors(l Lookup, e *element) []string {
	var own, spoken []string
	for _, name := range e.stableAttributes() {
		own = append(own, attributeSelector(name, e.attr(name)))
	}
	if e.suits(checkable) && e.has("name") && e.has("value") {
		own = append(own, attributeSelector("name", e.attr("name"))+attributeSelector("value", e.attr("value")))
	}
	if name := e.accessibleName(); name != "" && len(name) <= longestCaption {
		if l.step.isCodeceptJS() {
			spoken = lastingForms(name)
		} else if e.role() != "" && !incidental().MatchString(name) {
			spoken = []string{"role=" + e.role() + "[name=" + quote(name, `"`) + "]"}
		}
	}
	var plain []string
	for _, name := range []string{"aria-label", "placeholder", "title", "href"} {
		if e.attr(name) != "" {
			plain = append(plain, attributeSelector(name, e.attr(name)))
		}
	}
	for class := range strings.FieldsSeq(e.attr("class")) {
		if isHandWrittenClass(class) && plainName().MatchString(class) {
			plain = append(plain, "."+class)
		} else if written := wrappedName().FindStringSubmatch(class); written != nil {
			plain = append(plain, "[class*="+quote(strings.Join(written[1:], ""), `"`)+"]")
		}
	}
	selectors := slices.Concat(own, spoken, plain)
	if anchor := e.parent.closest(func(a *element) bool { return len(a.stableAttributes()) > 0 }); anchor != nil {
		name := anchor.stableAttributes()[0]
		for _, inner := range slices.Concat(own, plain, []string{e.tag + ":has-text(" + quote(e.caption(), `"`) + ")", e.tag}) {
			if !strings.HasSuffix(inner, `("")`) {
				selectors = append(selectors, attributeSelector(name, anchor.attr(name))+" "+inner)
			}
		}
	}
	return selectors
}

func playwrightCalls(e *element) []string {
	var calls []string
	if id := e.attr(testIDAttributes[0]); isHandWritten(id) {
		calls = append(calls, "getByTestId("+quote(id, "'")+")")
	}
	name := e.accessibleName()
	if name == "" || len(name) > longestCaption {
		return calls
	}
	if e.isField() {
		calls = append(calls, "getByLabel("+quote(name, "'")+")", "getByLabel("+quote(name, "'")+", { exact: true })")
	}
	if role := e.role(); role != "" {
		start := "getByRole(" + quote(role, "'") + ", { name: "
		calls = append(calls, start+quote(lastingForms(name)[0], "'")+" })", start+quote(name, "'")+", exact: true })")
	}
	return calls
}
