package locator

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// These and the weights below were tuned on real page changes; docs/locators.md has the method.
const (
	// leastScore is what a winner needs, and leastRephrased one that only a part of its caption vouches for.
	leastScore     = 3.5
	leastRephrased = 4.0
	// leastLead is how far it must be ahead of any rival.
	leastLead = 0.7
)

// evidence has what it is worth that a facet of two elements is alike, and its name in a reason.
var evidence = [...]struct {
	weight float64
	name   string
}{
	captions:     {2, "caption"},
	captionWords: {2, "caption"},
	identifiers:  {3, "identifier"},
	address:      {3, "address"},
	data:         {1.5, "attributes"},
	allWords:     {2, "words"},
	attributes:   {1, "attributes"},
	kind:         {1, "kind"},
	nearby:       {2, "neighbours"},
	ancestors:    {1.5, "container"},
	path:         {0.5, "container"},
}

// likeness is the evidence, by facet, that two elements are the same.
type likeness [len(evidence)]float64

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

func (l likeness) score() float64 { return sum(l[:]) }

// rarity has, for each facet, how many elements of one page have a term, on the page where more do.
type rarity [len(evidence)]map[uint32]int

func newRarity(pages ...[]Fingerprint) *rarity {
	var r rarity
	for f := range r {
		r[f] = map[uint32]int{}
		for _, page := range pages {
			counts := map[uint32]int{}
			for _, e := range page {
				for _, term := range e.Facets[f] {
					counts[term]++
					r[f][term] = max(r[f][term], counts[term])
				}
			}
		}
	}
	return &r
}

// worth counts a term the less, the more elements have it.
func (r *rarity) worth(f facet, ts terms) (total float64) {
	for _, term := range ts {
		total += 1 / math.Sqrt(float64(max(1, r[f][term])))
	}
	return total
}

func (r *rarity) compare(a, b *Fingerprint) (l likeness) {
	for f := range facet(len(l)) {
		shared := r.worth(f, a.Facets[f].shared(b.Facets[f]))
		whole := (r.worth(f, a.Facets[f]) + r.worth(f, b.Facets[f])) / 2
		switch {
		case shared == 0:
		case f == captions || f == identifiers: // one in common is enough
			l[f] = min(1, shared)
		case f < kind: // to share only what many have is worth little
			l[f] = shared / max(1, whole)
		default:
			l[f] = shared / whole
		}
		l[f] *= evidence[f].weight
	}
	return l
}

// match is an element of the new page, and how like the recorded one it is.
type match struct {
	*element
	is *Fingerprint
	likeness
}

// recognition compares a record with a page.
type recognition struct {
	*Record
	rarity *rarity
	need   need
	// all has the page's controls, and ranking those that could take the step, best first.
	all, ranking []match
	described    []Fingerprint
}

func (p *Page) recognition(l Lookup) recognition {
	was := l.Was.Element.Facets[kind]
	isPlainPeer := func(e *element) bool { return !e.isControl() && !was.has(controlKind) && was.has("<"+e.tag) }
	elements := keep(p.elements, func(e *element) bool { return e.isControl() || isPlainPeer(e) })
	described := fingerprints(elements)
	r := recognition{Record: l.Was, rarity: newRarity(l.Was.Controls, described), need: l.need, described: described}
	wasWritable := slices.ContainsFunc(writableRoles, was.has)
	for i, e := range elements {
		r.all = append(r.all, match{e, &described[i], r.rarity.compare(&r.Element, &described[i])})
		isWritable := slices.Contains(writableRoles, e.role())
		// A click does something to a button, and nothing to the field beside it.
		if isPlainPeer(e) || e.suits(l.need) && (l.need > clickable || isWritable == wasWritable) {
			r.ranking = append(r.ranking, r.all[i])
		}
	}
	slices.SortStableFunc(r.ranking, func(a, b match) int { return cmp.Compare(b.score(), a.score()) })
	return r
}

// isNamedAlike reports whether something of m's own vouches for it. Its place never does, nor do some
// of its words where others have been replaced: a new link among old ones is in the right place too.
func (r recognition) isNamedAlike(m match) bool {
	was, is := r.Element.Facets[captions], m.is.Facets[captions]
	isMarked := r.isIdentified(m) || r.sharesAlone(m, data)
	switch {
	case r.leadsAlike(m), isMarked && r.isRelabelled(m):
		return true
	case len(was) == 0 || len(is) == 0:
		isRare := func(term uint32) bool { return r.rarity[allWords][term] == 1 }
		return slices.ContainsFunc(r.Element.says().shared(m.is.says()), isRare) || m.isField() && r.shares(m, item)
	case m.inputType() == "password" && (isMarked || r.sharesAlone(m, kind)):
		return true
	}
	// Only a first caption counts here: "Edit Ann" and "Edit Bob" both show "Edit".
	return slices.Contains(is, was[0]) || slices.Contains(was, is[0]) || r.isRephrased(m)
}

// says returns the words of a caption or an icon, or else all that there are.
func (f *Fingerprint) says() terms {
	if len(f.Facets[captionWords]) > 0 {
		return f.Facets[captionWords]
	}
	return f.Facets[allWords]
}

