package redact

import (
	"iter"
	"slices"
)

// openingSize is how many of its first bytes a secret is filed under.
const openingSize = 3

// index finds any number of secrets in one pass, since every test's name is searched.
type index struct {
	// spellings are the secrets that stand by themselves.
	spellings []secret
	byValue   map[string][]secret
	// lengths has those of the values with each opening.
	lengths map[string][]int
	// hashes has those of the openings, to spare most places in a text the map.
	hashes [1 << 16]bool
}

// add keeps the first name that a value is given.
func (x *index) add(s secret) {
	if len(s.value) < openingSize {
		return
	}
	opening := s.value[:openingSize]
	isSame := func(known secret) bool { return known.partOf == s.partOf && known.before == s.before }
	if slices.ContainsFunc(x.byValue[s.value], isSame) {
		return
	}
	if x.byValue == nil {
		x.byValue, x.lengths = map[string][]secret{}, map[string][]int{}
	}
	if s.outline == nil && s.before == 0 {
		x.spellings = append(x.spellings, s)
	}
	x.byValue[s.value] = append(x.byValue[s.value], s)
	if !slices.Contains(x.lengths[opening], len(s.value)) {
		x.lengths[opening] = append(x.lengths[opening], len(s.value))
	}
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
			for _, length := range x.lengths[opening] {
				if at+length > len(text) {
					continue
				}
				for _, s := range x.byValue[text[at:at+length]] {
					if !yield(at, s) {
						return
					}
				}
			}
		}
	}
}

func hash(opening string) uint16 {
	return uint16(opening[0])<<10 ^ uint16(opening[1])<<5 ^ uint16(opening[2])
}
