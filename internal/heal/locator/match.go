package locator

import "slices"

// find returns the elements that a path leads to, in the page's order.
func (p *Page) find(path []hop) []*element {
	found := []*element{p.root}
	for _, h := range path {
		found = p.follow(found, h)
	}
	return found
}

func (p *Page) follow(from []*element, h hop) []*element {
	if h.axis == picked {
		return pick(from, h.index)
	}
	return keep(p.along(from, h.axis), h.admits)
}

// along returns the elements on an axis of any of from, in one pass over the page.
func (p *Page) along(from []*element, a axis) []*element {
	source := make(map[*element]bool, len(from))
	for _, e := range from {
		source[e] = true
	}
	var reached []*element
	for _, e := range p.elements {
		before := e.parent
		if a == nextSibling || a == laterSibling {
			before = e.previous
		}
		if source[before] {
			reached = append(reached, e)
			source[e] = source[e] || a == descendant || a == laterSibling
		}
	}
	return reached
}

func (h hop) admits(e *element) bool {
	return (h.tag == "" || h.tag == e.tag) && (h.role == "" || h.role == e.role()) &&
		!slices.ContainsFunc(h.tests, func(t test) bool { return !t.holds(e) })
}

func pick(elements []*element, index int) []*element {
	if index < 0 {
		index += len(elements)
	}
	if index < 0 || index >= len(elements) {
		return nil
	}
	return elements[index : index+1]
}

func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}
