package history

import (
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
)

// wholeRows matches elements of a list or map of cases.
var wholeRows = lazy.Compile(`(?s)^(?:"[^"]*":\s*|pytest\.param)?[{(\[].*[})\]],$`)

// opensCases matches code that ends where the cases of a parametrised test begin.
var opensCases = lazy.Compile(`(?:parametrize\([^\[]*|\.each\(\s*)\[\s*$`)

// onlyAddsRows reports whether a table test gained cases beside the named one,
// and nothing else. That is how such a test is added to, and it loosens nothing.
func onlyAddsRows(before, after, name string) bool {
	was, now := strings.Split(before, "\n"), strings.Split(after, "\n")
	added := len(now) - len(was)
	start := 0
	for start < len(was) && added > 0 && was[start] == now[start] {
		start++
	}
	// Rows that begin or end alike leave it open where the insertion starts.
	for ; added > 0 && start >= 0 && slices.Equal(was[start:], now[start+added:]); start-- {
		if wholeRows().MatchString(strings.TrimSpace(strings.Join(now[start:start+added], "\n"))) && besideCase(now, start, name) {
			return true
		}
	}
	return false
}

// besideCase tells a table of cases from a list of expected values, by the list that holds a line.
func besideCase(lines []string, at int, name string) bool {
	first, end := at, at
	for first > 0 && clip.Indent(lines[first-1]) >= clip.Indent(lines[at]) {
		first--
	}
	for end < len(lines) && clip.Indent(lines[end]) >= clip.Indent(lines[at]) {
		end++
	}
	if opensCases().MatchString(strings.Join(lines[:first], "\n")) {
		return true
	}
	_, row, isRow := strings.Cut(name, "/")
	return isRow && strings.Contains(strings.ReplaceAll(strings.Join(lines[first:end], "\n"), " ", "_"), `"`+row+`"`)
}
