package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"fixloop/internal/base/lazy"
)

const jsonSpace = " \t\r\n"

var (
	stringOrComment = lazy.Compile(`"(?:[^"\\]|\\.)*"|//[^\r\n]*|(?s:/\*.*?\*/)`)
	firstIndent     = lazy.Compile(`\n([ \t]+)"`)
)

// settings is a JSON file to which text is only added, so that its order, layout and comments stay as they are.
type settings struct {
	text     string
	comments bool
}

// value is one value of the file, with spaces for its comments.
type value struct {
	json   string
	offset int
	path   []string
}

// ensure returns the value at a path of keys. If it is missing, it is added with the given JSON.
func (s *settings) ensure(missing string, path ...string) (value, error) {
	if strings.Trim(s.plain(), jsonSpace) == "" {
		s.text = appended(strings.TrimRight(s.text, jsonSpace), "{}\n")
	}
	at, err := s.top()
	if err != nil {
		return at, err
	}
	for i, key := range path {
		if at.json[0] != '{' {
			return at, at.isNot("an object")
		}
		member, found := at.member(key)
		if found {
			at = member
			continue
		}
		added := "{}"
		if i == len(path)-1 {
			added = missing
		}
		s.prependTo(at, strconv.Quote(key)+": "+added)
		return s.ensure(missing, path...)
	}
	return at, nil
}

// plain returns the text with spaces for its comments.
func (s *settings) plain() string {
	plain := strings.TrimPrefix(s.text, "\uFEFF")
	if s.comments {
		plain = stringOrComment().ReplaceAllStringFunc(plain, func(match string) string {
			if match[0] == '"' {
				return match
			}
			return strings.Repeat(" ", len(match))
		})
	}
	return plain
}

func (s *settings) top() (value, error) {
	plain := s.plain()
	var top json.RawMessage
	if bad, isBad := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(plain), &top)); isBad {
		return value{}, fmt.Errorf("line %d is not JSON: %w", 1+strings.Count(plain[:max(0, bad.Offset-1)], "\n"), bad)
	}
	return value{json: string(top), offset: len(s.text) - len(strings.TrimLeft(plain, jsonSpace))}, nil
}

// member finds the last value of a key in an object, which is the one that counts.
func (v value) member(key string) (member value, found bool) {
	decoder := json.NewDecoder(strings.NewReader(v.json))
	_, _ = decoder.Token()
	for decoder.More() {
		var raw json.RawMessage
		name, _ := decoder.Token()
		if decoder.Decode(&raw) == nil && name == key {
			member = value{string(raw), v.offset + int(decoder.InputOffset()) - len(raw), append(v.path, key)}
			found = true
		}
	}
	return member, found
}

func (v value) isNot(what string) error {
	if len(v.path) == 0 {
		return errors.New("it is not a JSON object")
	}
	return fmt.Errorf("its %s is not %s", strings.Join(v.path, "."), what)
}

func (v value) inside() string { return strings.TrimRight(v.json[1:len(v.json)-1], jsonSpace) }

func (s *settings) prependTo(object value, member string) {
	if object.inside() == "" {
		s.fill(object, member)
	} else {
		s.insert(object.offset+1, s.newLine(len(object.path)+1)+member+",")
	}
}

func (s *settings) appendTo(list value, item string) error {
	switch {
	case list.json[0] != '[':
		return list.isNot("a list")
	case list.inside() == "":
		s.fill(list, item)
	default:
		s.insert(list.offset+1+len(list.inside()), ","+s.newLine(len(list.path)+1)+item)
	}
	return nil
}

// fill gives an empty object or list its first item.
func (s *settings) fill(empty value, item string) {
	item = s.newLine(len(empty.path)+1) + item
	if !strings.Contains(empty.json, "\n") {
		item += s.newLine(len(empty.path))
	}
	s.insert(empty.offset+1, item)
}

func (s *settings) newLine(depth int) string {
	unit := "  "
	if own := firstIndent().FindStringSubmatch(s.text); own != nil {
		unit = own[1]
	}
	return "\n" + strings.Repeat(unit, depth)
}

func (s *settings) insert(offset int, added string) {
	s.text = s.text[:offset] + inStyleOf(s.text, added) + s.text[offset:]
}
