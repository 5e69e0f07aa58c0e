package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"fixloop/internal/base/lazy"
)

// Runners rewrite a test's name for filters and folders, each in its own way, and one after another.
// All of them keep its letters and digits, and so this file knows a secret by those.

// longestInName is the size of a secret that a name is still likely to hold.
const longestInName = 200

// rewrittenSigns matches what may have become of the signs between two runs of letters and digits.
const rewrittenSigns = `(?:\\(?:x\w{2}|u\w{4}|U\w{8}|[A-Za-z])|%\w{2}|&#?\w+;|[^[:alnum:]\n])*`

var (
	lettersAndDigits = lazy.Compile(`[[:alnum:]]+`)
	// unlikeWords is a value whose letters and digits no other text has by chance.
	unlikeWords = lazy.Compile(`\d[A-Za-z].*\d[A-Za-z]`)
)

// outline is a secret without its signs.
type outline struct {
	pattern func() *regexp.Regexp
	// reach is how far from its longest run the secret may extend.
	reach int
	// isUnique says that a match needs no escape in it to be the secret.
	isUnique bool
}

// outlined returns a value as a secret that is filed under its longest run, if it has signs that could be rewritten.
func outlined(name, value string) (secret, bool) {
	runs := lettersAndDigits().FindAllString(value, -1)
	if len(runs) < 2 || len(value) > longestInName || len(strings.Join(runs, "")) < shortestSecret {
		return secret{}, false
	}
	const longestEscape = len(`\\U0001f511`)
	pattern := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(strings.Join(runs, rewrittenSigns)) })
	return secret{
		value:   slices.MaxFunc(runs, func(a, b string) int { return len(a) - len(b) }),
		name:    name,
		partOf:  value,
		outline: &outline{pattern, longestEscape * len(value), unlikeWords().MatchString(value)},
	}, true
}

// around finds the secret whose longest run is at an offset.
func (o *outline) around(text string, at int) (start, end int, found bool) {
	from := max(0, at-o.reach)
	for _, m := range o.pattern().FindAllStringIndex(text[from:min(len(text), at+o.reach)], -1) {
		if start, end = from+m[0], from+m[1]; start <= at && at < end {
			return start, end, o.isUnique || strings.ContainsAny(text[start:end], `\%`)
		}
	}
	return 0, 0, false
}
