package verify

import (
	"path"
	"slices"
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
	quotes   = lazy.Compile(`"""|'''`)
)

// Examples parts a file into its examples and the rest.
func Examples(name, text string) (examples []Example, rest string) {
	pattern := prompted()
	if path.Ext(name) == ".rs" {
		pattern = fenced()
	}
	var kept strings.Builder
	opener := "" // of the docstring that the text has reached
	for line := 1; ; {
		at := pattern.FindStringIndex(text)
		if at == nil {
			return examples, kept.String() + text
		}
		for _, found := range quotes().FindAllString(text[:at[0]], -1) {
			opener = found
		}
		if end := strings.Index(text[at[0]:at[1]], opener); end > 0 && pattern == prompted() {
			at[1] = at[0] + end
		}
		kept.WriteString(text[:at[0]])
		examples = append(examples, Example{line + strings.Count(text[:at[0]], "\n"), squeeze(text[at[0]:at[1]])})
		line, text = line+strings.Count(text[:at[1]], "\n"), text[at[1]:]
	}
}

// LostExamples returns those of a file's earlier version that a later one has neither kept nor only added prompts to.
func LostExamples(name, earlier, later string) (lost []Example) {
	before, _ := Examples(name, earlier)
	after, _ := Examples(name, later)
	for _, old := range before {
		at := slices.IndexFunc(after, func(e Example) bool { return e.Text == old.Text })
		if at < 0 {
			at = slices.IndexFunc(after, func(e Example) bool { return strings.HasPrefix(e.Text, old.Text+" >>> ") })
		}
		if at < 0 {
			lost = append(lost, old)
		} else {
			after = slices.Delete(after, at, at+1)
		}
	}
	return lost
}
