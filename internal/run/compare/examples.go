package compare

import (
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/loop/verify"
	"fixloop/internal/run/trial"
)

// No variant can part a file's examples from its code, so where both have changed, no trial can judge them.

// exampleLine reports whether a case is in the documentation of a file, and where.
func (c *comparison) exampleLine(name string, test Case) (line int, isIn bool) {
	if !strings.HasSuffix(name, ".rs") {
		return test.Line, c.name(test.File) == name
	}
	file, rest, isExample := strings.Cut(test.Name, " - ")
	_, _ = fmt.Sscanf(rest[strings.LastIndex(rest, "(")+1:], "line %d", &line) // it stays 0 if the name has none
	return line, isExample && strings.HasSuffix(name, file)
}

func (c *comparison) lostExamples(name string) []verify.Example {
	return verify.LostExamples(name, c.before[name].Text(), c.after[name].Text())
}

// isDraftExample reports whether a case is an example that was edited, in a file that keeps all its committed ones.
func (c *comparison) isDraftExample(test Case, committed trial.Variant) bool {
	return slices.ContainsFunc(c.names, func(name string) bool {
		_, isIn := c.exampleLine(name, test)
		return isIn && len(c.lostExamples(name)) > 0 &&
			len(verify.LostExamples(name, committed[name].Text(), c.after[name].Text())) == 0
	})
}

// editedExamples returns the old cases that held a lost example: those that start last before one.
func (c *comparison) editedExamples(old []Case) map[key]bool {
	edited := map[key]bool{}
	for _, name := range c.code {
		for _, lost := range c.lostExamples(name) {
			start, holders := 0, []Case(nil)
			for _, test := range old {
				if line, isIn := c.exampleLine(name, test); isIn && start < line && line <= lost.Line {
					start, holders = line, []Case{test}
				} else if isIn && line == start {
					holders = append(holders, test)
				}
			}
			for _, test := range holders {
				edited[test.key()] = true
			}
		}
	}
	return edited
}

// doubtExamples withholds a finding from the tests in the documentation of a file that has lost an example.
func (c *comparison) doubtExamples(some subjects) {
	for _, name := range c.code {
		if len(some) == 0 || len(c.lostExamples(name)) == 0 {
			continue
		}
		for _, s := range some {
			if _, isIn := c.exampleLine(name, s.old); isIn {
				s.OldTests = untold("its example was edited together with the code of the same file")
				s.Edited = true
			}
		}
	}
}
