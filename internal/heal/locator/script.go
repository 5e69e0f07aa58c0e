package locator

import (
	"errors"
	"fmt"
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

// value is a JavaScript literal.
type value struct {
	span
	kind valueKind
	// text is a string's content, a regular expression's source, or a bare word or number.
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
)

// field returns nil if v is nil or has no such key.
func (v *value) field(key string) *value {
	if v != nil {
		for i, name := range v.keys {
			if name == key {
				return v.items[i]
			}
		}
	}
	return nil
}

func (v *value) isTrue() bool { return v != nil && v.kind == bareValue && v.text == "true" }

func (c call) arg(i int) *value {
	if i < 0 || i >= len(c.args) {
		return nil
	}
	return c.args[i]
}

// scanner reads a text from left to right.
type scanner struct {
	text string
	at   int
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
	regexpToken = lazy.Compile(`^/((?:[^/\\\[]|\\.|\[(?:[^\]\\]|\\.)*\])+)/([a-z]*)`)
	escape      = lazy.Compile(`\\(?:u[0-9a-fA-F]{4}|.)`)
)

// parseChain reads receiver.first(…).second(…), where every argument is a literal.
func parseChain(code string) (receiver string, calls []call, err error) {
	s := &scanner{text: code}
	name := s.take(bareToken)
	for name != nil && s.skip(".") {
		next := call{span: span{start: s.at}}
		method := s.take(bareToken)
		if method == nil || !s.skip("(") {
			return "", nil, s.unreadable("step")
		}
		var list value
		if err := s.items(&list, ")"); err != nil {
			return "", nil, err
		}
		next.name, next.args, next.end = method[0], list.items, s.at
		calls = append(calls, next)
	}
	if len(calls) == 0 || !s.done() {
		return "", nil, errors.New("the step names no locator")
	}
	return name[0], calls, nil
}

func (s *scanner) items(into *value, closer string) error {
	for !s.skip(closer) {
		item, err := s.value()
		if err == nil && into.kind == objectValue {
			if !s.skip(":") {
				return s.unreadable("step")
			}
			into.keys = append(into.keys, item.text)
			item, err = s.value()
		}
		if err != nil {
			return err
		}
		into.items = append(into.items, item)
		s.skip(",")
	}
	return nil
}

func (s *scanner) value() (*value, error) {
	s.skipSpace()
	v := &value{span: span{start: s.at}}
	var err error
	if token := s.take(stringToken); token != nil {
		v.kind, v.text = stringValue, unquote(token[0])
	} else if token := s.take(regexpToken); token != nil {
		v.kind, v.text, v.flags = regexpValue, token[1], token[2]
	} else if token := s.take(bareToken); token != nil {
		v.text = token[0]
	} else if s.skip("{") {
		v.kind = objectValue
		err = s.items(v, "}")
	} else if s.skip("[") {
		v.kind = arrayValue
		err = s.items(v, "]")
	} else {
		err = s.unreadable("step")
	}
	v.end = s.at
	return v, err
}

// unquote returns the content of a quoted string, and any other text as it is.
func unquote(token string) string {
	if token == "" || stringToken().FindString(token) != token {
		return token
	}
	return escape().ReplaceAllStringFunc(token[1:len(token)-1], func(sequence string) string {
		if plain, err := strconv.Unquote(`"` + sequence + `"`); err == nil {
			return plain
		}
		return sequence[1:]
	})
}

// quote writes text between two marks, for JavaScript or CSS.
func quote(text, mark string) string {
	return mark + strings.NewReplacer(`\`, `\\`, mark, `\`+mark, "\n", `\n`, "\r", `\r`).Replace(text) + mark
}
