package source

import (
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/source/syntax"
)

// Outline lists what a file declares, in any language.
type Outline struct {
	// Lines holds the file's lines, without their endings.
	Lines []string
	// Declarations are in source order, each before those inside it.
	Declarations []Declaration
}

// OutlineOf reads a file by its syntax where there is a grammar, and otherwise by its indentation.
// Only the first gives owners, byte offsets and nodes. Only the second gives tests that have a title,
// such as Gherkin's scenarios: File.Blocks has those of a parsed file.
func OutlineOf(path, text string) Outline {
	text = withPlainNewlines(path, text)
	file, err := Parse(path, []byte(text))
	if err != nil {
		return OutlineByIndentation(path, text)
	}
	return Outline{strings.Split(text, "\n"), file.Declarations()}
}

// OutlineByIndentation uses no grammar, and so is several times faster.
func OutlineByIndentation(path, text string) Outline {
	text = withPlainNewlines(path, text)
	return Outline{strings.Split(text, "\n"), byIndentation(path, text)}
}

func withPlainNewlines(path, text string) string {
	text = strings.TrimPrefix(text, "\ufeff")
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if syntax.LanguageOf(path) == syntax.Python {
		return strings.ReplaceAll(text, "\r", "\n")
	}
	return text
}

var commentLine = lazy.Compile(`^\s*(?://|/\*|\*(?:\s|/|$)|#(?:[^\[]|$))`)

// Around returns the declarations that hold a line, outermost first.
// The comments right above a declaration count as a part of it.
func (o Outline) Around(line int) []Declaration {
	below := line
	for 1 <= below && below <= len(o.Lines) && commentLine().MatchString(o.Lines[below-1]) {
		below++
	}
	var around []Declaration
	for _, d := range o.Declarations {
		if d.Line <= below && line <= d.EndLine {
			around = append(around, d)
		}
	}
	return around
}
