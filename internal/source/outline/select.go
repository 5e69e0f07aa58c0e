package outline

import (
	"cmp"
	"fmt"
	"strings"

	"fixloop/internal/source"
)

// Query chooses an item. Each field that is set must match.
type Query struct {
	Kind source.Kind
	// Name is the item's own, or that with the names around it: "Cart > adds", "LoginPage.submit".
	Name string
	// Line and Column lie in the item; of nested items the innermost is meant.
	Line, Column int
}

func (q Query) String() string {
	what := cmp.Or(string(q.Kind), "item")
	if q.Name != "" {
		what += fmt.Sprintf(" %q", q.Name)
	}
	if q.Line > 0 {
		what += fmt.Sprintf(" on line %d", q.Line)
	}
	return "the " + what
}

// Select returns the one item that a query matches. The error is source.ErrNotFound or a *source.AmbiguousError.
func (o *Outline) Select(q Query) (*Item, error) {
	offset := o.File.Offset(q.Line, q.Column)
	var matches []*Item
	for _, item := range o.Items {
		switch {
		case q.Kind != "" && item.Kind != q.Kind, q.Kind == "" && item.Kind == Data:
		case q.Name != "" && !item.isNamed(q.Name):
		case q.Line > 0 && (q.Line < item.Line || item.EndLine < q.Line):
		case q.Column > 0 && (offset < item.start || item.end <= offset):
		default:
			for q.Line > 0 && len(matches) > 0 && matches[len(matches)-1].end >= item.end {
				matches = matches[:len(matches)-1]
			}
			matches = append(matches, item)
		}
	}
	return o.only(q.String(), matches)
}

func (i *Item) isNamed(name string) bool {
	full := i.FullName()
	return full == name || strings.HasSuffix(full, " > "+name) || i.parent != nil && i.parent.Name+"."+i.Name == name
}

func (o *Outline) only(what string, matches []*Item) (*Item, error) {
	switch len(matches) {
	case 0:
		return nil, fmt.Errorf("%s was %w in %s", what, source.ErrNotFound, o.File.Path)
	case 1:
		return matches[0], nil
	}
	ambiguous := &source.AmbiguousError{What: what}
	for _, item := range matches {
		ambiguous.Matches = append(ambiguous.Matches, fmt.Sprintf("%s:%d:%d (%s %s)", o.File.Path, item.Line, item.Column, item.Kind, item.FullName()))
	}
	return nil, ambiguous
}
