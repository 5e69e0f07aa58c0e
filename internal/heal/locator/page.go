package locator

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"fixloop/internal/base/lazy"
)

const (
	largestPage = 16 << 20
	// hiddenMark is put by the browser probes on what the page's styles hide.
	hiddenMark = "data-fixloop-hidden"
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
	topic           string
	testIDAttribute string
	// mainForm is the form with the most fields.
	mainForm *element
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
	p := &Page{byID: map[string]*element{}, labelsOf: map[string][]*element{}}
	p.root = &element{page: p, node: document}
	p.addChildren(p.root, document)
	p.survey()
	return p, nil
}

func (p *Page) addChildren(parent *element, of *html.Node) {
	for node := range of.ChildNodes() {
		switch {
		case node.Type == html.TextNode:
			p.addText(node.Data)
		case node.Type != html.ElementNode, node.Data == "script", node.Data == "style", node.Data == "noscript":
		case node.Data == "title" && parent.tag == "head" && node.FirstChild != nil:
			p.topic += " " + node.FirstChild.Data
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
	e := &element{page: p, node: node, tag: node.Data, parent: parent}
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
	e.content.start = len(p.text)
	p.addChildren(e, node)
	e.content.end = len(p.text)

	if e.isField() {
		e.fields++
	}
	parent.fields += e.fields
	parent.holdsControl = parent.holdsControl || e.holdsControl || e.isControl()
	// A heading is the title of the nearest element around it that holds more than headings.
	if parent.heading == nil && !e.hidden {
		if e.role() == "heading" || e.tag == "legend" {
			parent.heading = e
		} else if !e.holdsControl {
			parent.heading = e.heading
		}
	}
}

func (p *Page) survey() {
	p.testIDAttribute = testIDAttributes[0]
	for _, name := range slices.Backward(testIDAttributes) {
		if slices.ContainsFunc(p.elements, func(e *element) bool { return e.has(name) }) {
			p.testIDAttribute = name
		}
	}
	if i := slices.IndexFunc(p.elements, func(e *element) bool { return e.tag == "h1" && !e.hidden }); i >= 0 {
		p.topic += " " + p.elements[i].text()
	}
	for _, e := range p.elements {
		if e.tag == "form" && (p.mainForm == nil || e.fields > p.mainForm.fields) {
			p.mainForm = e
		}
	}
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }
