// Package words takes prose and identifiers apart into the words and numbers
// by which two texts can be compared.
package words

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
)

// Scripts without spaces give a word for each character.
var word = lazy.Compile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+|[\p{Lo}\p{M}]+|\d+(?:\.\d+)?`)

// Split returns the words of prose, camelCase and snake_case, in lower case.
func Split(text string) []string {
	var all []string
	for {
		at := word().FindStringIndex(text)
		if at == nil {
			return all
		}
		// The last capital of "HTTPServer" starts the next word.
		if end := at[1]; end-at[0] > 1 && end < len(text) && isASCII(text[end-1], unicode.IsUpper) && isASCII(text[end], unicode.IsLower) {
			at[1]--
		}
		all = append(all, strings.ToLower(text[at[0]:at[1]]))
		text = text[at[1]:]
	}
}

func isASCII(b byte, is func(rune) bool) bool { return b <= unicode.MaxASCII && is(rune(b)) }

// Set turns a list of words, separated by spaces, into a set.
func Set(list string) map[string]bool { return SetOf(strings.Fields(list)) }

// SetOf turns a list into a set.
func SetOf[T comparable](members []T) map[T]bool {
	set := make(map[T]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}

var filler = Set("an the and or of to in into at by for from with as is are be been was it its this that these those " +
	"which when if then than else otherwise so any each all has have does do will given per s")

// Content returns the stems of the words that carry meaning. A lone "a" does if it is the whole text.
func Content(text string) []string {
	all := Split(text)
	if len(all) > 1 {
		all = slices.DeleteFunc(all, func(w string) bool { return filler[w] || w == "a" })
	}
	for i, w := range all {
		all[i] = Stem(w)
	}
	return all
}

// Stem makes the forms of an English word equal: "retries", "retried" and "retry".
func Stem(w string) string {
	for _, suffix := range []string{"ing", "ed", "es", "s"} {
		if stem, cut := strings.CutSuffix(w, suffix); cut && len(stem) >= 3 && !strings.HasSuffix(w, "ss") {
			w = stem
			break
		}
	}
	switch last := len(w) - 1; {
	case last < 2 || w[last] < 'a' || w[last] > 'z':
	case w[last] == 'y':
		return w[:last] + "i"
	case last > 2 && (w[last] == 'e' || w[last] == w[last-1]):
		return w[:last]
	}
	return w
}

// number does not take the digits of "utf8", nor the dash of "1-5" for a sign.
var number = lazy.Compile(`(?:^|[^\w.])(-?(?:0[xXoObB][\da-fA-F_]+|(?:\d{1,3}(?:,\d{3})+\b|\d[\d_]*)(?:\.\d+)?(?:[eE][+-]?\d+)?))`)

// Numbers returns the distinct numbers that a text states, in order.
func Numbers(text string) []float64 {
	var all []float64
	seen := map[float64]bool{}
	for _, match := range number().FindAllStringSubmatch(text, -1) {
		if value, ok := Number(strings.ReplaceAll(match[1], ",", "")); ok && !seen[value] {
			all = append(all, value)
			seen[value] = true
		}
	}
	return all
}

// Number reads a literal of Go or JavaScript.
func Number(literal string) (float64, bool) {
	if whole, err := strconv.ParseInt(strings.TrimSuffix(literal, "n"), 0, 64); err == nil {
		return float64(whole), true
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(literal, "_", ""), 64)
	return value, err == nil
}

// Format writes a number as a person would.
func Format(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// Brief puts a text on one line of about limit bytes.
func Brief(text string, limit int) string {
	return clip.Ends(strings.Join(strings.Fields(text), " "), limit)
}

// Count writes "1 call" or "2 calls".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
