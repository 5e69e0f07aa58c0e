//go:build !cgo

package syntax

// Available reports whether this binary holds the grammars.
const Available = false

// Parse returns ErrUnavailable.
func Parse(Language, []byte) (*Node, error) { return nil, ErrUnavailable }
