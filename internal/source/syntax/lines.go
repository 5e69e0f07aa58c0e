package syntax

import (
	"bytes"
	"slices"
)

// Lines holds the offset at which each line of a file starts.
type Lines []int

// NewLines indexes the lines of a text.
func NewLines(text []byte) Lines {
	starts := Lines{0}
	offset := 0
	for line := range bytes.Lines(text) {
		offset += len(line)
		if line[len(line)-1] == '\n' {
			starts = append(starts, offset)
		}
	}
	return starts
}

// Of returns the line that holds a byte, counted from 1.
func (l Lines) Of(offset int) int {
	line, _ := slices.BinarySearch(l, offset+1)
	return line
}
