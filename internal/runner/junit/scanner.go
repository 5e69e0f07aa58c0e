package junit

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"strings"

	"golang.org/x/net/html/charset"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
)

// The docs state these limits.
const (
	deepestNesting = 200
	longestName    = 1024
	mostAttributes = 256
	// valueLimit is the size of the head, and of the tail, that a text keeps.
	valueLimit = 128 << 10
)

var errCutOff = errors.New("it is cut off: the XML ends before its elements do")

// scanner reads XML as test runners really write it. encoding/xml will not do:
// it holds each text whole in memory, and it refuses control characters, broken
// UTF-8 and a stray "]]>", all of which a test can print.
type scanner struct {
	in    *bufio.Reader
	open  []string
	empty bool // the innermost open element was written <so/>
	line  int
	value clip.Buffer
}

// element is a start tag. Its name has no namespace prefix.
type element struct {
	name       string
	attributes [][2]string
}

func (e element) attr(name string) string {
	for _, attribute := range e.attributes {
		if attribute[0] == name {
			return attribute[1]
		}
	}
	return ""
}

var declaration = lazy.Compile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)

func newScanner(file io.Reader) (*scanner, error) {
	in := bufio.NewReaderSize(file, 64<<10)
	head, _ := in.Peek(256) // an error comes again with the next read
	// A declaration that can be read byte by byte is not in UTF-16, whatever it says.
	if match := declaration().FindSubmatch(head); match != nil && !bytes.HasPrefix(bytes.ToLower(match[1]), []byte("utf")) {
		decoded, err := charset.NewReaderLabel(string(match[1]), in)
		if err != nil {
			return nil, fmt.Errorf("it declares the unknown encoding %q", match[1])
		}
		in = bufio.NewReaderSize(decoded, 64<<10)
	}
	return &scanner{in: in, line: 1, value: clip.Buffer{Limit: valueLimit}}, nil
}

// children calls visit for each child of the element that has just started, or
// else for each root. visit must consume the child, by children, text or skip.
func (s *scanner) children(visit func(element) error) error {
	if s.closeIfEmpty() {
		return nil
	}
	for {
		err := s.copyUntil("<", io.Discard)
		switch {
		case errors.Is(err, errCutOff) && len(s.open) == 0:
			return nil
		case err != nil:
		case s.accept("/"):
			return s.endTag()
		case s.accept("!--"):
			err = s.copyUntil("-->", io.Discard)
		case s.accept("![CDATA["):
			err = s.copyUntil("]]>", io.Discard)
		case s.accept("!ENTITY"):
			err = s.malformed("it declares an entity, and those are never expanded")
		case s.accept("!"): // the rest of a DOCTYPE is passed over as text
		case s.accept("?"):
			err = s.copyUntil("?>", io.Discard)
		default:
			var child element
			if child, err = s.startTag(); err == nil {
				err = visit(child)
			}
		}
		if err != nil {
			return err
		}
	}
}

// skip consumes the element that has just started.
func (s *scanner) skip() error {
	return s.children(func(element) error { return s.skip() })
}

// text consumes the element that has just started, and takes any markup in it
// for text that its writer did not escape.
func (s *scanner) text() (string, error) {
	if s.closeIfEmpty() {
		return "", nil
	}
	s.value.Reset()
	for end := "/" + s.open[len(s.open)-1]; ; {
		err := s.copyUntil("<", &s.value)
		switch {
		case err != nil:
		case s.accept("![CDATA["):
			err = s.copyUntil("]]>", escaper{&s.value})
		case s.atName(end), s.atName("/testcase"), s.atName("/testsuite"):
			s.accept("/")
			return s.decoded(), s.endTag()
		default:
			_, _ = s.value.Write([]byte{'<'})
		}
		if err != nil {
			return "", err
		}
	}
}

// escaper lets CDATA share a buffer with text whose references are still to be read.
type escaper struct{ to io.Writer }

func (e escaper) Write(p []byte) (int, error) {
	_, err := e.to.Write(bytes.ReplaceAll(p, []byte("&"), []byte("&amp;")))
	return len(p), err
}

// lineEnds is what XML prescribes. A CR that belongs to a value is written as a reference.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (s *scanner) decoded() string {
	return strings.ToValidUTF8(html.UnescapeString(lineEnds.Replace(s.value.String())), "\uFFFD")
}

