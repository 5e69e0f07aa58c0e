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
	isReferredTo bool
	// tested holds the folders of that name that have tests of their own.
	tested []string
	// namesakes holds the texts of the tests that are named for it.
	namesakes []string
}

func (l layout) isFixture(ctx context.Context, name string) bool {
	word, prefix := verify.FixtureWord(l.fromRoot(name))
	if word == "" || !project.IsCode(name) {
		return false
	}
	use, isKnown := l.fixtures[word]
	if !isKnown {
		use = l.useOf(ctx, word)
		l.fixtures[word] = use
	}
	module := verify.ModuleName(name)
	importsIt := func(test string) bool { return module != "" && verify.Imports(test, module) }
	return !use.isReferredTo && !slices.Contains(use.tested, prefix) && !slices.ContainsFunc(use.namesakes, importsIt)
}

func (l layout) useOf(ctx context.Context, word string) (use fixtureUse) {
	read := func(name string) string { return trial.Present(l.top, name).Text() }
	files, _ := project.Files(ctx, l.top) // it fails only when the run is stopped
	for _, name := range files {
		own, prefix := verify.FixtureWord(l.fromRoot(name))
		if own == word && project.Classify(path.Base(name)) == project.Test && len(verify.TestHeadings(read(name))) > 0 {
			use.tested = append(use.tested, prefix)
		}
	}
	for _, user := range git.Mentioning(ctx, l.top, word) {
		if !l.isTest(user) {
			use.isReferredTo = use.isReferredTo || verify.RefersTo(l.fromRoot(user), read(user), word)
		} else if strings.Contains(path.Base(user), word) {
			if text := read(user); len(verify.TestHeadings(text)) > 0 {
				use.namesakes = append(use.namesakes, text)
			}
		}
	}
	return use
}