// isRelabelled reports whether an identifier that m has kept outweighs its other caption. One that says nothing
// of either caption may name only a place, such as "primary", which another control can take.
func (r recognition) isRelabelled(m match) bool {
	was, is := r.Element.Facets[captionWords], m.is.Facets[captionWords]
	if len(was) == 0 || len(is) == 0 {
		return true
	}
	telling := slices.Concat(was, is)
	if !was.within(is) && !is.within(was) {
		// A word that stays among replaced ones is their object, unless it leads: "Preview order" is not "Pay order".
		telling = telling.without(was[1:].shared(is))
	}
	return len(telling.shared(r.Element.Facets[nameWords].shared(m.is.Facets[nameWords]))) > 0
}

// isRephrased reports whether a caption has only grown or shrunk, by words that stood around the shorter one.
// Any other word may name another thing, as in "iPhone case".
func (r recognition) isRephrased(m match) bool {
	was, is := r.Element.Facets, m.is.Facets
	implies := func(short, long [facets]terms) bool {
		said := slices.Concat(short[captionWords], short[allWords], short[title], hashed(someNumber))
		isPart := short[captionWords].within(slices.Concat(long[captionWords], long[nameWords]))
		return isPart && long[captionWords].within(said)
	}
	switch {
	case len(was[captionWords]) > 1 && slices.Equal(was[captionWords], is[captionWords]):
		return true
	case !implies(was, is) && !implies(is, was), r.differs(m, address), m.score() < leastRephrased:
		return false
	case r.was("link"):
		return true
	case m.suits(checkable): // "Pro" is not "Pro Plus"
		return false
	}
	// More than one word may be a second action, in any language.
	joinsTwo := strings.Contains(m.caption(), "&") || readWords(byCaption, m.caption()).has("and")
	return len(is[captionWords]) <= len(was[captionWords])+1 && !joinsTwo
}

func (r recognition) isIdentified(m match) bool {
	return r.sharesAlone(m, identifiers) || r.leadsAlike(m)
}

// leadsAlike leaves out an address with a number, which passes to another record.
func (r recognition) leadsAlike(m match) bool {
	return r.sharesAlone(m, address) && !hasDigit(m.address())
}

// was reports whether the recorded element was of a role or another kind.
func (r recognition) was(what string) bool { return r.Element.Facets[kind].has(what) }

func (r recognition) shares(m match, f facet) bool {
	return len(r.Element.Facets[f].shared(m.is.Facets[f])) > 0
}

// differs reports whether m and the recorded element both have a facet, and nothing of it in common.
func (r recognition) differs(m match, f facet) bool {
	return len(r.Element.Facets[f]) > 0 && len(m.is.Facets[f]) > 0 && !r.shares(m, f)
}

// sharesAlone reports whether m and the recorded element have a term that no other element has.
func (r recognition) sharesAlone(m match, f facet) bool {
	shared := r.Element.Facets[f].shared(m.is.Facets[f])
	return slices.ContainsFunc(shared, func(term uint32) bool { return r.rarity[f][term] == 1 })
}

// isTaken reports whether m is more like another element of the old page than like the recorded one.
// Between look-alikes, otherItem decides.
func (r recognition) isTaken(m match) bool {
	return slices.ContainsFunc(r.Controls, func(other Fingerprint) bool {
		return !r.Element.looksLike(&other) && r.rarity.compare(&other, m.is).score() > m.score()
	})
}

// best returns the first of the ranking, or the copy of it that is to be preferred.
func (r recognition) best() match {
	best := r.ranking[0]
	// Pages keep hidden copies of their controls for other screens.
	shown := keep(r.ranking, func(m match) bool { return m.shown(r.need) })
	if len(shown) > 0 && shown[0].score() > best.score()-leastLead {
		best = shown[0]
	}
	common := func(m match) int { return len(r.Element.telling().shared(m.is.telling())) }
	for _, m := range shown {
		if m.is.looksLike(best.is) && common(m) > common(best) {
			best = m
		}
	}
	return best
}

// choose returns the one element that the recorded one has become.
func (r recognition) choose(l Lookup) (choice, error) {
	if len(r.ranking) == 0 {
		return choice{}, errNothingAlike
	}
	best := r.best()
	var doubt string
	switch {
	case best.score() < leastScore || !r.isNamedAlike(best):
		doubt = "it is too unlike the element that the step found before"
	case r.isTaken(best):
		doubt = "that was there before, beside the element that the step found"
	case !best.reachable(r.need):
		doubt = unreachable
	default:
		doubt = cmp.Or(r.otherPart(best), r.otherItem(best), r.otherCard(best),
			outsideItem(l, best.element), contradiction(l, best.element))
	}
	if doubt != "" {
		return choice{}, doubted(best.element, doubt)
	}
	for _, rival := range r.ranking {
		if rival.score() > best.score()-leastLead && rival.shown(r.need) && !rival.standsFor(best) && !r.isTaken(rival) {
			return choice{}, tied(best.element, rival.element)
		}
	}
	return choice{best.element, best.why()}, nil
}

// standsFor reports whether it makes no difference which of two elements is taken.
func (m match) standsFor(other match) bool {
	// A menu's links may have no address, and pages repeat them.
	areLinks := m.address() != "" || m.isMenuLink() && other.isMenuLink()
	sameLink := areLinks && m.address() == other.address() && m.caption() == other.caption()
	return sameLink || m.isInside(other.element) || other.isInside(m.element) || m.is.looksLike(other.is)
}

func (m match) why() string {
	var alike []string
	for f, e := range evidence {
		if m.likeness[f] >= e.weight/2 && !slices.Contains(alike, e.name) {
			alike = append(alike, e.name)
		}
	}
	return fmt.Sprintf("%s is like the element that the step found before (%s)", m.element, strings.Join(alike, ", "))
}
