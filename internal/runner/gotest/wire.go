package gotest

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math/bits"
	"strconv"
)

// record is one line of `go test -json` (go doc cmd/test2json). Its slices are
// valid until the next line is read.
type record struct {
	Action, Package, Test, Output, OutputType text
	Elapsed                                   float64
	FailedBuild, ImportPath                   string
	Key, Value, Path                          string
}

// text is a JSON string held as bytes, so that most lines are read without allocating.
type text []byte

func (t *text) UnmarshalText(decoded []byte) error {
	*t = bytes.Clone(decoded)
	return nil
}

// eventStarts are the ways in which go begins an event.
var eventStarts = [][]byte{[]byte(`{"Time":"`), []byte(`{"Action":"`), []byte(`{"ImportPath":"`)}

// findEvent decodes a line in any spelling. It returns the text before the event,
// since a log may prefix every line, and stderr may share the stream.
func findEvent(line []byte) (before []byte, r record, isEvent bool) {
	// encoding/json ignores case, so an application's own {"action": …} must be kept from it.
	if !bytes.Contains(line, []byte(`"Action"`)) {
		return line, r, false
	}
	for _, start := range []int{bytes.IndexByte(line, '{'), eventStart(line)} {
		if r = (record{}); start >= 0 && json.Unmarshal(line[start:], &r) == nil && isAction(r.Action) {
			return line[:start], r, true
		}
	}
	return line, r, false
}

func eventStart(line []byte) int {
	for _, start := range eventStarts {
		if at := bytes.Index(line, start); at >= 0 {
			return at
		}
	}
	return -1
}

// isDamaged reports whether a line that is no event was meant to be one.
func isDamaged(line []byte) bool {
	start := eventStart(line)
	return start >= 0 && (!json.Valid(line[start:]) || bytes.Contains(line, []byte(`,"Elapsed":`)))
}

func isAction(action []byte) bool {
	switch string(action) {
	case "start", "run", "pause", "cont", "output", "pass", "fail", "skip", "bench", "attr", "artifacts", "build-output", "build-fail":
		return true
	}
	return false
}

// quickReader decodes the one spelling that go writes for nearly every event, several
// times faster than any general decoder. All else is left to findEvent, and a
// fuzz test holds the two to the same answers.
type quickReader struct {
	rest      []byte
	unescaped []byte
	// subject is the Package and Test fields of the last line, which the next mostly repeats.
	subject, pkg, test text
}

func (q *quickReader) read(line []byte, r *record) bool {
	*r, q.rest = record{}, line
	var time text
	if !q.plain(`{"Time":"`, &time) || time == nil || !q.plain(`,"Action":"`, &r.Action) || !isAction(r.Action) || !q.readSubject() {
		return false
	}
	r.Package, r.Test = q.pkg, q.test
	if q.skip(`,"Output":"`) {
		return q.escaped(&r.Output) && q.plain(`,"OutputType":"`, &r.OutputType) && string(q.rest) == "}"
	}
	if q.skip(`,"Elapsed":`) {
		return q.lastNumber(&r.Elapsed)
	}
	return string(q.rest) == "}"
}

func (q *quickReader) readSubject() bool {
	if len(q.test) > 0 && bytes.HasPrefix(q.rest, q.subject) {
		q.rest = q.rest[len(q.subject):]
		return true
	}
	var pkg, test text
	from := q.rest
	if !q.plain(`,"Package":"`, &pkg) || !q.plain(`,"Test":"`, &test) {
		return false
	}
	q.subject = append(q.subject[:0], from[:len(from)-len(q.rest)]...)
	q.pkg, q.test = append(q.pkg[:0], pkg...), append(q.test[:0], test...)
	return true
}

func (q *quickReader) skip(literal string) bool {
	if len(q.rest) < len(literal) || string(q.rest[:len(literal)]) != literal {
		return false
	}
	q.rest = q.rest[len(literal):]
	return true
}

// simple takes the printable ASCII before the next quote or backslash, eight bytes at a time.
func (q *quickReader) simple() []byte {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	rest, n := q.rest, 0
	for ; n+8 <= len(rest); n += 8 {
		word := binary.LittleEndian.Uint64(rest[n:])
		// Each subtraction sets the high bit of a byte that is too small, or that matched.
		if stops := (word | (word - ' '*ones) | ((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones)) & highs; stops != 0 {
			n += bits.TrailingZeros64(stops) / 8
			q.rest = rest[n:]
			return rest[:n]
		}
	}
	for n < len(rest) && rest[n] >= ' ' && rest[n] < 0x80 && rest[n] != '"' && rest[n] != '\\' {
		n++
	}
	q.rest = rest[n:]
	return rest[:n]
}

// plain reads an optional field whose string is ASCII without escapes.
func (q *quickReader) plain(opening string, to *text) bool {
	if !q.skip(opening) {
		return true
	}
	*to = q.simple()
	return q.skip(`"`)
}

func (q *quickReader) escaped(to *text) bool {
	for q.unescaped = q.unescaped[:0]; ; {
		q.unescaped = append(q.unescaped, q.simple()...)
		switch {
		case q.skip(`"`):
			*to = q.unescaped
			return true
		case q.skip(`\n`):
			q.unescaped = append(q.unescaped, '\n')
		case q.skip(`\t`):
			q.unescaped = append(q.unescaped, '\t')
		case q.skip(`\"`):
			q.unescaped = append(q.unescaped, '"')
		default:
			return false
		}
	}
}

func (q *quickReader) lastNumber(to *float64) bool {
	digits, closed := bytes.CutSuffix(q.rest, []byte("}"))
	if closed && string(digits) == "0" {
		return true
	}
	var err error
	*to, err = strconv.ParseFloat(string(digits), 64)
	return closed && err == nil && json.Valid(digits)
}
