package redact

import (
	"slices"
	"strings"
)

// Markup is Text for HTML whose attributes' values are escaped and in double quotes. It leaves
// the plain words in the names of tags and attributes, as "test" in data-test.
func (r *Redactor) Markup(html string) string {
	return r.hideAll(html, func(html string, spans []span) []span {
		for i, s := range spans {
			// A short secret is known by its quotes, which belong to the markup.
			if s.end-s.start > 2 && html[s.start] == '"' && html[s.end-1] == '"' {
				spans[i] = span{s.start + 1, s.end - 1, s.name}
			}
		}
		return slices.DeleteFunc(outsideMarkers(html, spans), func(s span) bool {
			tag := html[max(0, strings.LastIndexAny(html[:s.start], "<>")):s.start]
			return strings.HasPrefix(tag, "<") && strings.Count(tag, `"`)%2 == 0 && isPlain(html[s.start:s.end])
		})
	})
}

// Learnt is a number that grows with each new secret. While it stays, nothing needs hiding again.
func (r *Redactor) Learnt() int { return len(r.secrets.byValue) }
