package redact

import (
	"iter"
	"slices"
	"strings"
)

// openingSize is how many of its first bytes a secret is filed under.
const openingSize = 3

// index finds any number of secrets in one pass, since every test's name is searched.
type index struct {
	spellings []secret
	byOpening map[string][]secret
	// hashes has those of the openings, to spare most places in a text the map.
	hashes [1 << 16]bool
}

// add keeps the first name that a value is given.
func (x *index) add(s secret) {
	if len(s.value) < openingSize {
		return
	}
	opening := s.value[:openingSize]
	isSame := func(known secret) bool { return known.value == s.value && known.partOf == s.partOf }
	if slices.ContainsFunc(x.byOpening[opening], isSame) {
		return
	}
	if x.byOpening == nil {
		x.byOpening = map[string][]secret{}
	}
	if s.outline == nil {
		x.spellings = append(x.spellings, s)
	}
	x.byOpening[opening] = append(x.byOpening[opening], s)
	x.hashes[hash(opening)] = true
}

// in yields each secret in text, with its offset.
func (x *index) in(text string) iter.Seq2[int, secret] {
	return func(yield func(int, secret) bool) {
		for at := 0; at+openingSize <= len(text); at++ {
			opening := text[at : at+openingSize]
			if !x.hashes[hash(opening)] {
				continue
			}
			for _, s := range x.byOpening[opening] {
				if strings.HasPrefix(text[at:], s.value) && !yield(at, s) {
					return
				}
			}
		}
	}
}

func hash(opening string) uint16 {
	return uint16(opening[0])<<10 ^ uint16(opening[1])<<5 ^ uint16(opening[2])
}
