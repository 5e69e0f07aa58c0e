// Package redact keeps secrets out of the text that fixloop prints and stores.
package redact

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"fixloop/internal/base/lazy"
)

const (
	markerStart = "[redacted "
	inURL       = "URL password"
	afterScheme = "://"
)

// Marker matches what stands in for a secret. Its group is the secret's name.
var Marker = lazy.Compile(`\[redacted (URL password|[^\s\[\]]+)\]`)

var (
	unfitInMarker = lazy.Compile(`[\s\[\]]|^$`)
	// urlPassword matches from just after "://".
	urlPassword = lazy.Compile(`^[^\s/:"'<>]{0,200}:([^\s/"<>]{1,300})@[\w\[]`)
	// portThenQuery is what "host:8080?to=a@b" has where a password would be.
	portThenQuery = lazy.Compile(`^\d+[?#,;]`)
)

// Redactor replaces secrets with markers that name them.
type Redactor struct {
	secrets index
	project fs.FS
	paths   sync.Map
}

// secret is one spelling of a value.
type secret struct {
	value, name string
	plain       bool
	// With an outline, value is only the longest run of letters and digits in partOf.
	outline *outline
	partOf  string
	// before and after count the bytes at the ends of value that only show where the secret stands.
	before, after int
}

// span is a range of text to hide.
type span struct {
	start, end int
	name       string
}

// New learns the secrets in an environment. The paths of project stay readable.
func New(environ []string, project fs.FS) *Redactor {
	r := &Redactor{project: project}
	for _, variable := range slices.Sorted(slices.Values(environ)) {
		r.LearnVariable(variable)
	}
	return r
}

// Learn hides value from now on, also as it is commonly printed: quoted, escaped, encoded or in a test's id.
func (r *Redactor) Learn(name, value string) {
	name = unfitInMarker().ReplaceAllString(name, "_")
	for _, spelling := range spellings(value) {
		r.secrets.add(secret{value: spelling, name: name, plain: isPlain(spelling)})
	}
	if s, hasSigns := outlined(name, value); hasSigns {
		r.secrets.add(s)
	}
}

// Text hides the secrets in text made at run time. It leaves its own result as it is.
func (r *Redactor) Text(text string) string { return r.hideAll(text, outsideMarkers) }

// hideAll hides the spans that choose returns of those that are found.
func (r *Redactor) hideAll(text string, choose func(text string, found []span) []span) string {
	// A marker may make a whole token of the word beside it, so one pass may not be enough.
	for {
		spans := choose(text, append(r.find(text), r.fragments(text)...))
		if len(spans) == 0 {
			return text
		}
		text = hide(text, spans)
	}
}

// Source hides the secrets in a line of source. A secret that is a plain word
// is hidden only as a whole string literal, since elsewhere it is a name.
func (r *Redactor) Source(line string) string {
	spans := slices.DeleteFunc(r.find(line), func(s span) bool {
		quoted := s.start > 0 && s.end < len(line) && line[s.start-1] == line[s.end] && strings.ContainsAny(line[s.end:s.end+1], "'\"`")
		return s.name != inURL && isWord(line[s.start:s.end]) && !quoted
	})
	return hide(line, outsideMarkers(line, spans))
}

func (r *Redactor) find(text string) []span {
	var spans []span
	for start, s := range r.secrets.in(text) {
		end := start + len(s.value)
		isSecret := !s.plain || isToken(text, start, end) && !isInSourcePath(text, end)
		if s.outline != nil {
			start, end, isSecret = s.outline.around(text, start)
		}
		if isSecret && !r.inProjectPath(text, start, end) {
			spans = append(spans, span{start + s.before, end - s.after, s.name})
		}
	}
	return append(spans, urlPasswords(text)...)
}

func urlPasswords(text string) []span {
	var spans []span
	for at := range occurrences(text, afterScheme) {
		at += len(afterScheme)
		rest := text[at:min(len(text), at+512)]
		if !strings.Contains(rest, "@") {
			continue
		}
		m := urlPassword().FindStringSubmatchIndex(rest)
		if m != nil && !portThenQuery().MatchString(rest[m[2]:m[3]]) && !reference().MatchString(rest[m[2]:m[3]]) {
			spans = append(spans, span{at + m[2], at + m[3], inURL})
		}
	}
	return spans
}

// outsideMarkers drops the spans that touch a marker, as the secret "password" does in "[redacted password]".
func outsideMarkers(text string, spans []span) []span {
	if len(spans) == 0 || !strings.Contains(text, markerStart) {
		return spans
	}
	markers := Marker().FindAllStringIndex(text, -1)
	return slices.DeleteFunc(spans, func(s span) bool {
		next, _ := slices.BinarySearchFunc(markers, s.start, func(m []int, start int) int { return m[1] - 1 - start })
		return next < len(markers) && markers[next][0] < s.end
	})
}

func hide(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done {
			out.WriteString(text[done:s.start] + markerStart + s.name + "]")
		}
		done = max(done, s.end)
	}
	return out.String() + text[done:]
}

func occurrences(text, part string) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for from := 0; ; {
			at := strings.Index(text[from:], part)
			if at < 0 || !yield(from+at) {
				return
			}
			from += at + len(part)
		}
	}
}
