package locator

// FindsControl reports whether a lookup finds one element whose markup shows that it answers to the user.
// A script may make any other element clickable, or nothing may.
func (p *Page) FindsControl(l Lookup) bool {
	found := p.find(l.path)
	return len(found) == 1 && found[0].actedOn(l.need).isControl()
}
