package source

import (
	"errors"
	"fmt"
	"go/scanner"
	"strings"

	"fixloop/internal/source/syntax"
)

// ErrNotFound is the error of a search that matches nothing.
var ErrNotFound = errors.New("not found")

// AmbiguousError is the error of a search with several equally good matches.
type AmbiguousError struct {
	What string
	// Matches describes each match, with its place.
	Matches []string
}

func (e *AmbiguousError) Error() string {
	return fmt.Sprintf("%s is ambiguous: it matches %s", e.What, strings.Join(e.Matches, ", "))
}

// Errors returns the parts of the file that did not parse. Valid code that is newer than the
// grammars has some too, so compare them before and after a change instead of asking for none.
func (f *File) Errors() []Span {
	var spans []Span
	list, _ := errors.AsType[scanner.ErrorList](f.goErrors)
	for _, problem := range list {
		spans = append(spans, f.Span(problem.Pos.Offset, problem.Pos.Offset))
	}
	f.Root.Walk(func(n *syntax.Node) bool {
		if n.Broken {
			spans = append(spans, SpanOf(n))
		}
		return true
	})
	return spans
}
