package verify

import (
	"path"
	"strings"

	"fixloop/internal/base/lazy"
)

// Example is a test that stands in a file's documentation.
type Example struct {
	Line int
	// Text is the same in any layout.
	Text string
}

var (
	// prompted runs from a prompt of Python or Elixir to a blank line. fenced is a block in a Rust doc comment.
	prompted = lazy.Compile(`(?m)^[ \t]*(?:>>>|iex(?:\(\d+\))?>).*(?:\n[ \t]*\S.*)*`)
	fenced   = lazy.Compile("(?m)^[ \\t]*//[/!] ?```.*(?:\\n[ \\t]*//[/!].*)*?\\n[ \\t]*//[/!] ?```")
	endOfDoc = lazy.Compile(`"""|'''`)
)

// Examples parts a file into its examples and the rest.
func Examples(name, text string) (examples []Example, rest string) {
	pattern := prompted()
	if path.Ext(name) == ".rs" {
		pattern = fenced()
	}
	var kept strings.Builder
	for line := 1; ; {
		at := pattern.FindStringIndex(text)
		if at == nil {
			return examples, kept.String() + text
		}
		if end := endOfDoc().FindStringIndex(text[at[0]:at[1]]); end != nil && pattern == prompted() {
			at[1] = at[0] + end[0]
		}
		kept.WriteString(text[:at[0]])
		examples = append(examples, Example{line + strings.Count(text[:at[0]], "\n"), squeeze(text[at[0]:at[1]])})
		line, text = line+strings.Count(text[:at[1]], "\n"), text[at[1]:]
	}
}
