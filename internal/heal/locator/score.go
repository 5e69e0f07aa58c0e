package locator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// What evidence is worth, where 1 is the same words in the same kind of attribute.
const (
	sameFamily    = 0.95 // an id for a test id, a label for a placeholder
	otherFamily   = 0.85 // a caption for an id
	sideEvidence  = 0.75 // a class, address or type for anything else
	synonymCredit = 0.9
	ownCredit     = 0.9 // the word is in another of the element's names
	contextCredit = 0.8 // the word is in the section around it
	otherRole     = 0.85
	extraCost     = 0.15 // for each word of the name that nothing accounts for
	inexactCost   = 0.02

	// mostTokens keeps the comparison of two texts cheap; no name is longer.
	mostTokens = 40
)

// feature is one of the texts that name an element, or that a locator asks for.
type feature struct {
	trait  trait
	text   string
	tokens []string
	words  words
}

func newFeature(by trait, text string) feature {
	parts := tokens(by, text[:min(len(text), 10*mostTokens)])
	return feature{trait: by, text: text, tokens: parts[:min(len(parts), mostTokens)]}
}

func (e *element) features() []feature {
	var all []feature
	add := func(by trait, text string) {
		if f := newFeature(by, text); len(f.tokens) > 0 {
			all = append(all, f)
		}
	}
	for _, label := range e.labels() {
		add(byCaption, label)
	}
	if caption := e.caption(); caption != e.attr("placeholder") {
		add(byCaption, caption)
	}
	if e.has("aria-label") && e.isControl() && !e.isField() {
		add(byCaption, squeeze(e.spokenText()))
	}
	if e.holdsControl && e.heading != nil {
		add(byCaption, squeeze(e.heading.text()))
	}
	for _, a := range e.node.Attr {
		switch by := traitOf(a.Key); {
		case by == byClass:
			for class := range strings.FieldsSeq(a.Val) {
				add(by, class)
			}
		case a.Key == "value" && e.suits(checkable):
			add(byData, a.Val)
		case by > byPosition && by != byCaption:
			add(by, a.Val)
		}
	}
	return all
}

// surroundings returns the texts that say what part of the page e is in, up to the nearest heading.
func (e *element) surroundings() []feature {
	var all []feature
	for a := e.parent; a != nil; a = a.parent {
		all = append(all, keep(a.features(), func(f feature) bool { return f.trait != byData })...)
		if (a == e.parent || a.tag == "form") && a.fields <= 4 && !e.isField() {
			all = append(all, a.fieldNames()...)
		}
		if a.heading != nil && a.heading.tag != "h1" || a.tag == "li" || a.tag == "tr" {
			return all
		}
	}
	return append(all, newFeature(byCaption, e.page.topic))
}

func (e *element) fieldNames() []feature {
	if e.isField() {
		return []feature{newFeature(byCaption, e.caption()), newFeature(byName, e.attr("name"))}
	}
	var all []feature
	for _, inner := range e.children {
		if inner.fields > 0 {
			all = append(all, inner.fieldNames()...)
		}
	}
	return all
}

// query is what a hop says of its element.
type query struct {
	hop      hop
	features []feature
	need     need
}

func newQuery(h hop, n need) query {
	q := query{hop: h, need: n}
	for _, t := range h.tests {
		if t.trait.names() {
			q.features = append(q.features, newFeature(t.trait, t.text))
		}
	}
	return q
}

// comparison is how one element measures up to a query.
type comparison struct {
	element *element
	query   query
	score   float64
	// doubt is why the element must not be taken, whatever its score.
	doubt string
	// complete says that it has all the words asked for, and none that opposes them.
	complete bool

	known compounds
	names []feature
	best  feature // the name that shares most with the query
	// asked are the query's words; sought are those of them that must be accounted for.
	asked, sought, own, topic, context words
	shared, missing                    words
	// indirect says that the match rests on more than the same words in the element's own names.
	indirect bool
}

// newComparison reads the words of a query and of an element's names.
func newComparison(q query, e *element) *comparison {
	c := &comparison{element: e, query: q, names: e.features(), known: compounds{}}
	for _, f := range slices.Concat(q.features, c.names) {
		c.known.learn(f.tokens)
	}
	c.own, c.asked = c.read(c.names...), c.read(slices.Clone(q.features)...)
	c.sought = c.asked.weighty()
	if len(c.sought) == 0 {
		c.sought = keep(c.asked, func(w word) bool { return english().roles[w.meaning] == "" })
	}
	c.mergeRelatedWords()
	return c
}

// mergeRelatedWords reads a word of the element as the one sought, if they are akin and another word is shared outright.
func (c *comparison) mergeRelatedWords() {
	lacking := c.sought
	for _, name := range c.names {
		if name.trait != byType {
			lacking = lacking.without(name.words)
		}
	}
	if len(lacking) != 1 || len(c.sought) < 2 {
		return
	}
	c.own = nil
	for _, name := range c.names {
		for i, w := range name.words {
			if akin(w, lacking[0]) {
				name.words[i].meaning = lacking[0].meaning
			}
		}
		c.own = append(c.own, name.words...)
	}
}

