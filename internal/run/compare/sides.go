package compare

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fixloop/internal/base/git"
	"fixloop/internal/base/project"
	"fixloop/internal/loop/verify"
	"fixloop/internal/run/trial"
)

// mostSearched bounds the files whose users are looked for.
const mostSearched = 20

// findHelpers notes the files of two versions that belong to the tests, though their names do not say so.
// It may run some of the cases that pass now.
func (b *Bench) findHelpers(ctx context.Context, l layout, before, after trial.Variant, passing []Case) {
	searched := 0
	for _, name := range differing(before, after) {
		extension := path.Ext(name)
		_, isKnown := l.helpers[name]
		usesTesting := extension == ".go" && verify.CanFailGoTests(before[name].Text()+after[name].Text())
		switch {
		case isKnown, l.isTest(name):
		case extension == ".rs":
			l.helpers[name] = l.isTestModule(name)
		case usesTesting && !l.isTested(name) && (strings.Contains("/"+name, "/internal/") || strings.Contains(name, "test")),
			slices.Contains([]string{".js", ".cjs", ".mjs", ".ts", ".tsx", ".php"}, extension) && l.isSetUp(name),
			l.isFixture(ctx, name):
			l.helpers[name] = true
		case searched == mostSearched:
		case verify.IsData(name):
			searched++
			l.helpers[name] = l.areTests(git.Mentioning(ctx, l.top, path.Base(name)))
		case usesTesting && before[name] != nil:
			searched++
			if l.helpers[name] = !l.isTested(name) && l.servedTests(ctx, name) != nil; !l.helpers[name] {
				b.doubtUsers(ctx, l, name, before[name], after, passing)
			}
		case extension != ".go" && verify.ModuleName(name) != "" && verify.MayAssert(before[name].Text()):
			searched++
			users := l.casesOf(l.servedTests(ctx, name), passing)
			l.helpers[name] = b.isCheck(ctx, l, name, before[name], after, users)
		}
	}
}

func (l layout) isTest(name string) bool { return project.Classify(l.fromRoot(name)) == project.Test }

// isTested reports whether a Go file has tests of its own: a file named for it, or any in a package of no other code.
func (l layout) isTested(name string) bool {
	files, _ := fs.Glob(os.DirFS(filepath.Join(l.top, path.Dir(name))), "*.go")
	isOtherCode := func(file string) bool { return file != path.Base(name) && !strings.HasSuffix(file, "_test.go") }
	return slices.Contains(files, strings.TrimSuffix(path.Base(name), ".go")+"_test.go") ||
		len(files) > 1 && !slices.ContainsFunc(files, isOtherCode)
}

// areTests reports whether there are users of a file, and all but the documentation are tests.
func (l layout) areTests(users []string) bool {
	return len(users) > 0 && !slices.ContainsFunc(users, func(user string) bool {
		return !l.isTest(user) && path.Ext(user) != ".md"
	})
}

// servedTests returns the files that import a module, if all are tests and none is the module's own.
func (l layout) servedTests(ctx context.Context, name string) []string {
	module := verify.ModuleName(name)
	users := slices.DeleteFunc(git.Mentioning(ctx, l.top, module), func(user string) bool {
		return user == name || path.Ext(user) == ".md" || !verify.Imports(trial.Present(l.top, user).Text(), module)
	})
	isOwn := func(user string) bool {
		return strings.Contains(path.Base(user), module) || path.Ext(name) == ".go" && path.Dir(user) == path.Dir(name)
	}
	if !l.areTests(users) || slices.ContainsFunc(users, isOwn) {
		return nil
	}
	return users
}

// casesOf returns the cases in some files, or all if one of those has none, since any test may then use it.
func (l layout) casesOf(files []string, all []Case) (cases []Case) {
	for _, file := range files {
		own := slices.DeleteFunc(slices.Clone(all), func(c Case) bool { return l.name(c.File) != file })
		if len(own) == 0 {
			return all
		}
		cases = append(cases, own...)
	}
	return cases
}

// isTestModule reports whether a Rust file is, or lies in, a module that is declared for tests alone.
func (l layout) isTestModule(name string) bool {
	const testsOnly = `#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub\S* )?mod `
	for module := strings.TrimSuffix(strings.TrimSuffix(name, ".rs"), "/mod"); module != "."; module = path.Dir(module) {
		declared := regexp.MustCompile(testsOnly + regexp.QuoteMeta(path.Base(module)) + `;`)
		for _, parent := range []string{".rs", "/mod.rs", "/lib.rs", "/main.rs"} {
			if declared.MatchString(trial.Present(l.top, path.Dir(module)+parent).Text()) {
				return true
			}
		}
	}
	return false
}

// isSetUp reports whether a runner's configuration, in a folder above a file, has it loaded before the tests.
func (l layout) isSetUp(name string) bool {
	for folder := path.Dir(name); ; folder = path.Dir(folder) {
		inFolder := strings.TrimSuffix(strings.TrimPrefix(name, folder+"/"), path.Ext(name))
		entries, _ := os.ReadDir(filepath.Join(l.top, folder))
		for _, entry := range entries {
			if verify.ConfiguresTests(entry.Name()) &&
				verify.Preloads(trial.Present(l.top, path.Join(folder, entry.Name())).Text(), inFolder) {
				return true
			}
		}
		if folder == "." {
			return false
		}
	}
}
