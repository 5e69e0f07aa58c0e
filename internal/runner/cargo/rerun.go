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

// mostSiblings keeps a doctest's rerun command short enough to read.
const mostSiblings = 8

// Rerun implements runner.Runner, with one command for each target.
func (r Runner) Rerun(of event.Invocation, _ string, tests []event.Test) []runner.Command {
	line, isTest := parseCommandLine(of.Args)
	whole := runner.Command{Args: of.Args, Dir: of.Dir, Env: of.Env}
	if !isTest {
		return nil
	} else if len(tests) == 0 || slices.ContainsFunc(tests, func(t event.Test) bool { return t.Suite == "" }) {
		return []runner.Command{whole}
	}
	bySuite := map[string][]event.Test{}
	for _, test := range tests {
		bySuite[test.Suite] = append(bySuite[test.Suite], test)
	}
	root, _ := runner.FindRoot(r, r.Dir(whole))
	namesPackage := line.cargo.Has(packageFlags...) || r.Marks(root) == runner.Workspace
	var commands []runner.Command
	for _, suite := range slices.Sorted(maps.Keys(bySuite)) {
		whole.Args = line.rerun(parseSuite(suite), bySuite[suite], namesPackage).words()
		commands = append(commands, whole)
	}
	return commands
}

func (l commandLine) rerun(t target, tests []event.Test, namesPackage bool) commandLine {
	l.cargo = append(l.cargo.Without(targetFlags...), flags(t.flags()...)...)
	if namesPackage {
		l.cargo = append(flags("-p", t.pkg), l.cargo.Without(packageFlags...)...)
	}
	if slices.ContainsFunc(tests, func(t event.Test) bool { return t.Name == "" || t.Name == unnamed || t.Selector == wholeTarget }) {
		return l
	}
	var filters []string
	if t.kind != doctests {
		filters = []string{"--exact"}
	}
	for _, test := range tests {
		filter := test.Name
		if t.kind == doctests {
			filter = doctestFilter(test.Name)
		}
		if !slices.Contains(filters, filter) {
			filters = append(filters, filter)
		}
	}
	if t.kind == doctests && len(tests) == 1 {
		for sibling := range strings.FieldsSeq(tests[0].Selector) {
			filters = append(filters, "--skip", sibling)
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
func doctestSiblings(name string, all []string) string {
	var ends []string
	filter := doctestFilter(name)
	for _, other := range all {
		doc, _ := parseDoctest(other)
		if end := strconv.Itoa(doc.line) + ")"; strings.Contains(other, filter) && !strings.Contains(name, end) {
			ends = append(ends, end)
		}
	}
	if slices.Sort(ends); len(ends) > mostSiblings {
		return ""
	}
	return strings.Join(slices.Compact(ends), " ")
}
