package php

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/event"
)

// namer gives the tests of one run their identities and selectors.
type namer struct {
	root string
	// project is the folder of the main codeception.yml.
	project string
	seen    map[event.Identity]int
	// needs holds the direct dependencies of each Class::method that has any.
	needs map[string][]string
}

func newNamer(root string, launched record) *namer {
	n := &namer{root: root, project: launched.Dir, seen: map[event.Identity]int{}, needs: map[string][]string{}}
	if config, given := parseArgs(codeception, launched.Argv).Value("-c", "--config"); given {
		n.project = project.Abs(launched.Dir, config)
		if strings.HasSuffix(config, ".yml") {
			n.project = filepath.Dir(n.project)
		}
	}
	return n
}

// next names a test that is to be counted.
func (n *namer) next(from testRecord) event.Test {
	test := n.name(from, false)
	n.seen[test.Identity()]++
	test.Occurrence = n.seen[test.Identity()] - 1
	return test
}

// takeBack makes the next test of this name the same test: a further attempt.
func (n *namer) takeBack(test event.Test) {
	test.Occurrence = 0
	n.seen[test.Identity()]--
}

func (n *namer) name(from testRecord, whole bool) event.Test {
	test := event.Test{Suite: from.Class, Name: from.Method + from.DataSet, File: from.File, Line: from.Line}
	s := selector{Env: from.Env, Signature: from.Signature, Whole: whole && from.Method != "", Needs: n.allNeeds(from)}
	s.Classless = from.Class == "" && from.File != ""
	if s.Classless {
		test.Suite = project.PathArg(n.root, from.File)
	}
	if from.Env != "" {
		test.Suite += " (" + from.Env + ")"
	}
	if from.Project == n.project {
		s.Suite = from.Suite
	}
	test.Selector = s.String()
	return test
}

// allNeeds follows dependencies through the tests named so far, which a test's own precede.
func (n *namer) allNeeds(from testRecord) []string {
	if len(from.Needs) == 0 {
		return nil
	}
	all := map[string]bool{}
	for _, needed := range from.Needs {
		if !strings.Contains(needed, "::") {
			needed = strings.Replace(needed, ":", "::", 1)
		}
		all[needed] = true
		for _, further := range n.needs[needed] {
			all[further] = true
		}
	}
	needs := slices.Sorted(maps.Keys(all))
	n.needs[from.Class+"::"+from.Method] = needs
	return needs
}
