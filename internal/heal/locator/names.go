package locator

import (
	"net/url"
	"slices"
	"strings"
)

// name is one of the texts that name an element, or that a locator asks for.
type name struct {
	trait trait
	text  string
	words words
}

func newName(by trait, text string) name {
	read := text
	if by == byAddress {
		read, _, _ = strings.Cut(text, "?")
		read = strings.TrimRight(read, "/")
		read = read[strings.LastIndex(read, "/")+1:]
	}
	return name{by, text, readWords(by, read)}
}

// names starts with the caption, if there is one. It has nothing that a user typed.
func (e *element) names() []name {
	var all []name
	add := func(by trait, text string) {
		if text != "" && !slices.ContainsFunc(all, func(n name) bool { return n.trait.shows() && by.shows() && n.text == text }) {
			all = append(all, newName(by, text))
		}
	}
	add(byCaption, e.caption())
	if labels, _ := e.labelElements(); e.isField() && len(labels) == 0 && !e.has("aria-label") {
		add(byCaption, e.textBeside())
	}
	if e.isControl() {
		add(byCaption, e.seenName())
		add(byCaption, squeeze(e.spokenText(isSilent)))
	}
	for _, a := range e.node.Attr {
		switch by := traitOf(a.Key); {
		case by == byClass:
			for class := range strings.FieldsSeq(a.Val) {
				add(by, class)
			}
		case a.Key == "value":
			if e.suits(checkable) {
				add(byData, a.Val)
			}
		case by.names():
			add(by, squeeze(a.Val))
		}
	}
	return all
}

// textBeside returns the text that a user takes for the label of a field that has none:
// what comes after a checkbox, or before any other field.
func (e *element) textBeside() string {
	for a, depth := e, 0; a.parent != nil && depth < 3; a, depth = a.parent, depth+1 {
		siblings := a.parent.children
		at := slices.Index(siblings, a)
		side := span{a.parent.content.start, a.content.start}
		var other *element
		if e.suits(checkable) {
			side = span{a.content.end, a.parent.content.end}
			if at+1 < len(siblings) {
				other = siblings[at+1]
				side.end = other.content.start
			}
		} else if other = a.previous; other != nil {
			side.start = other.content.end
		}
		text := squeeze(string(e.page.text[side.start:side.end]))
		if text == "" && other != nil {
			if other.isControl() || other.holdsControl() {
				return ""
			}
			text = other.caption()
		}
		if text != "" {
			return text[:min(len(text), longestCaption)]
		}
	}
	return ""
}

// address is where a link leads. It leaves out the host of a server under test, whose port changes.
func (e *element) address() string {
	target, err := url.Parse(e.attr("href"))
	if err != nil || target.Scheme == "javascript" {
		return ""
	}
	// Links that scripts serve share a fragment that leads nowhere.
	isAnchor := strings.HasPrefix(e.attr("href"), "#") && !strings.Contains(target.Fragment, "/")
	if isAnchor && e.page.byID[target.Fragment] == nil {
		return ""
	}
	if target.Port() != "" {
		target.Host = ""
	}
	target.Scheme = ""
	return target.String()
}

// iconWords returns what the markup says of the picture in a control that has no caption.
func (e *element) iconWords() (all words) {
	if !e.isControl() || e.holdsInput() || e.caption() != "" {
		return nil
	}
	for _, inner := range e.inside() {
		for _, text := range append(strings.Fields(inner.attr("class")), inner.attr("data-icon"), inner.attr("href")) {
			all = append(all, readWords(byClass, text)...)
		}
	}
	return keep(all, func(w word) bool { return !w.light })
}
