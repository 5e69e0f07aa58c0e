package locator

import (
	"cmp"
	"errors"
	"hash/crc32"
	"slices"
	"strings"
	"unicode"
)

// RecordVersion changes when records that were made before no longer compare with those made now.
// That includes any change to the facets or to how words are read.
const RecordVersion = 7

const (
	// mostControls bounds a record. Those nearest to its element are kept.
	mostControls = 1500
	// neighbours is how many controls on each side describe an element's place, and mostAncestors how many around it.
	neighbours    = 3
	mostAncestors = 8
	// mostPurposeWords bounds what is kept of a form, which may span the page.
	mostPurposeWords = 20
	// largestItem is how much text an item of a list may have before its heading stands for it.
	largestItem = 2000
)

// Record is a step's element in a run that passed, and the elements that it could be confused with.
type Record struct {
	Element Fingerprint `json:"element"`
	// Controls is mostly the same for all the steps on one page.
	Controls []Fingerprint `json:"controls"`
}

// Fingerprint is what is kept of an element.
type Fingerprint struct {
	// Index tells it from the others of its page, and is no evidence.
	Index int `json:"index"`
	// InRow says that it is in a table with a header, which holds data and is no layout.
	InRow  bool          `json:"row,omitempty"`
	Facets [facets]terms `json:"facets"`
	// WholeCard is the facet card with nothing left out. It may be most of the page, so only a step's element has it.
	WholeCard terms `json:"card,omitzero"`
}

// terms are the hashes of words and values. They keep a record small, and do not keep its words from being guessed.
type terms []uint32

func hashed(texts ...string) terms {
	all := terms{}
	for _, text := range texts {
		if term := crc32.ChecksumIEEE([]byte(text)); text != "" && !slices.Contains(all, term) {
			all = append(all, term)
		}
	}
	return all
}

func (ts terms) has(text string) bool { return slices.Contains(ts, crc32.ChecksumIEEE([]byte(text))) }

func (ts terms) shared(others terms) terms {
	return keep(ts, func(term uint32) bool { return slices.Contains(others, term) })
}

func (ts terms) without(others terms) terms {
	return keep(ts, func(term uint32) bool { return !slices.Contains(others, term) })
}

func (ts terms) within(others terms) bool { return len(ts.shared(others)) == len(ts) }

// facet is one aspect of an element.
type facet int

const (
	// What the element is.
	captions     facet = iota // each whole
	captionWords              // in their order, or else those of its icon
	identifiers               // id, test id and name, each whole
	address
	data       // the data attributes that name it
	allWords   // of its captions, identifiers, classes and address
	attributes // the others, and its classes
	// Where it is.
	kind
	nearby // the captions of the controls beside it
	ancestors
	path
	// These only guard a choice.
	nameWords // of its identifiers
	item      // the other texts of its row, card or list item, each whole
	card      // the other texts of the elements around it, each whole
	title     // the words of the heading before it, and of its dialog
	purpose   // the words of its form's or dialog's identifiers and buttons
	shape     // equal for the look-alikes of a list
	facets
)

// Record describes the element that the probe marked.
func (p *Page) Record() (Record, error) {
	i := slices.IndexFunc(p.elements, func(e *element) bool { return e.has(targetMark) })
	if i < 0 {
		return Record{}, errors.New("no element of the page is marked")
	}
	target := cmp.Or(p.elements[i].closest((*element).isControl), p.elements[i])
	peers := keep(p.elements, func(e *element) bool { return e.isControl() || !target.isControl() && e.tag == target.tag })
	at := slices.Index(peers, target)
	from := max(0, min(at-mostControls/2, len(peers)-mostControls))
	record := Record{Controls: fingerprints(peers[from:min(len(peers), from+mostControls)])}
	record.Element = record.Controls[at-from]
	record.Element.WholeCard = target.wholeCard(&record.Element, record.Controls)
	return record, nil
}

// Follows reports whether p is where a passing test got to between two of its steps: it has at least half of
// the other controls that had appeared by the later step or, if none had, of those that had stayed.
func (p *Page) Follows(earlier, later *Record) bool {
	expected := captionsOf(later.Controls).without(later.Element.Facets[captions])
	if appeared := expected.without(captionsOf(earlier.Controls)); len(appeared) > 0 {
		expected = appeared
	}
	found := expected.shared(captionsOf(fingerprints(keep(p.elements, (*element).isControl))))
	return 2*len(found) >= len(expected)
}

func captionsOf(controls []Fingerprint) (all terms) {
	for _, control := range controls {
		all = append(all, control.Facets[captions].without(all)...)
	}
	return all
}

