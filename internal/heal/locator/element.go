package locator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"fixloop/internal/base/lazy"
)

// element is a node of a page, with what a browser would work out about it.
type element struct {
	page             *Page
	node             *html.Node
	tag              string
	parent, previous *element
	children         []*element
	content          span
	hidden           bool
	// index is its place among the page's elements.
	index int
	// These are of the elements inside it.
	controls, textboxes int
	heading             *element
	// holdsList says that two of them are neighbours of one make, each with a control in it.
	holdsList bool
	// end is the index after the last of them.
	end int
	// after is the last shown heading that comes before it.
	after *element
}

func (e *element) has(name string) bool {
	return slices.ContainsFunc(e.node.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func (e *element) attr(name string) string {
	for _, a := range e.node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func (e *element) inputType() string {
	if e.tag != "input" {
		return ""
	}
	return cmp.Or(strings.ToLower(e.attr("type")), "text")
}

func (e *element) text() string {
	if e.tag == "input" && e.role() == "button" && e.inputType() != "file" {
		return e.attr("value")
	}
	return string(e.page.text[e.content.start:e.content.end])
}

func (e *element) textLength() int { return e.content.end - e.content.start }

func (e *element) textNodes() []string {
	var texts []string
	for node := range e.node.ChildNodes() {
		if node.Type == html.TextNode {
			texts = append(texts, node.Data)
		}
	}
	return texts
}

// closest returns the nearest element around e, or e itself, that matches.
func (e *element) closest(matches func(*element) bool) *element {
	for ; e != nil; e = e.parent {
		if matches(e) {
			return e
		}
	}
	return nil
}

var hidingStyle = lazy.Compile(`(?i)(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)`)

func (e *element) hidesItself() bool {
	return e.has(hiddenMark) || e.has("hidden") || e.has("inert") || e.inputType() == "hidden" ||
		e.tag == "dialog" && !e.has("open") || hidingStyle().MatchString(e.attr("style"))
}

func (e *element) disabled() bool {
	disables := func(a *element) bool { return a.has("disabled") && (a == e || a.tag == "fieldset") }
	return e.attr("aria-disabled") == "true" || e.closest(disables) != nil
}

// shown allows for a file input, which is usually hidden behind a styled button and takes files all the same.
func (e *element) shown(n need) bool { return !e.hidden || n == uploadable }

func (e *element) reachable(n need) bool { return e.shown(n) && !e.disabled() }

func (e *element) isInside(outer *element) bool {
	return e.closest(func(a *element) bool { return a == outer }) != nil
}

func (e *element) inside() []*element { return e.page.elements[e.index+1 : e.end] }

func (e *element) holdsControl() bool { return e.controls > 0 }

func (e *element) isHeading() bool { return e.role() == "heading" || e.tag == "legend" }

func (e *element) isItem() bool { return slices.Contains(itemRoles, e.role()) }

var (
	tagRoles = map[string]string{
		"button": "button", "textarea": "textbox", "select": "combobox", "option": "option", "img": "img",
		"h1": "heading", "h2": "heading", "h3": "heading", "h4": "heading", "h5": "heading", "h6": "heading",
		"nav": "navigation", "main": "main", "header": "banner", "footer": "contentinfo", "aside": "complementary",
		"form": "form", "dialog": "dialog", "section": "region", "article": "article", "fieldset": "group", "details": "group",
		"ul": "list", "ol": "list", "li": "listitem", "table": "table", "tr": "row", "td": "cell", "th": "columnheader",
		"p": "paragraph", "output": "status", "progress": "progressbar",
	}
	inputRoles = map[string]string{
		"button": "button", "submit": "button", "reset": "button", "image": "button", "file": "button",
		"checkbox": "checkbox", "radio": "radio", "range": "slider", "number": "spinbutton", "search": "searchbox",
	}
	pressableRoles = []string{"button", "link", "tab", "menuitem", "option", "treeitem"}
	checkableRoles = []string{"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"}
	writableRoles  = []string{"textbox", "searchbox", "spinbutton", "slider"}
	menuRoles      = []string{"navigation", "banner", "contentinfo"}
	itemRoles      = []string{"row", "listitem", "article"}
	// The elements of these roles are named by their content.
	contentRoles = slices.Concat(pressableRoles, checkableRoles, []string{"heading", "row", "cell", "columnheader"})
)

func (e *element) role() string {
	switch explicit, _, _ := strings.Cut(e.attr("role"), " "); {
	case explicit != "":
		return explicit
	case e.tag == "input":
		return cmp.Or(inputRoles[e.inputType()], "textbox")
	case e.tag == "a" && e.has("href"):
		return "link"
	}
	return tagRoles[e.tag]
}

func (e *element) editable() bool {
	return e.has("contenteditable") && e.attr("contenteditable") != "false"
}

func (e *element) isField() bool {
	if e.tag == "input" {
		return e.inputType() == "file" || e.inputType() != "hidden" && e.role() != "button"
	}
	return e.tag == "select" || e.tag == "textarea" || e.editable() || slices.Contains(checkableRoles, e.role()) || e.role() == "combobox"
}

// isControl reports whether the markup shows that a user can act on e.
func (e *element) isControl() bool {
	return e.isField() || e.tag == "a" || e.tag == "summary" || e.has("onclick") ||
		e.tag != "option" && slices.Contains(pressableRoles, e.role())
}

// suits reports whether an action can be done to e.
func (e *element) suits(n need) bool {
	switch n {
	case clickable:
		// Scripts make plain elements clickable, which the markup does not show.
		plain := slices.Contains([]string{"div", "span", "li", "img", "svg", "i"}, e.tag) || strings.Contains(e.tag, "-")
		return e.isControl() || plain && !e.holdsControl() && e.role() != "status" && e.role() != "alert" && e.closest((*element).isControl) == nil
	case fillable:
		return e.editable() || slices.Contains(writableRoles, e.role()) || e.tag == "input" && e.role() == "combobox"
	case checkable:
		return slices.Contains(checkableRoles, e.role())
	case selectable:
		return e.tag == "select" || e.role() == "combobox" || e.role() == "listbox"
	case uploadable:
		return e.inputType() == "file"
	}
	return e.tag != "html" && e.tag != "body" && e.tag != "label" && e.tag != "option" && e.parent.closest((*element).isControl) == nil
}

// labelElements returns the elements that are tied to e as its labels, and whether together they make one.
func (e *element) labelElements() (labels []*element, joined bool) {
	for id := range strings.FieldsSeq(e.attr("aria-labelledby")) {
		if label := e.page.byID[id]; label != nil {
			labels = append(labels, label)
		}
	}
	if len(labels) > 0 {
		return labels, true
	}
	labels = slices.Clone(e.page.labelsOf[e.attr("id")])
	if around := e.closest(func(a *element) bool { return a.tag == "label" && !a.has("for") }); around != nil && e.isField() {
		labels = append(labels, around)
	}
	return labels, false
}

// labels returns what getByLabel compares, which includes hidden text.
func (e *element) labels() []string {
	var texts []string
	labels, _ := e.labelElements()
	for _, label := range labels {
		texts = append(texts, label.text())
	}
	return append(texts, e.attr("aria-label"))
}

// accessibleName is a short form of the W3C's computation.
func (e *element) accessibleName() string { return e.nameWithout(isSilent) }

// seenName is the part of the accessible name that is not kept for screen readers.
func (e *element) seenName() string { return e.nameWithout(isUnseen) }

func isUnseen(e *element) bool { return isSilent(e) || e.has(unseenMark) }

func isSilent(e *element) bool { return e.hidden != e.parent.hidden || e.attr("aria-hidden") == "true" }

func (e *element) nameWithout(leftOut func(*element) bool) string {
	labels, overrides := e.labelElements()
	name := ""
	for _, label := range labels {
		name += " " + label.spokenText(leftOut)
	}
	if own := e.attr("aria-label"); own != "" && !overrides {
		name = own
	} else if len(labels) > 0 && !overrides {
		return squeeze(name) // even if that is nothing
	}
	if squeeze(name) == "" && slices.Contains(contentRoles, e.role()) {
		name = e.spokenText(leftOut)
	}
	return cmp.Or(squeeze(name), squeeze(e.attr("alt")), squeeze(e.attr("title")), squeeze(e.attr("placeholder")))
}

var inlineTags = []string{"span", "b", "i", "u", "em", "strong", "small", "sup", "sub", "mark", "a", "abbr", "code", "label"}

// holdsInput reports whether e's content is a value that a user types or picks.
func (e *element) holdsInput() bool { return e.tag == "textarea" || e.tag == "select" || e.editable() }

// spokenText is the content as a screen reader has it: with the names of images, and without the values of fields.
func (e *element) spokenText(leftOut func(*element) bool) string {
	switch {
	case e.holdsInput():
		return ""
	case len(e.children) == 0:
		return e.text()
	}
	var out strings.Builder
	at := e.content.start
	for _, inner := range e.children {
		out.Write(e.page.text[at:inner.content.start])
		at = inner.content.end
		if leftOut(inner) {
			continue
		}
		text := cmp.Or(inner.attr("aria-label"), inner.attr("alt"), inner.spokenText(leftOut))
		if slices.Contains(inlineTags, inner.tag) && !inner.has(blockMark) {
			out.WriteString(text)
		} else {
			out.WriteString(" " + text + " ")
		}
	}
	out.Write(e.page.text[at:e.content.end])
	return out.String()
}

// longestCaption is where a text stops being a name and becomes content.
const longestCaption = 80

// caption is what a user would call e.
func (e *element) caption() string {
	if name := e.accessibleName(); name != "" || e.isField() || e.holdsControl() || e.textLength() > longestCaption {
		return name
	}
	return squeeze(e.spokenText(isSilent))
}

// String describes e by its tag, its best identifier and its caption.
func (e *element) String() string {
	description := e.tag
	if names := e.stableAttributes(); len(names) > 0 {
		description += attributeSelector(names[0], e.attr(names[0]))
	} else if classes := keep(strings.Fields(e.attr("class")), isHandWrittenClass); len(classes) > 0 {
		description += "." + classes[0]
	}
	if caption := e.caption(); caption != "" {
		description += fmt.Sprintf(" %.*q", longestCaption, caption)
	}
	if e.hidden {
		description += " (hidden)"
	} else if e.disabled() {
		description += " (disabled)"
	}
	return description
}

// stableAttributes names e's identifiers that no tool generated, the most robust first.
func (e *element) stableAttributes() []string {
	return keep(append(slices.Clone(testIDAttributes), "id", "name"), func(name string) bool { return isHandWritten(e.attr(name)) })
}

var attributeTraits = map[string]trait{
	"id": byID, "name": byName, "formcontrolname": byName, "class": byClass, "href": byAddress, "type": byType,
	"aria-label": byCaption, "alt": byCaption, "value": byCaption, "placeholder": byPlaceholder, "title": byTitle,
}

// traitOf returns byState for an attribute that it does not know.
func traitOf(attribute string) trait {
	if slices.Contains(testIDAttributes, attribute) {
		return byTestID
	}
	if strings.HasPrefix(attribute, "data-") && !strings.HasPrefix(attribute, markPrefix) {
		return byData
	}
	return attributeTraits[attribute]
}
