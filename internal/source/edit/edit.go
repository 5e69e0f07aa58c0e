// Package edit changes byte ranges of source files. It never prints a file anew, so all other bytes
// stay as they are, and it writes nothing that is stale, broken or outside the project.
package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"fixloop/internal/source"
)

var (
	// ErrOverlap is the error for two edits of the same bytes.
	ErrOverlap = errors.New("two edits overlap")
	// ErrSyntax is the error for edits that leave a syntax error which the file did not have.
	ErrSyntax = errors.New("the edit does not parse")
)

// Edit puts Text in place of the bytes from Start up to End.
type Edit struct {
	Start, End int
	Text       string
}

// Overlaps reports whether two edits touch the same bytes, or start at the same place, which
// leaves their order open.
func (e Edit) Overlaps(other Edit) bool {
	return e.Start == other.Start || e.Start < other.End && other.Start < e.End
}

func (e Edit) growth() int { return len(e.Text) - (e.End - e.Start) }

// Splice returns a text with the edits made. All their offsets are those of the given text.
func Splice(text []byte, edits []Edit) ([]byte, error) {
	edits = sorted(edits)
	var out []byte
	done := 0
	for i, e := range edits {
		if e.Start < 0 || e.End < e.Start || e.End > len(text) {
			return nil, fmt.Errorf("an edit of bytes %d to %d lies outside the file", e.Start, e.End)
		}
		if i > 0 && e.Overlaps(edits[i-1]) {
			return nil, ErrOverlap
		}
		out = append(append(out, text[done:e.Start]...), e.Text...)
		done = e.End
	}
	return append(out, text[done:]...), nil
}

func sorted(edits []Edit) []Edit {
	return slices.SortedFunc(slices.Values(edits), func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
}

// Undo returns the edits that turn the result of some edits back into the text before them.
func Undo(before []byte, edits []Edit) []Edit {
	var undo []Edit
	shift := 0
	for _, e := range sorted(edits) {
		undo = append(undo, Edit{e.Start + shift, e.Start + shift + len(e.Text), string(before[e.Start:e.End])})
		shift += e.growth()
	}
	return undo
}

// Shift returns where a byte that no edit touches lies after the edits.
func Shift(offset int, edits []Edit) int {
	moved := offset
	for _, e := range edits {
		if e.End <= offset {
			moved += e.growth()
		}
	}
	return moved
}

// Apply returns a file with the edits made, and parsed again. An error that it had elsewhere may
// stay, since valid code can be newer than the grammar; any other is ErrSyntax.
func Apply(file *source.File, edits []Edit) (*source.File, error) {
	text, err := Splice(file.Text, edits)
	if err != nil {
		return nil, err
	}
	after, err := source.ParseAs(file.Language, file.Path, text)
	if err != nil {
		return nil, err
	}
	old := map[int]int{}
	for _, span := range file.Errors() {
		old[Shift(span.Start, edits)]++
	}
	written := Undo(file.Text, edits)
	for _, span := range after.Errors() {
		old[span.Start]--
		inside := slices.ContainsFunc(written, Edit{Start: span.Start, End: span.End}.Overlaps)
		if inside || old[span.Start] < 0 {
			return nil, fmt.Errorf("%w: %s would have a syntax error on line %d", ErrSyntax, file.Path, span.Line)
		}
	}
	return after, nil
}
