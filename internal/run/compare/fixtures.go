package compare

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"fixloop/internal/base/git"
	"fixloop/internal/base/project"
	"fixloop/internal/loop/verify"
	"fixloop/internal/run/trial"
)

// Code in a folder such as fixtures or snapshots may be the tests' data, or a package of that name. Its users tell which.

// dataFolder is all the folders of one such name.
type dataFolder struct {
	layout
	// naming holds the code and the tests elsewhere that mention it, and inside its own code.
	naming, inside []string
	texts          map[string]string
	// tests are all of the project's, and stems those of its code elsewhere.
	tests []string
	stems map[string]bool
}

// isFixture reports whether a file of code lies in such a folder, for the tests of other code.
func (l layout) isFixture(ctx context.Context, name string) bool {
	word := project.DataFolder(l.fromRoot(name))
	if word == "" || !project.IsCode(name) {
		return false
	}
	if l.dataFolders[word] == nil {
		l.dataFolders[word] = l.readDataFolder(ctx, word)
	}
	return l.dataFolders[word].servesTests(name, map[string]bool{})
}

func (l layout) readDataFolder(ctx context.Context, word string) *dataFolder {
	f := &dataFolder{layout: l, texts: map[string]string{}, stems: map[string]bool{}}
	holds := func(name string) bool { return project.DataFolder(l.fromRoot(name)) == word }
	f.naming = slices.DeleteFunc(git.Mentioning(ctx, l.top, word), func(name string) bool {
		return holds(name) || !project.IsSource(name)
	})
	files, _ := project.Files(ctx, l.top) // with none, the users elsewhere decide
	for _, name := range files {
		switch {
		case !project.IsCode(name):
		case l.isTest(name):
			f.tests = append(f.tests, name)
		case holds(name):
			f.inside = append(f.inside, name)
		default:
			f.stems[stem(name)] = true
		}
	}
	for _, name := range slices.Concat(f.naming, f.inside) {
		f.texts[name] = trial.Present(l.top, name).Text()
	}
	return f
}

func (f *dataFolder) servesTests(name string, asked map[string]bool) bool {
	asked[name] = true
	if f.isUnderTest(name) {
		return false
	}
	module := verify.ModuleName(name)
	isNoUser := func(user string) bool {
		text := f.texts[user]
		return user == name || !strings.Contains(text, cmp.Or(module, stem(name))) || module != "" && !verify.Imports(text, module)
	}
	outside, inside := slices.DeleteFunc(slices.Clone(f.naming), isNoUser), slices.DeleteFunc(slices.Clone(f.inside), isNoUser)
	if len(outside)+len(inside) == 0 {
		// A test may read the whole folder. Where code needs no import, a framework may find a class that nothing names.
		return module != "" && f.areTests(f.naming)
	}
	return (len(outside) == 0 || f.areTests(outside)) &&
		!slices.ContainsFunc(inside, func(user string) bool { return !asked[user] && !f.servesTests(user, asked) })
}

// isUnderTest reports whether a file has tests of its own: beside it, or named for it and for no code elsewhere.
func (f *dataFolder) isUnderTest(name string) bool {
	folder, own := path.Dir(name), stem(name)
	return slices.ContainsFunc(f.tests, func(test string) bool {
		return path.Dir(test) == folder || !f.stems[own] && strings.Contains(path.Base(test), own)
	})
}
