package setup

import (
	_ "embed"
	"errors"
	"strings"
)

const (
	blockStart = "<!-- fixloop:start -->"
	blockEnd   = "<!-- fixloop:end -->"
)

//go:embed instructions.md
var instructions string

// withBlock returns a file's text with one current block of instructions.
func withBlock(text, command string) (string, error) {
	command = strings.NewReplacer("\n", " ", "<!--", "<!\u200b--").Replace(command)
	fence := "`"
	for strings.Contains(command, fence) {
		fence += "`"
	}
	if fence != "`" {
		command = " " + command + " "
	}
	block := blockStart + "\n" + strings.Replace(instructions, "COMMAND", fence+command+fence, 1) + blockEnd

	switch starts, ends := markers(text, blockStart), markers(text, blockEnd); {
	case len(starts)+len(ends) == 0:
		return appended(text, block+"\n"), nil
	case len(starts) == 1 && len(ends) == 1 && starts[0] < ends[0]:
		return text[:starts[0]] + inStyleOf(text, block) + text[ends[0]+len(blockEnd):], nil
	}
	return "", errors.New("its fixloop markers do not make one pair: remove them, and run this again")
}

// markers returns where a marker stands in a text. In code it is only mentioned.
func markers(text, marker string) (offsets []int) {
	for _, span := range inert().FindAllStringIndex(text, -1) {
		if text[span[0]:span[1]] == marker {
			offsets = append(offsets, span[0])
		}
	}
	return offsets
}
