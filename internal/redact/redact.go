// Package redact keeps secrets out of the text that fixloop prints and stores.
package redact

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/lazy"
)

const (
	// Shorter values would match ordinary text.
	shortestSecret = 6
	// A line of a secret of several lines is hidden by itself, as runners indent them.
	shortestSecretLine = 16
	longestPath        = 300
)

// urlPassword matches from just after "://".
var urlPassword = lazy.Compile(`^[^\s/:"'<>]{0,200}:([^\s/"<>]{1,300})@[\w\[]`)

// portThenQuery is what "host:8080?to=a@b" has where a password would be.
var portThenQuery = lazy.Compile(`^\d+[?#,;]`)

// keptByJavaScript brings back what encodeURIComponent does not encode.
var keptByJavaScript = strings.NewReplacer("%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

// Redactor replaces secrets with markers that name them.
type Redactor struct {
	secrets []secret
	project fs.FS
}

type secret struct{ value, name string }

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

// LearnVariable hides the secrets, if any, in a NAME=value.
func (r *Redactor) LearnVariable(variable string) {
	name, value, _ := strings.Cut(variable, "=")
	if IsSecretName(name) && len(value) >= shortestSecret {
		r.Learn(name, value)
	}
	for _, found := range urlPasswords(value) {
		if password := value[found.start:found.end]; len(password) >= shortestSecret && !isWord(password) {
			r.Learn(name, password)
		}
	}
}

// HoldsSecret reports whether a NAME=value must not be shown.
func HoldsSecret(variable string) bool {
	name, value, _ := strings.Cut(variable, "=")
	return IsSecretName(name) && len(value) >= shortestSecret || len(urlPasswords(value)) > 0
}

// Learn hides value from now on, also as tests commonly print it: quoted or escaped.
func (r *Redactor) Learn(name, value string) {
	goQuoted := strconv.Quote(value)
	jsonQuoted, _ := json.Marshal(value)                                       // a string always marshals
	singleQuoted := strings.ReplaceAll(goQuoted[1:len(goQuoted)-1], `\"`, `"`) // as by Node and Python
	percentEncoded := strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	spellings := []string{
		value, goQuoted[1 : len(goQuoted)-1], string(jsonQuoted[1 : len(jsonQuoted)-1]), url.QueryEscape(value),
		singleQuoted, strings.ReplaceAll(singleQuoted, `'`, `\'`),
		percentEncoded, keptByJavaScript.Replace(percentEncoded), strings.ReplaceAll(percentEncoded, "%2F", "/"), // the last as by Python
	}
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= shortestSecretLine || line == strings.TrimSpace(value) {
			spellings = append(spellings, line)
		}
	}
	for _, spelling := range spellings {
		known := func(s secret) bool { return s.value == spelling }
		if spelling != "" && !slices.ContainsFunc(r.secrets, known) {
			r.secrets = append(r.secrets, secret{spelling, name})
		}
	}
}

// Text hides the secrets in text made at run time.
func (r *Redactor) Text(text string) string {
	return hide(text, append(r.find(text), r.fragments(text)...))
}

// Source hides the secrets in a line of source. A secret that is a plain word
// is hidden only as a whole string literal, since elsewhere it is a name.
func (r *Redactor) Source(line string) string {
	return hide(line, slices.DeleteFunc(r.find(line), func(s span) bool {
		quoted := s.start > 0 && s.end < len(line) && line[s.start-1] == line[s.end] && strings.ContainsAny(line[s.end:s.end+1], "'\"`")
		return s.name != inURL && isWord(line[s.start:s.end]) && !quoted
	}))
}

const inURL = "URL password"

func (r *Redactor) find(text string) []span {
	var spans []span
	for _, s := range r.secrets {
		for start := range occurrences(text, s.value) {
			if end := start + len(s.value); !r.inProjectPath(text, start, end) {
				spans = append(spans, span{start, end, s.name})
			}
		}
	}
	return append(spans, urlPasswords(text)...)
}

func urlPasswords(text string) []span {
	var spans []span
	for at := range occurrences(text, "://") {
		at += len("://")
		m := urlPassword.FindStringSubmatchIndex(text[at:min(len(text), at+512)])
		if m != nil && !portThenQuery.MatchString(text[at+m[2]:at+m[3]]) {
			spans = append(spans, span{at + m[2], at + m[3], inURL})
		}
	}
	return spans
}

// inProjectPath reports whether text[start:end] is part of a path that exists
// in the project, perhaps after some prefix such as the root or a module's name.
func (r *Redactor) inProjectPath(text string, start, end int) bool {
	from, to := start, end
	for from > 0 && start-from < longestPath && isPathByte(text[from-1]) {
		from--
	}
	for to < len(text) && to-end < longestPath && isPathByte(text[to]) {
		to++
	}
	if r.project == nil || !strings.ContainsAny(text[from:start]+text[end:to], "/.") {
		return false
	}
	for ; from <= start; from++ {
		if from == 0 || text[from-1] == '/' || !isPathByte(text[from-1]) {
			if _, err := fs.Stat(r.project, strings.TrimRight(text[from:to], "/.")); err == nil {
				return true
			}
		}
	}
	return false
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
			out.WriteString(text[done:s.start] + "[redacted " + s.name + "]")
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

func isWord(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') })
}

func isPathByte(b byte) bool {
	return b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b >= '0' && b <= '9' || b >= 0x80 || strings.IndexByte("/._-", b) >= 0
}