// read gives each feature its words, and returns them all.
func (c *comparison) read(features ...feature) words {
	var all words
	for i, f := range features {
		features[i].words = c.known.words(f.tokens)
		for j, w := range features[i].words {
			invites := c.element.isField() && listed(invitations, w.text)
			features[i].words[j].light = w.light || invites || c.element.holdsControl && w.text == "new"
		}
		all = append(all, features[i].words...)
	}
	return all
}

func compare(q query, e *element) *comparison {
	c := newComparison(q, e)
	if !slices.ContainsFunc(c.sought, c.own.has) {
		return c
	}
	c.topic = c.read(newFeature(byCaption, e.page.topic))
	c.context = c.read(e.surroundings()...)
	c.best = slices.MaxFunc(c.names, func(a, b feature) int { return cmp.Compare(c.rate(a, nil), c.rate(b, nil)) })
	c.score = c.rate(c.best, c.own)
	if !c.hasRole() || c.clicksField() {
		c.score *= otherRole
	}
	c.splitSought()
	opposition := c.opposition()
	c.complete = opposition == "" && len(c.missing) == 0 && !c.clicksField()
	c.doubt = cmp.Or(opposition, c.brokenText(), c.otherAddress(), c.missingWord(), c.substitution(), c.extraWord(), c.misplacement())
	return c
}

// rate scores one name. With the element's own words, it gives credit for those found elsewhere.
func (c *comparison) rate(name feature, own words) float64 {
	credit := 0.0
	for _, w := range c.sought {
		switch at := name.words.index(w); {
		case at >= 0 && name.words[at].spelling == w.spelling:
			credit++
		case at >= 0:
			credit += synonymCredit
		case own.has(w):
			credit += ownCredit
		case own != nil && c.context.has(w):
			credit += contextCredit
		}
	}
	if credit == 0 {
		return 0
	}
	share := 1 - extraCost*float64(len(c.unexplained(name)))
	if len(name.words.without(c.asked))+len(c.asked.without(name.words)) > 0 {
		share -= inexactCost
	}
	return c.weight(name.trait) * credit / float64(len(c.sought)) * max(share, 2*extraCost)
}

func (c *comparison) weight(of trait) float64 {
	weight := sideEvidence
	for _, f := range c.query.features {
		switch {
		case f.trait == of:
			return 1
		case f.trait.identifies() && of.identifies(), f.trait.shows() && of.shows():
			weight = max(weight, sameFamily)
		case of.identifies(), of.shows():
			weight = max(weight, otherFamily)
		}
	}
	return weight
}

func (c *comparison) extras(name feature) words { return name.words.weighty().without(c.asked) }

// unexplained returns the words of a name that neither the query nor the page's topic accounts for.
func (c *comparison) unexplained(name feature) words {
	return keep(c.extras(name).without(c.topic), func(w word) bool { return !english().harmless[w.meaning] })
}

// splitSought divides the words sought into those that the element has and those that it lacks.
func (c *comparison) splitSought() {
	c.indirect = c.best.trait == byType
	for _, w := range c.sought {
		spelledAlike := func(other word) bool { return other.spelling == w.spelling }
		c.indirect = c.indirect || !slices.ContainsFunc(c.own, spelledAlike)
		if c.own.has(w) {
			c.shared = append(c.shared, w)
		} else if !c.context.has(w) || w.isVerb() {
			c.missing = append(c.missing, w)
		}
	}
}

// hasRole reports whether the element is the kind of control that the query names, if it names one.
func (c *comparison) hasRole() bool {
	e, h := c.element, c.query.hop
	if h.role != "" || h.tag != "" {
		return h.role == e.role() && h.role != "" || h.tag == e.tag || e.role() == "button" && (h.tag == "button" || h.tag == "input")
	}
	named := false
	for _, w := range c.asked {
		role := english().roles[w.meaning]
		if role == "" {
			continue
		}
		named = true
		if role == e.role() || e.isField() && !slices.Contains(pressableRoles, role) ||
			slices.ContainsFunc(c.names, func(f feature) bool { return f.words.has(w) }) {
			return true
		}
	}
	return !named
}

// clicksField reports whether a click would land in a text field, with nothing in the query that speaks of one.
func (c *comparison) clicksField() bool {
	h := c.query.hop
	speaksOfField := slices.ContainsFunc(c.asked, func(w word) bool { return english().roles[w.meaning] == "textbox" }) ||
		h.has(func(t trait) bool { return t == byPlaceholder }) || (h.role != "" || h.tag != "") && c.hasRole()
	return c.query.need == clickable && c.element.suits(fillable) && !speaksOfField
}

// why puts a comparison that has no doubt into words.
func (c *comparison) why() string {
	names := map[trait]string{
		byID: "id", byTestID: "test id", byName: "name", byData: "attribute", byClass: "class", byAddress: "address",
		byType: "type", byCaption: "caption", byPlaceholder: "placeholder", byTitle: "title",
	}
	return fmt.Sprintf("%s is the only close match, by its %s %q", c.element, names[c.best.trait], c.best.text)
}
