package compare

import (
	"context"
	"path"
	"slices"
	"strings"

	"fixloop/internal/base/git"
	"fixloop/internal/base/project"
	"fixloop/internal/loop/verify"
	"fixloop/internal/run/trial"
)

// Code under a name such as fixtures or mocks belongs to the tests, unless the project treats it as it does its other code.

// fixtureUse is what a project does with the code under one such name.
type fixtureUse struct {
	// isProduct says that other code refers to it, or that it holds tests.
	isProduct bool
	// namesakes holds the texts of the tests that are named for it.
	namesakes []string
}

func (l layout) isFixture(ctx context.Context, name string) bool {
	word := verify.FixtureWord(l.fromRoot(name))
	if word == "" || !project.IsCode(name) {
		return false
	}
	use, isKnown := l.fixtures[word]
	if !isKnown {
		use = l.useOf(ctx, word)
		l.fixtures[word] = use
	}
	module := verify.ModuleName(name)
	isTested := module != "" && slices.ContainsFunc(use.namesakes, func(test string) bool { return verify.Imports(test, module) })
	return !use.isProduct && !isTested
}

func (l layout) useOf(ctx context.Context, word string) (use fixtureUse) {
	isUnder := func(name string) bool { return verify.FixtureWord(l.fromRoot(name)) == word }
	files, _ := project.Files(ctx, l.top) // it fails only when the run is stopped
	use.isProduct = slices.ContainsFunc(files, func(name string) bool {
		return isUnder(name) && project.IsCode(name) && project.Classify(path.Base(name)) == project.Test
	})
	for _, user := range git.Mentioning(ctx, l.top, word) {
		switch base := path.Base(user); {
		case !project.IsCode(user), isUnder(user), verify.ConfiguresTool(base):
		case !l.isTest(user):
			use.isProduct = use.isProduct || verify.RefersTo(trial.Present(l.top, user).Text(), word)
		case strings.Contains(base, word):
			use.namesakes = append(use.namesakes, trial.Present(l.top, user).Text())
		}
	}
	return use
}
