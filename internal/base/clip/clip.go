// Package clip keeps text within a size, and marks every cut that it makes.
package clip

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"fixloop/internal/base/lazy"
)

// The two ends of a marker, for code that must know where text was cut.
const (
	MarkerStart = "[… "
	MarkerEnd   = " bytes cut …]"
)

// Marker stands in for the given number of bytes.
func Marker(bytes int) string {
	return MarkerStart + strconv.Itoa(bytes) + MarkerEnd
}

// Ends keeps about limit bytes of text: its head and its tail.
func Ends(text string, limit int) string {
	if fits(text, limit) {
		return text
	}
	head := lineEndNear(text, runeStart(text, limit*2/3), limit/6)
	tail := lineStartNear(text, runeStart(text, len(text)-limit/3), limit/6)
	return text[:head] + Marker(tail-head) + text[tail:]
}

// Tail keeps about the last limit bytes of text.
func Tail(text string, limit int) string {
	if fits(text, limit) {
		return text
	}
	tail := lineStartNear(text, runeStart(text, len(text)-limit), limit/4)
	return Marker(tail) + text[tail:]
}

// Around keeps about limit bytes of text that include the given offset.
func Around(text string, offset, limit int) string {
	if fits(text, limit) {
		return text
	}
	start := runeStart(text, max(0, min(offset-limit/3, len(text)-limit)))
	end := runeStart(text, start+limit)
	kept := text[start:end]
	if start > 0 {
		kept = Marker(start) + kept
	}
	if end < len(text) {
		kept += Marker(len(text) - end)
	}
	return kept
}

// Pair cuts two compared values around their first difference.
func Pair(a, b string, limit int) (string, string) {
	same := 0
	for same < len(a) && same < len(b) && a[same] == b[same] {
		same++
	}
	return Around(a, same, limit), Around(b, same, limit)
}

// EachLine cuts every line of text to about limit bytes.
func EachLine(text string, limit int) string {
	if fits(text, limit) {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Ends(line, limit)
	}
	return strings.Join(lines, "\n")
}

// colourCode matches the terminal sequences that runners use: CSI and OSC.
var colourCode = lazy.Compile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b\n]*(?:\a|\x1b\\)`)

// Colour takes the terminal's colour, cursor and link codes out of text.
func Colour(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return colourCode().ReplaceAllString(text, "")
}

// Indent counts the spaces and tabs with which a line starts.
func Indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// fits allows some slack, because a cut shorter than its marker saves nothing.
func fits(text string, limit int) bool {
	return len(text) <= limit+len(MarkerStart)+len(MarkerEnd)+8
}

func runeStart(text string, at int) int {
	for back := 0; back < utf8.UTFMax && at > 0 && at < len(text) && !utf8.RuneStart(text[at]); back++ {
		at--
	}
	return min(at, len(text))
}

// lineEndNear moves a cut back to just after a newline, if one is within reach.
func lineEndNear(text string, at, reach int) int {
	if i := strings.LastIndexByte(text[:at], '\n'); i >= 0 && at-i <= reach {
		return i + 1
	}
	return at
}

// lineStartNear moves a cut on to a newline, if one is within reach.
func lineStartNear(text string, at, reach int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 && i <= reach {
		return at + i
	}
	return at
}
