package locator

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/base/lazy"
)

// span is a range of bytes.
type span struct{ start, end int }

func (s span) of(text string) string { return text[s.start:s.end] }

func (s span) replace(text, with string) string { return text[:s.start] + with + text[s.end:] }

// call is one link of a chain of method calls.
type call struct {
	span
	name string
	args []*value
}

// value is an argument, or a part of one.
type value struct {
	span
	kind valueKind
	// text is a string's content, a regular expression's source, or else the code itself.
	text  string
	flags string
	// keys are an object's, in order; items are its values, or an array's.
	keys  []string
	items []*value
}

type valueKind int

const (
	bareValue valueKind = iota
	stringValue
	regexpValue
	objectValue
	arrayValue
	computedValue // any other expression
)

// field returns nil if v is nil or has no such key.
func (v *value) field(key string) *value {
	if v == nil || !slices.Contains(v.keys, key) {
		return nil
	}
	return v.items[slices.Index(v.keys, key)]
}

func (v *value) isTrue() bool { return v != nil && v.kind == bareValue && v.text == "true" }

func (c call) arg(i int) *value {
	if i >= len(c.args) {
		return nil
	}
	return c.args[i]
}

// scanner reads a text from left to right.
type scanner struct {
	text string
	at   int
	// computed says that a value was passed over because it is no literal.
	computed bool
}

func (s *scanner) done() bool { return s.at == len(s.text) }

func (s *scanner) skipSpace() {
	s.at = len(s.text) - len(strings.TrimLeft(s.text[s.at:], " \t\r\n"))
}

// skip passes over white space and then token, if that is next.
func (s *scanner) skip(token string) bool {
	s.skipSpace()
	found := strings.HasPrefix(s.text[s.at:], token)
	if found {
		s.at += len(token)
	}
	return found
}

// take passes over a match of pattern, which must be anchored, and returns its groups.
func (s *scanner) take(pattern lazy.Regexp) []string {
	groups := pattern().FindStringSubmatch(s.text[s.at:])
	if groups != nil {
		s.at += len(groups[0])
	}
	return groups
}

func (s *scanner) unreadable(what string) error {
	return unknownError(fmt.Sprintf("the %s cannot be read from %.30q on", what, s.text[s.at:]))
}

const quoted = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`

var (
	bareToken   = lazy.Compile(`^-?[\w$]+(?:\.\d+)?`)
	stringToken = lazy.Compile(`^(?:` + quoted + `)`)
	textToken   = lazy.Compile("^(?:" + quoted + "|`(?:[^`\\\\]|\\\\.)*`)") // a string or a template
	regexpToken = lazy.Compile(`^/((?:[^/\\\[]|\\.|\[(?:[^\]\\]|\\.)*\])+)/([a-z]*)`)
	blanks      = lazy.Compile(`^(?:[\s\pZ]|//.*|/\*(?s:.*?)\*/)+`)
	escape      = lazy.Compile(`(?:\\u[[:xdigit:]]{4})+|\\u\{[[:xdigit:]]+\}|\\x[[:xdigit:]]{2}|\\.`)
)

// next passes over white space and comments, and reports whether one of the characters follows.
func (s *scanner) next(characters string) bool {
	s.take(blanks)
	return !s.done() && strings.Contains(characters, s.text[s.at:s.at+1])
}

// accept passes over white space, comments and then token, if that is next.
func (s *scanner) accept(token string) bool {
	s.take(blanks)
	return s.skip(token)
}

// items reads the entries of a list or an object, up to its closer. If that is missing, it returns false
// and moves to the end of the text, so that the lists around this one fail too.
func (s *scanner) items(into *value, closer string) bool {
	for !s.accept(closer) {
		start := s.at
		item := s.literal()
		if into.kind == objectValue {
			into.keys = append(into.keys, item.text)
			if (item.kind == stringValue || item.kind == bareValue) && s.accept(":") {
				item = s.literal()
			} else {
				item.kind = computedValue
			}
		}
		if item.kind == computedValue || !s.next(",)]}") {
			s.skipExpression()
			s.computed = true
			item = &value{span: span{start, s.at}, kind: computedValue, text: s.text[start:s.at]}
		}
		into.items = append(into.items, item)
		if s.at == start || !s.accept(",") && !s.next(closer) {
			s.at = len(s.text)
			return false
		}
	}
	return true
}

// literal reads the literal that is next. If there is none, the value's kind is computedValue.
func (s *scanner) literal() *value {
	s.take(blanks)
	v := &value{span: span{start: s.at}, kind: computedValue}
	if token := s.take(textToken); token != nil {
		if token[0][0] != '`' || !strings.Contains(token[0], "${") {
			v.kind = stringValue
			v.text = unescape(token[0])
		}
	} else if token := s.take(regexpToken); token != nil {
		v.kind = regexpValue
		v.text = token[1]
		v.flags = token[2]
	} else if token := s.take(bareToken); token != nil {
		v.kind = bareValue
		v.text = token[0]
	} else if s.skip("{") {
		v.kind = objectValue
		s.items(v, "}")
	} else if s.skip("[") {
		v.kind = arrayValue
		s.items(v, "]")
	}
	v.end = s.at
	return v
}

// skipExpression moves on to the comma or the bracket that ends the current entry.
func (s *scanner) skipExpression() {
	for depth := 0; !s.done(); {
		switch {
		case s.next(",)]}") && depth == 0:
			return
		case s.next("([{"):
			depth++
		case s.next(")]}"):
			depth--
		case s.next("'\"`"):
			if s.take(textToken) == nil {
				s.at = len(s.text)
			}
			continue
		}
		s.at = min(s.at+1, len(s.text))
	}
}

// unquote returns the content of a quoted string, and any other text as it is.
func unquote(token string) string {
	if token == "" || stringToken().FindString(token) != token {
		return token
	}
	return unescape(token)
}

// unescape returns the content of a string or a template, which has its marks around it.
func unescape(token string) string {
	return escape().ReplaceAllStringFunc(token[1:len(token)-1], func(sequence string) string {
		var plain string
		if json.Unmarshal([]byte(`"`+sequence+`"`), &plain) == nil {
			return plain
		}
		if code, err := strconv.ParseInt(strings.Trim(sequence[2:], "{}"), 16, 32); err == nil {
			return string(rune(code))
		}
		return sequence[1:]
	})
}

// quote writes text between two marks, for JavaScript or CSS.
func quote(text, mark string) string {
	return mark + strings.NewReplacer(`\`, `\\`, mark, `\`+mark, "\n", `\n`, "\r", `\r`).Replace(text) + mark
}
