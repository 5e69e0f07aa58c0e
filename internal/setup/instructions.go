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
	block := inStyleOf(text, blockStart+"\n"+strings.Replace(instructions, "COMMAND", fence+command+fence, 1)+blockEnd)

	before, rest, started := strings.Cut(text, blockStart)
	_, after, ended := strings.Cut(rest, blockEnd)
	switch {
	case strings.Count(text, blockStart) > 1 || strings.Count(text, blockEnd) != strings.Count(text, blockStart) || started && !ended:
		return "", errors.New("its fixloop markers do not make one pair: remove them, and run this again")
	case started:
		return before + block + after, nil
	case strings.TrimPrefix(text, "\uFEFF") == "":
		return text + block + "\n", nil
	case strings.HasSuffix(text, "\n"):
		return text + inStyleOf(text, "\n") + block + inStyleOf(text, "\n"), nil
	default:
		return text + inStyleOf(text, "\n\n") + block + inStyleOf(text, "\n"), nil
	}
}