// fingerprints describes elements of one page, which are in the page's order.
func fingerprints(elements []*element) []Fingerprint {
	all := make([]Fingerprint, len(elements))
	// alike counts the elements of each shape inside an element.
	type place struct {
		shape  uint32
		inside *element
	}
	alike := map[place]int{}
	containerWords := remembered((*element).containerWords)
	purposeTerms := remembered(func(form *element) terms { return hashed(form.purposeWords()...) })
	for i, e := range elements {
		all[i] = e.fingerprint()
		f := &all[i].Facets
		var around []string
		for a, depth := e.parent, 0; a != nil; a, depth = a.parent, depth+1 {
			alike[place{f[shape][0], a}]++
			if depth < mostAncestors {
				around = append(around, containerWords(a)...)
			}
		}
		f[ancestors] = hashed(around...)
		f[title] = hashed(e.title().meanings()...)
		if form := e.parent.closest((*element).isForm); form != nil {
			f[purpose] = purposeTerms(form)[:min(len(purposeTerms(form)), mostPurposeWords)]
		}
	}
	for i, e := range elements {
		f := &all[i].Facets
		for _, other := range all[max(0, i-neighbours):min(len(all), i+neighbours+1)] {
			names := other.Facets[captions]
			if other.Index != e.index && len(names) > 0 && !slices.Contains(f[nearby], names[0]) {
				f[nearby] = append(f[nearby], names[0])
			}
		}
		lookAlikes := func(a *element) int { return alike[place{f[shape][0], a}] }
		f[item] = hashed(e.itemTexts(lookAlikes)...)
		f[card] = cardReader{e: e, lookAlikes: lookAlikes}.read()
	}
	return all
}

func remembered[T any](describe func(*element) T) func(*element) T {
	known := map[*element]T{}
	return func(e *element) T {
		if _, isKnown := known[e]; !isKnown {
			known[e] = describe(e)
		}
		return known[e]
	}
}

// fingerprint has the facets that do not depend on other elements.
func (e *element) fingerprint() Fingerprint {
	var texts [facets][]string
	for _, n := range e.names() {
		meanings := n.words.weighty().meanings()
		texts[allWords] = append(texts[allWords], meanings...)
		switch {
		case n.trait.shows():
			texts[captions] = append(texts[captions], cmp.Or(n.words.whole(), n.text))
			texts[captionWords] = append(texts[captionWords], n.words.terms()...)
		case n.trait.identifies() && n.trait != byData:
			texts[nameWords] = append(texts[nameWords], keep(meanings, func(m string) bool { return !hasDigit(m) })...)
		}
	}
	icon := e.iconWords().meanings()
	texts[captionWords] = append(texts[captionWords], icon...)
	texts[allWords] = append(texts[allWords], icon...)
	for _, a := range e.node.Attr {
		by := traitOf(a.Key)
		pair := a.Key + "=" + a.Val[:min(len(a.Val), longestName)]
		lasts := by.identifies() && isHandWritten(a.Val) && !e.isNumbered(a.Key)
		switch {
		case by == byClass:
			texts[attributes] = append(texts[attributes], strings.Fields(a.Val)...)
		case a.Key == "value", a.Key == "style", strings.HasPrefix(a.Key, markPrefix), by == byAddress, by.shows():
		case !strings.ContainsFunc(a.Val, unicode.IsLetter): // a bare number is a position or a size
		case lasts && by == byName && e.suits(checkable) && !hasDigit(e.attr("value")): // the name is that of a group
			texts[identifiers] = append(texts[identifiers], readWords(by, a.Val+" "+e.attr("value")).gist())
		case lasts && by != byData:
			texts[identifiers] = append(texts[identifiers], readWords(by, a.Val).gist())
		case lasts && len(readWords(by, a.Val)) > 1: // one word is often a style or a state
			texts[data] = append(texts[data], pair)
		default:
			texts[attributes] = append(texts[attributes], pair)
		}
	}
	texts[address] = []string{e.address()}
	texts[kind] = []string{"<" + e.tag, e.role(), e.attr("type")}
	if e.isControl() {
		texts[kind] = append(texts[kind], controlKind)
	}
	tags := ""
	for a := e.parent; a != nil; a = a.parent {
		tags += "/" + a.tag
		texts[path] = append(texts[path], tags)
	}
	texts[path] = texts[path][:min(len(texts[path]), mostAncestors)]
	texts[shape] = []string{e.tag + e.attr("type") + tags + " " + cmp.Or(texts[captions]...) + strings.Join(icon, " ")}
	f := Fingerprint{Index: e.index, InRow: e.columnHeader() != nil}
	for i := range texts {
		f.Facets[i] = hashed(texts[i]...)
	}
	return f
}

const controlKind = "a control"
