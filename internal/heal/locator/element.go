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
	// These are of the elements inside it; fields counts itself too.
	fields       int
	holdsControl bool
	heading      *element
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

// within reports whether e or an element around it has one of these tags or roles.
func (e *element) within(kinds ...string) bool {
	return e.closest(func(a *element) bool { return slices.Contains(kinds, a.tag) || slices.Contains(kinds, a.attr("role")) }) != nil
}

var hidingStyle = lazy.Compile(`(?i)(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)`)

func (e *element) hidesItself() bool {
	return e.has(hiddenMark) || e.has("hidden") || e.has("inert") || e.tag == "head" || e.inputType() == "hidden" ||
		e.tag == "dialog" && !e.has("open") || hidingStyle().MatchString(e.attr("style"))
}

func (e *element) disabled() bool {
	disables := func(a *element) bool { return a.has("disabled") && (a == e || a.tag == "fieldset") }
	return e.attr("aria-disabled") == "true" || e.closest(disables) != nil
}

// shown allows for a file input, which is usually hidden behind a styled button and takes files all the same.
func (e *element) shown(n need) bool { return !e.hidden || n == uploadable }

func (e *element) reachable(n need) bool { return e.shown(n) && !e.disabled() }

// inFrame reports whether e is in the part that all of a site's pages share.
func (e *element) inFrame() bool {
	part := e.closest(func(a *element) bool {
		return slices.Contains([]string{"navigation", "banner", "contentinfo", "complementary"}, a.role())
	})
	return part != nil && (part.role() == "navigation" || !part.within("main", "form", "dialog", "section", "article"))
}

// inList reports whether e belongs to one of several items that come from data.
func (e *element) inList() bool {
	return e.within("li", "listitem", "tr", "row", "article") && !e.within("nav", "navigation", "menu")
}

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
	// The elements of these roles are named by their content, as are those that can be pressed or checked.
	contentRoles = []string{"heading", "row", "cell", "columnheader"}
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
		return e.isControl() || plain && !e.holdsControl && e.role() != "status" && e.role() != "alert" && e.closest((*element).isControl) == nil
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

// writtenLabels returns the texts on the page that are tied to e as its labels.
func (e *element) writtenLabels() []string {
	var labels, parts []string
	for id := range strings.FieldsSeq(e.attr("aria-labelledby")) {
		if label := e.page.byID[id]; label != nil {
			parts = append(parts, label.text())
		}
	}
	if len(parts) > 0 {
		labels = append(labels, squeeze(strings.Join(parts, " ")))
	}
	for _, label := range e.page.labelsOf[e.attr("id")] {
		labels = append(labels, label.textAround(e))
	}
	if e.isField() {
		if label := e.closest(func(a *element) bool { return a.tag == "label" && !a.has("for") }); label != nil {
			labels = append(labels, label.textAround(e))
		}
	}
	return labels
}

// textAround leaves out the text of a field inside e, such as the options of a select.
func (e *element) textAround(field *element) string {
	if !field.isInside(e) {
		return squeeze(e.text())
	}
	text := e.page.text
	return squeeze(string(text[e.content.start:field.content.start]) + " " + string(text[field.content.end:e.content.end]))
}

func (e *element) labels() []string {
	if label := squeeze(e.attr("aria-label")); label != "" {
		return append([]string{label}, e.writtenLabels()...)
	}
	return e.writtenLabels()
}

// accessibleName is a short form of the W3C's computation.
func (e *element) accessibleName() string {
	if labels := e.labels(); len(labels) > 0 {
		return labels[0]
	}
	name := e.attr("alt")
	if role := e.role(); slices.Contains(pressableRoles, role) || slices.Contains(checkableRoles, role) || slices.Contains(contentRoles, role) {
		name += e.spokenText()
	}
	return cmp.Or(squeeze(name), e.attr("title"), e.attr("placeholder"))
}

var inlineTags = []string{"span", "b", "i", "u", "em", "strong", "small", "sup", "sub", "mark", "a"}

// spokenText is the content as a screen reader has it: with the names of images, without what is hidden.
func (e *element) spokenText() string {
	if len(e.children) == 0 {
		return e.text()
	}
	var out strings.Builder
	at := e.content.start
	for _, inner := range e.children {
		out.Write(e.page.text[at:inner.content.start])
		at = inner.content.end
		if inner.hidden != e.hidden || inner.attr("aria-hidden") == "true" {
			continue
		}
		if text := cmp.Or(inner.attr("aria-label"), inner.attr("alt"), inner.spokenText()); slices.Contains(inlineTags, inner.tag) {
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
	if name := e.accessibleName(); name != "" || e.isField() || e.holdsControl || e.content.end-e.content.start > longestCaption {
		return name
	}
	return squeeze(e.text())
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
	if strings.HasPrefix(attribute, "data-") && attribute != hiddenMark {
		return byData
	}
	return attributeTraits[attribute]
}