func (s *scanner) startTag() (element, error) {
	name, err := s.name()
	if err != nil {
		return element{}, err
	}
	if s.open = append(s.open, name); len(s.open) > deepestNesting {
		return element{}, s.malformed(fmt.Sprintf("its elements nest more than %d deep", deepestNesting))
	}
	e := element{name: name[strings.IndexByte(name, ':')+1:]}
	for len(e.attributes) <= mostAttributes {
		s.skipSpace()
		if s.empty = s.accept("/>"); s.empty || s.accept(">") {
			return e, nil
		}
		attribute, err := s.attribute()
		if err != nil {
			return e, err
		}
		e.attributes = append(e.attributes, attribute)
	}
	return e, s.malformed(fmt.Sprintf("<%s> has more than %d attributes", name, mostAttributes))
}

func (s *scanner) attribute() ([2]string, error) {
	name, err := s.name()
	if err != nil {
		return [2]string{}, err
	}
	if s.skipSpace(); s.accept("=") {
		s.skipSpace()
		for _, quote := range []string{`"`, `'`} {
			if s.accept(quote) {
				s.value.Reset()
				err := s.copyUntil(quote, &s.value)
				return [2]string{name, s.decoded()}, err
			}
		}
	}
	return [2]string{}, s.unexpected("the attribute " + name + " has no quoted value")
}

func (s *scanner) endTag() error {
	name, err := s.name()
	if err != nil {
		return err
	}
	switch s.skipSpace(); {
	case !s.accept(">"):
		return s.unexpected("</" + name + " has no >")
	case len(s.open) == 0:
		return s.malformed("</" + name + "> closes nothing")
	case s.open[len(s.open)-1] != name:
		return s.malformed("<" + s.open[len(s.open)-1] + "> is closed by </" + name + ">")
	}
	s.open = s.open[:len(s.open)-1]
	return nil
}

func (s *scanner) closeIfEmpty() bool {
	if !s.empty {
		return false
	}
	s.open, s.empty = s.open[:len(s.open)-1], false
	return true
}

const endsName = " \t\r\n<>/='\""

func (s *scanner) name() (string, error) {
	ahead, _ := s.in.Peek(longestName)
	end := bytes.IndexAny(ahead, endsName)
	if end < 0 && len(ahead) < longestName {
		_, _ = s.in.Discard(len(ahead))
	}
	if end <= 0 {
		return "", s.unexpected("a tag has no proper name")
	}
	name := string(ahead[:end])
	_, _ = s.in.Discard(end)
	return name, nil
}

func (s *scanner) atName(name string) bool {
	ahead, _ := s.in.Peek(len(name) + 1)
	return len(ahead) > len(name) && string(ahead[:len(name)]) == name && strings.IndexByte(endsName, ahead[len(name)]) >= 0
}

func (s *scanner) accept(text string) bool {
	if ahead, _ := s.in.Peek(len(text)); string(ahead) != text {
		return false
	}
	_, _ = s.in.Discard(len(text))
	return true
}

func (s *scanner) skipSpace() {
	for {
		if s.accept("\n") {
			s.line++
		} else if !s.accept(" ") && !s.accept("\t") && !s.accept("\r") {
			return
		}
	}
}

// copyUntil copies all that precedes end, and consumes end too.
func (s *scanner) copyUntil(end string, to io.Writer) error {
	for {
		if _, err := s.in.Peek(len(end)); errors.Is(err, io.EOF) {
			return errCutOff
		} else if err != nil {
			return err
		}
		ahead, _ := s.in.Peek(s.in.Buffered())
		size := bytes.Index(ahead, []byte(end))
		found := size >= 0
		if !found {
			size = len(ahead) - len(end) + 1
		}
		s.line += bytes.Count(ahead[:size], []byte{'\n'})
		_, _ = to.Write(ahead[:size])
		if _, _ = s.in.Discard(size); found {
			s.accept(end)
			return nil
		}
	}
}

// unexpected is malformed, unless the end of the file is the real cause.
func (s *scanner) unexpected(what string) error {
	if _, err := s.in.Peek(2); errors.Is(err, io.EOF) {
		return errCutOff
	} else if err != nil {
		return err
	}
	return s.malformed(what)
}

func (s *scanner) malformed(what string) error {
	return fmt.Errorf("its XML cannot be read at line %d: %s", s.line, what)
}
