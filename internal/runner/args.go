package runner

import (
	"slices"
	"strings"
)

// Arg is one flag with its value, or one operand.
type Arg struct {
	// Flag is the flag as typed, less its value; it is empty for an operand.
	Flag  string
	Value string
	// Words is how the user wrote it.
	Words []string
}

// Args is a parsed command line that can be put back together as it was typed.
type Args []Arg

// ParseArgs splits words into flags and operands. valued lists the flags that take the next word.
func ParseArgs(words []string, valued []string) Args {
	return ParseArgsWith(words, func(flag string, _ []string) int {
		if slices.Contains(valued, flag) {
			return 1
		}
		return 0
	})
}

// ParseArgsWith asks takes how many of the following words belong to a flag that has no "=".
// A "--" is a flag whose Words hold all that follows it.
func ParseArgsWith(words []string, takes func(flag string, following []string) int) Args {
	var args Args
	for i := 0; i < len(words); i++ {
		word := words[i]
		flag, value, joined := strings.Cut(word, "=")
		switch {
		case word == "--":
			return append(args, Arg{Flag: word, Words: words[i:]})
		case !strings.HasPrefix(word, "-") || word == "-":
			args = append(args, Arg{Value: word, Words: words[i : i+1]})
		case joined || i+1 == len(words):
			args = append(args, Arg{Flag: flag, Value: value, Words: words[i : i+1]})
		default:
			taken := takes(flag, words[i+1:])
			args = append(args, Arg{Flag: flag, Value: strings.Join(words[i+1:i+1+taken], " "), Words: words[i : i+1+taken]})
			i += taken
		}
	}
	return args
}

// Value returns the value of the last of the given flags, and whether there is one.
func (a Args) Value(flags ...string) (string, bool) {
	for _, arg := range slices.Backward(a) {
		if slices.Contains(flags, arg.Flag) {
			return arg.Value, true
		}
	}
	return "", false
}

// Has reports whether any of the flags is there.
func (a Args) Has(flags ...string) bool {
	_, found := a.Value(flags...)
	return found
}

// Without leaves out the given flags. The empty flag stands for the operands.
func (a Args) Without(flags ...string) Args {
	return slices.DeleteFunc(slices.Clone(a), func(arg Arg) bool { return slices.Contains(flags, arg.Flag) })
}

// Operands returns the arguments that are neither flags nor their values.
func (a Args) Operands() []string {
	var operands []string
	for _, arg := range a {
		if arg.Flag == "" {
			operands = append(operands, arg.Value)
		}
	}
	return operands
}

// Words puts the command line back together.
func (a Args) Words() []string {
	var words []string
	for _, arg := range a {
		words = append(words, arg.Words...)
	}
	return words
}
