package grounding

import (
	"slices"

	"fixloop/internal/comprehend/words"
)

// name is the distinct stems that tell an identifier from others.
type name []string

// generic holds the stems that readers add to a name, or drop from it.
var generic = words.SetOf(words.Content("max maximum min minimum limit default option opts config value number count threshold bound"))

func newName(text string) name {
	all := slices.Compact(slices.Sorted(slices.Values(words.Content(text))))
	if particular := slices.DeleteFunc(slices.Clone(all), func(w string) bool { return generic[w] }); len(particular) > 0 {
		return particular
	}
	return all
}

// slack is how many words a claimed name may add to the code's. Without a
// bound, one name made of every identifier would fit every fact.
const slack = 2

// closeness is 0 for the names of different things, and highest for equal ones.
func (n name) closeness(other name) int {
	shared := count(n, func(w string) bool { return slices.Contains(other, w) })
	extra := len(n) + len(other) - 2*shared
	if shared == 0 || shared < min(len(n), len(other)) || extra > slack {
		return 0
	}
	return 1 + slack - extra
}

// within reports whether a text, as a set of stems, holds all of the name.
func (n name) within(text map[string]bool) bool {
	return len(n) > 0 && count(n, func(w string) bool { return text[w] }) == len(n)
}

func count[T any](items []T, holds func(T) bool) int {
	n := 0
	for _, item := range items {
		if holds(item) {
			n++
		}
	}
	return n
}
