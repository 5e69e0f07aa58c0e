package redact

import (
	"slices"
	"strings"

	"fixloop/internal/base/clip"
)

// cut is how a text shows that a part of it is left out.
type cut struct {
	start, end string
	// Less than this beside the cut is more likely chance than the rest of a secret.
	shortestFragment int
}

// The ellipses are those of runners. They also occur in prose, so they need as much as pytest leaves of a string.
var cuts = []cut{{clip.MarkerStart, clip.MarkerEnd, 4}, {"…", "…", 12}, {"...", "...", 12}}

// fragments finds the parts of secrets that cuts have left on either side.
func (r *Redactor) fragments(text string) []span {
	if !strings.Contains(text, "…") && !strings.Contains(text, "...") { // every cut has one
		return nil
	}
	var spans []span
	for _, c := range cuts {
		if !strings.Contains(text, c.start) && !strings.Contains(text, c.end) {
			continue
		}
		for _, s := range r.secrets.spellings {
			spans = append(spans, c.remains(text, s)...)
		}
	}
	return spans
}

// remains also takes half of a short secret, unless that could be a word.
func (c cut) remains(text string, s secret) []span {
	sure := c.shortestFragment
	c.shortestFragment = min(sure, max(len(s.value)/2, shortestSecret))
	if len(s.value) <= c.shortestFragment {
		return nil
	}
	return slices.DeleteFunc(append(c.heads(text, s), c.tails(text, s)...), func(found span) bool {
		return found.end-found.start < sure && !strings.ContainsAny(text[found.start:found.end], "0123456789")
	})
}

func (c cut) heads(text string, s secret) (spans []span) {
	for start := range occurrences(text, s.value[:c.shortestFragment]) {
		for n := c.shortestFragment; n < len(s.value) && start+n < len(text) && text[start+n-1] == s.value[n-1]; n++ {
			if strings.HasPrefix(text[start+n:], c.start) {
				spans = append(spans, span{start, start + n, s.name})
			}
		}
	}
	return spans
}

func (c cut) tails(text string, s secret) (spans []span) {
	for at := range occurrences(text, s.value[len(s.value)-c.shortestFragment:]) {
		end := at + c.shortestFragment
		for n := c.shortestFragment; n < len(s.value) && n < end && text[end-n] == s.value[len(s.value)-n]; n++ {
			if strings.HasSuffix(text[:end-n], c.end) {
				spans = append(spans, span{end - n, end, s.name})
			}
		}
	}
	return spans
}
