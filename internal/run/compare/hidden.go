package compare

import (
	"context"
	"slices"

	"fixloop/internal/loop/history"
)

// unhidden returns a failed test under its real name. The history has none with a secret in it,
// so the name comes from this run or, if the test is gone, from a run of its old file.
func (c *comparison) unhidden(ctx context.Context, entry Stopped) Case {
	test := entry.Case
	switch {
	case test.Outside || entry.Is(test.Test):
	case entry.Is(entry.Now):
		test.Test = entry.Now
	case len(c.names) > 0 && (entry.Reach == history.Asked || slices.Contains(c.names, c.name(test.File))):
		c.ask(ctx, c.oldTests.variant, []Case{test})
		for _, run := range c.oldTests.runs {
			if at := slices.IndexFunc(run.cases, func(heard Case) bool { return entry.Is(heard.Test) }); at >= 0 {
				test.Test = run.cases[at].Test
			}
		}
	}
	return test
}
