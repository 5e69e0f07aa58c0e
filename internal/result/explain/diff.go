package explain

import (
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/diff"
)

// diffValues returns a unified diff of two values of several lines, or nothing.
func diffValues(expected, actual string) string {
	expected, actual = unquotePair(expected, actual)
	if !hasLines(expected) && !hasLines(actual) {
		return ""
	}
	return Diff(expected, actual)
}

// Diff returns the hunks of a unified diff. Each of two libraries has inputs on
// which it marks far too many lines, so the shorter answer wins.
func Diff(before, after string) string {
	if before == after {
		return ""
	}
	// Ending both alike spares the reader "\ No newline" where that is no difference.
	if !strings.HasSuffix(before, "\n") && !strings.HasSuffix(after, "\n") {
		before += "\n"
		after += "\n"
	}
	shortest := hunks(udiff.Unified("a", "b", before, after))
	if other := hunks(string(diff.Diff("a", []byte(before), "b", []byte(after)))); len(other) < len(shortest) {
		return other
	}
	return shortest
}

func hunks(unified string) string {
	return strings.TrimSuffix(unified[strings.Index(unified, "\n@@")+1:], "\n")
}

func hasLines(value string) bool {
	return strings.Contains(strings.TrimRight(value, "\n"), "\n")
}

// unquotePair reads two values as strings, if both are printed as string literals.
func unquotePair(a, b string) (string, string) {
	if innerA, ok := unquote(a); ok {
		if innerB, ok := unquote(b); ok {
			return innerA, innerB
		}
	}
	return a, b
}

var commonEscapes = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t", `\'`, `'`, `\"`, `"`)

// unquote returns any value that is no string literal as it is.
func unquote(value string) (string, bool) {
	if len(value) < 2 || value[0] != value[len(value)-1] || value[0] != '"' && value[0] != '\'' {
		return value, false
	}
	if inner, err := strconv.Unquote(value); err == nil {
		return inner, true
	}
	return commonEscapes.Replace(value[1 : len(value)-1]), true
}
