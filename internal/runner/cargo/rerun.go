package cargo

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/event"
	"fixloop/internal/runner"
)

const (
	// mostSiblings keeps a doctest's rerun command short enough to read.
	mostSiblings = 8
	// longestFilters stays within the limit of Windows' command lines.
	longestFilters = 24_000
)

// A Selector is a list of words: these, and the ends of the names of doctests to skip.
const (
	// wholeTarget marks a custom harness, which takes no filter.
	wholeTarget = "whole"
	// samePackages marks a build with features. Cargo unifies those over the packages
	// that a command selects, so with -p a failing test could pass, or not exist.
	samePackages = "same-packages"
)

func (d *decoder) selector(words ...string) string {
	if d.featured {
		words = append(words, samePackages)
	}
	return strings.Join(words, " ")
}

func anyMarked(tests []event.Test, word string) bool {
	return slices.ContainsFunc(tests, func(t event.Test) bool { return slices.Contains(strings.Fields(t.Selector), word) })
}

// rerun gives one command for each target.
func (c call) rerun(_ string, tests []event.Test) []runner.Command {
	bySuite := map[string][]event.Test{}
	for _, test := range tests {
		if test.Suite == "" {
			return []runner.Command{c.command}
		}
		bySuite[test.Suite] = append(bySuite[test.Suite], test)
	}
	root, _ := runner.FindRoot(marks, c.dir)
	namesPackage := c.line.cargo.Has(packageFlags...) || marks(root) == runner.Workspace
	var commands []runner.Command
	for _, suite := range slices.Sorted(maps.Keys(bySuite)) {
		command := c.command
		command.Args = c.line.rerun(parseSuite(suite), bySuite[suite], namesPackage).words()
		commands = append(commands, command)
	}
	return commands
}

func (l commandLine) rerun(t target, tests []event.Test, namesPackage bool) commandLine {
	l.cargo = append(l.cargo.Without(targetFlags...), flags(t.flags()...)...)
	if namesPackage && !anyMarked(tests, samePackages) {
		l.cargo = append(flags("-p", t.pkg), l.cargo.Without(packageFlags...)...)
	}
	var filters []string
	for _, test := range tests {
		filter := test.Name
		if t.kind == doctests {
			filter = doctestFilter(test.Name)
		}
		// A custom harness may give a test a name that reads as a flag.
		if test.Name == "" || test.Name == unnamed || strings.HasPrefix(filter, "-") {
			return l
		}
		filters = append(filters, filter)
	}
	slices.Sort(filters)
	filters = slices.Compact(filters)
	switch {
	case anyMarked(tests, wholeTarget), len(strings.Join(filters, " ")) > longestFilters:
		return l
	case t.kind != doctests:
		filters = slices.Insert(filters, 0, "--exact")
	case len(tests) == 1:
		for word := range strings.FieldsSeq(tests[0].Selector) {
			if word != samePackages {
				filters = append(filters, "--skip", word)
			}
		}
	}
	return l.filtered(filters)
}

// filtered puts the given harness arguments in place of the command's own filters.
func (l commandLine) filtered(filters []string) commandLine {
	l.cargo = l.cargo.Without("")
	l.harness = append(l.harness.Without("", "--exact", "--"), runner.ParseArgs(filters, harnessValued)...)
	return l
}

// doctestFilter is one word of a doctest's name, since rustdoc splits its arguments at spaces.
func doctestFilter(name string) string {
	doc, _ := parseDoctest(name)
	words := strings.Fields(cmp.Or(doc.item, doc.file, name))
	return slices.MaxFunc(append(words, ""), func(a, b string) int { return len(a) - len(b) })
}

// doctestSiblings lists, by the ends of their names, the other doctests that one's filter matches.
func doctestSiblings(name string, all []string) []string {
	var ends []string
	filter := doctestFilter(name)
	for _, other := range all {
		if !strings.Contains(other, filter) {
			continue
		}
		doc, _ := parseDoctest(other)
		if end := strconv.Itoa(doc.line) + ")"; !strings.Contains(name, end) {
			ends = append(ends, end)
		}
		if len(ends) > mostSiblings {
			return nil
		}
	}
	slices.Sort(ends)
	return slices.Compact(ends)
}
