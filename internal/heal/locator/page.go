package locator

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"fixloop/internal/base/lazy"
)

const (
	largestPage = 16 << 20
	// markPrefix starts the attributes that the browser probes add.
	markPrefix = "data-fixloop-"
	// hiddenMark is on what the page's styles hide.
	hiddenMark = markPrefix + "hidden"
	// unseenMark is on what only a screen reader tells of.
	unseenMark = markPrefix + "unseen"
	// blockMark is on what styles set apart from the text around it, though its tag would not.
	blockMark = markPrefix + "block"
	// targetMark is on the element of the step that is recorded.
	targetMark = markPrefix + "target"
)

// testIDAttributes are in order of preference; the first is Playwright's default.
var testIDAttributes = []string{"data-testid", "data-test-id", "data-test", "data-qa", "data-cy", "data-pw"}

// Page is a parsed HTML document.
type Page struct {
	root     *element
	elements []*element
	byID     map[string]*element
	labelsOf map[string][]*element
	// text is the text of the whole page, of which each element has a span.
	text            []byte
	testIDAttribute string
	// series has the values that differ only by their numbers, under their attribute and their other characters.
	series map[string][]string
	// ownGist gives that of an element's own text, which each control near it asks for.
	ownGist func(*element) string
	// lastHeading serves while the page is read.
	lastHeading *element
}

// ReadPage parses a page saved as UTF-8.
func ReadPage(r io.Reader) (*Page, error) {
	content, err := io.ReadAll(io.LimitReader(r, largestPage+1))
	if err != nil {
		return nil, fmt.Errorf("reading the page: %w", err)
	}
	if len(content) > largestPage {
		return nil, fmt.Errorf("the page is larger than %d MiB", largestPage>>20)
	}
	document, err := html.Parse(bytes.NewReader(content))
	if err != nil {
		return nil, fmt.Errorf("parsing the page: %w", err)
	}
	p := &Page{byID: map[string]*element{}, labelsOf: map[string][]*element{}, series: map[string][]string{}}
	p.ownGist = remembered(func(e *element) string { return gistOf(strings.Join(e.textNodes(), " ") + e.attr("alt")) })
	p.root = &element{page: p, node: document}
	p.addChildren(p.root, document)
	p.findTestIDAttribute()
	return p, nil
}

func (p *Page) addChildren(parent *element, of *html.Node) {
	for node := range of.ChildNodes() {
		switch {
		case node.Type == html.TextNode:
			p.addText(node.Data)
		case node.Type != html.ElementNode, slices.Contains([]string{"script", "style", "noscript", "head"}, node.Data):
		case node.Data != "template":
			p.add(parent, node)
		case (&element{node: node}).has("shadowrootmode"):
			p.addChildren(parent, node)
		}
	}
}

var whiteSpace = lazy.Compile(`[\s\p{Zs}]+`)

func (p *Page) addText(text string) {
	text = whiteSpace().ReplaceAllString(text, " ")
	if bytes.HasSuffix(p.text, []byte(" ")) {
		text = strings.TrimPrefix(text, " ")
	}
	p.text = append(p.text, text...)
}

func (p *Page) add(parent *element, node *html.Node) {
	e := &element{page: p, node: node, tag: node.Data, parent: parent, index: len(p.elements), after: p.lastHeading}
	if len(parent.children) > 0 {
		e.previous = parent.children[len(parent.children)-1]
	}
	closed := parent.tag == "details" && !parent.has("open") && e.tag != "summary"
	e.hidden = parent.hidden || closed || e.hidesItself()
	parent.children = append(parent.children, e)
	p.elements = append(p.elements, e)
	if id := e.attr("id"); id != "" && p.byID[id] == nil {
		p.byID[id] = e
	}
	if target := e.attr("for"); e.tag == "label" && target != "" {
		p.labelsOf[target] = append(p.labelsOf[target], e)
	}
	for _, a := range node.Attr {
		if key := seriesOf(a.Key, a.Val); key != "" && len(p.series[key]) < 2 && !slices.Contains(p.series[key], a.Val) {
			p.series[key] = append(p.series[key], a.Val)
		}
	}
	e.content.start = len(p.text)
	p.addChildren(e, node)
	e.content.end = len(p.text)
	e.end = len(p.elements)
	if !e.hidden && (e.isHeading() || e.tag == "summary") {
		p.lastHeading = e
	}

	parent.controls += e.controls
	if e.isControl() {
		parent.controls++
	}
	isTwin := e.previous != nil && e.previous.tag == e.tag && (e.isItem() || e.previous.attr("class") == e.attr("class"))
	parent.holdsList = parent.holdsList || e.holdsList || isTwin && e.holdsControl() && e.previous.holdsControl()
	parent.textboxes += e.textboxes
	if e.isField() && e.role() == "textbox" {
		parent.textboxes++
	}
	// A heading is the title of the nearest element around it that holds more than headings.
	if parent.heading == nil && !e.hidden {
		if e.isHeading() {
			parent.heading = e
		} else if !e.holdsControl() {
			parent.heading = e.heading
		}
	}
}

func (p *Page) findTestIDAttribute() {
	p.testIDAttribute = testIDAttributes[0]
	for _, name := range slices.Backward(testIDAttributes) {
		if slices.ContainsFunc(p.elements, func(e *element) bool { return e.has(name) }) {
			p.testIDAttribute = name
		}
	}
}

// seriesOf returns nothing for what is no identifier with a number.
func seriesOf(attribute, text string) string {
	if !hasDigit(text) || !traitOf(attribute).identifies() {
		return ""
	}
	return attribute + "=" + strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}

// isNumbered reports whether an identifier is one of a series. Its number passes to another element when one is added.
func (e *element) isNumbered(attribute string) bool {
	return len(e.page.series[seriesOf(attribute, e.attr(attribute))]) > 1
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }
