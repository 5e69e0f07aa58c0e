package locator

import (
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/base/lazy"
)

const (
	xpathString  = `("[^"]*"|'[^']*')`
	xpathValue   = `(?:\./)?@[\w:-]+|text\(\)|string\(\.?\)|\.`
	xpathOperand = `(normalize-space\(\s*(?:` + xpathValue + `)?\s*\)|` + xpathValue + `)`
)

var (
	xpathNode      = lazy.Compile(`^(following-sibling::)?(\*|[a-zA-Z][\w-]*)`)
	xpathIndex     = lazy.Compile(`^\[\s*(?:position\(\)\s*=\s*)?([1-9]\d{0,5}|last\(\))\s*\]`)
	xpathEquals    = lazy.Compile(`^()` + xpathOperand + `\s*=\s*` + xpathString)
	xpathFunction  = lazy.Compile(`^(contains|starts-with)\(\s*` + xpathOperand + `\s*,\s*` + xpathString + `\s*\)`)
	xpathHasClass  = lazy.Compile(`^(contains)\(concat\(['"] ['"],\s*` + xpathOperand + `,\s*['"] ['"]\),\s*` + xpathString + `\)`)
	xpathPresence  = lazy.Compile(`^(?:\./)?@([\w:-]+)`)
	xpathAttribute = lazy.Compile(`@([\w:-]+)`)
)

// xpathPath reads the common forms of XPath: steps down or along, with
// positions and with comparisons of attributes and text joined by "and".
func xpathPath(literal *value, part span) ([]hop, error) {
	s := &scanner{text: literal.text[:part.end], at: part.start}
	open := s.skip("(")
	s.skip(".")
	var path []hop
	for !s.done() {
		var h hop
		switch {
		case open && s.skip(")"):
			open = false
			if index := s.take(xpathIndex); index != nil {
				path = append(path, hop{axis: picked, index: positionOf(index[1])})
			}
			continue
		case s.skip("//"):
		case s.skip("/"):
			h.axis = child
		default:
			return nil, s.unreadable("XPath")
		}
		node := s.take(xpathNode)
		if node == nil {
			return nil, s.unreadable("XPath")
		}
		h.tag = strings.ToLower(strings.TrimPrefix(node[2], "*"))
		if node[1] != "" {
			h.axis = laterSibling
		}
		if err := h.readPredicates(s, literal); err != nil {
			return nil, err
		}
		path = append(path, h)
	}
	return path, nil
}

// positionOf counts from 0, with -1 for last().
func positionOf(index string) int {
	position, _ := strconv.Atoi(index)
	return position - 1
}

func (h *hop) readPredicates(s *scanner, literal *value) error {
	for {
		if index := s.take(xpathIndex); index != nil {
			if h.axis == laterSibling {
				return unsupported("a position among following siblings")
			}
			earlier := *h
			h.tests = append(slices.Clip(h.tests), test{trait: byPosition, holds: func(e *element) bool {
				return e.parent != nil && slices.Contains(pick(keep(e.parent.children, earlier.admits), positionOf(index[1])), e)
			}})
			continue
		}
		if !s.skip("[") {
			return nil
		}
		for more := true; more; more = s.skip("and ") {
			s.skipSpace()
			t, readable := xpathTest(s, literal)
			if !readable {
				return s.unreadable("XPath")
			}
			h.tests = append(h.tests, t)
		}
		if !s.skip("]") {
			return s.unreadable("XPath")
		}
	}
}

func xpathTest(s *scanner, literal *value) (test, bool) {
	for _, form := range []lazy.Regexp{xpathEquals, xpathFunction, xpathHasClass} {
		start := s.at
		found := s.take(form)
		if found == nil {
			continue
		}
		function := found[1]
		operand := found[2]
		written := found[3]
		t := test{trait: byCaption, text: written[1 : len(written)-1]}
		if attribute := xpathAttribute().FindStringSubmatch(operand); attribute != nil {
			t.trait = traitOf(attribute[1])
			t.attribute = attribute[1]
		}
		t.holds = xpathComparison(function, operand, t.attribute, t.text, form() == xpathHasClass())
		start += strings.LastIndex(found[0], written) + 1
		t.spelledIn(literal, span{start, start + len(t.text)}, func(text string) string { return text })
		return t, true
	}
	if found := s.take(xpathPresence); found != nil {
		return test{holds: func(e *element) bool { return e.has(found[1]) }}, true
	}
	return test{}, false
}

func xpathComparison(function, operand, attribute, wanted string, padded bool) func(*element) bool {
	return func(e *element) bool {
		texts := []string{e.text()}
		if attribute != "" {
			texts = []string{e.attr(attribute)}
		} else if strings.Contains(operand, "text()") {
			texts = e.textNodes()
		}
		return slices.ContainsFunc(texts, func(text string) bool {
			if strings.HasPrefix(operand, "normalize-space") {
				text = squeeze(text)
			}
			if padded {
				text = " " + text + " "
			}
			switch function {
			case "contains":
				return strings.Contains(text, wanted)
			case "starts-with":
				return strings.HasPrefix(text, wanted)
			}
			return text == wanted
		})
	}
}
