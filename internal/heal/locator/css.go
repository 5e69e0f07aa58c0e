package locator

import (
	"strings"

	"github.com/andybalholm/cascadia"

	"fixloop/internal/base/lazy"
)

const cssName = `(?:[\w-]|[^\x00-\x7f]|\\.)+`

var (
	cssTag       = lazy.Compile(`^(?:\*|[a-zA-Z][\w-]*)`)
	cssIDOrClass = lazy.Compile(`^([#.])(` + cssName + `)`)
	cssAttribute = lazy.Compile(`^\[\s*([\w:-]+)\s*(?:([~|^$*]?=)\s*(` + quoted + `|[^\s\]]+)\s*[is]?\s*)?\]`)
	cssText      = lazy.Compile(`^:(has-text|text|text-is)\((` + quoted + `)\)`)
	cssPseudo    = lazy.Compile(`^:([\w-]+)(?:\((?:` + quoted + `|[^()]|\([^()]*\))*\))?`)
	cssPosition  = lazy.Compile(`^(?:nth|first|last|only)-`)
	plainName    = lazy.Compile(`^[a-zA-Z_][\w-]*$`)
)

// cssPath reads a part of a literal as one CSS selector, with Playwright's text pseudo-classes.
func cssPath(literal *value, part span) ([]hop, error) {
	var path []hop
	for s := (&scanner{text: literal.text[:part.end], at: part.start}); !s.done(); {
		var h hop
		switch {
		case s.skip(">"):
			h.axis = child
		case s.skip("+"):
			h.axis = nextSibling
		case s.skip("~"):
			h.axis = laterSibling
		}
		s.skipSpace()
		start := s.at
		if tag := s.take(cssTag); tag != nil {
			h.tag = strings.ToLower(strings.TrimPrefix(tag[0], "*"))
		}
		for !s.done() && strings.ContainsAny(s.text[s.at:s.at+1], "#.[:") {
			from := s.at
			t, err := cssTest(s)
			if err != nil {
				return nil, err
			}
			t.literal = literal
			t.part = span{from, s.at}
			h.tests = append(h.tests, t)
		}
		if s.at == start {
			return nil, s.unreadable("selector")
		}
		path = append(path, h)
	}
	return path, nil
}

func cssTest(s *scanner) (test, error) {
	start := s.at
	var t test
	if found := s.take(cssText); found != nil {
		t, err := textTest(byCaption, &value{kind: stringValue, text: unquote(found[2])}, found[1] == "text-is", ownText)
		if found[1] != "has-text" {
			t.holds = innermost(t.holds)
		}
		t.spell = func(text string) string { return ":" + found[1] + "(" + quote(text, found[2][:1]) + ")" }
		return t, err
	} else if found := s.take(cssIDOrClass); found != nil {
		t = test{trait: byClass, attribute: "class", text: strings.ReplaceAll(found[2], `\`, "")}
		t.spell = func(text string) string { return "." + text }
		if found[1] == "#" {
			t.trait = byID
			t.attribute = "id"
			t.spell = func(text string) string { return attributeSelector("id", text) }
		}
	} else if found := s.take(cssAttribute); found != nil {
		t = test{trait: traitOf(found[1]), attribute: found[1], text: unquote(found[3])}
		t.spell = func(text string) string { return "[" + found[1] + found[2] + quoteLike(found[3], text) + "]" }
		if found[3] == "" {
			t.trait = byState
		}
	} else if found := s.take(cssPseudo); found == nil {
		return t, s.unreadable("selector")
	} else if found[0] == ":visible" {
		return visibleTest(true), nil
	} else if cssPosition().MatchString(found[1]) {
		t.trait = byPosition
	}
	selector, err := cascadia.Parse(s.text[start:s.at])
	if err != nil {
		return t, unsupported(s.text[start:s.at])
	}
	t.holds = func(e *element) bool { return selector.Match(e.node) }
	return t, nil
}

// quoteLike writes an attribute's value in the manner of the one it replaces.
func quoteLike(old, text string) string {
	switch {
	case strings.HasPrefix(old, "'"):
		return quote(text, "'")
	case !strings.HasPrefix(old, `"`) && plainName().MatchString(text):
		return text
	}
	return quote(text, `"`)
}

func attributeSelector(name, text string) string {
	if name == "id" && plainName().MatchString(text) {
		return "#" + text
	}
	return "[" + name + "=" + quote(text, `"`) + "]"
}
