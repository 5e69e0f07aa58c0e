// Package verify holds the rules by which a change is judged: which side of a project a file is on,
// and what four runs of a test amount to. It runs nothing.
package verify

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
)

// OnTestsSide reports whether two versions of a file differ only in what belongs to the tests.
// declares says that a runner found tests in it.
func OnTestsSide(name, one, other string, declares bool) bool {
	if project.Classify(name) == project.Test {
		return !isViteConfig(name)
	}
	examples, code := Examples(name, one)
	otherExamples, otherCode := Examples(name, other)
	if len(examples)+len(otherExamples) == 0 {
		return declares && splitterOf(name, one+other) == nil
	}
	isDocument := slices.Contains([]string{".md", ".rst", ".txt"}, path.Ext(name))
	return path.Ext(name) == ".rs" && code == otherCode || declares && (isDocument || code == otherCode)
}

func isViteConfig(name string) bool { return strings.HasPrefix(path.Base(name), "vite.config.") }

// squeeze makes a text the same in any layout.
func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

var remark = lazy.Compile(`(?m)(?:^|\s)#.*`)

var lockFiles = strings.Fields(`package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb
	composer.lock poetry.lock uv.lock pdm.lock Pipfile.lock mix.lock`)

// ChangesPackages reports whether the edit of a file changes the packages that are installed.
// A trial has only the present ones. Go, Cargo and Maven choose theirs at each build.
func ChangesPackages(name, before, after string) bool {
	switch base := path.Base(name); {
	case base == "package.json":
		return !sameKeys(before, after, json.Unmarshal, "dependencies", "devDependencies", "overrides", "resolutions")
	case base == "composer.json":
		return !sameKeys(before, after, json.Unmarshal, "require", "require-dev")
	case base == "pyproject.toml":
		keys := []string{"project.dependencies", "tool.poetry.dependencies", "dependency-groups"}
		return !sameKeys(before, after, toml.Unmarshal, keys...)
	case isRequirements(name):
		return squeeze(remark().ReplaceAllString(before, "")) != squeeze(remark().ReplaceAllString(after, ""))
	}
	return isLockFile(name)
}

func isLockFile(name string) bool { return slices.Contains(lockFiles, path.Base(name)) }

func isRequirements(name string) bool {
	return strings.HasPrefix(path.Base(name), "requirements") && path.Ext(name) == ".txt"
}

// IsSnapshot reports whether a file holds recorded results.
func IsSnapshot(name string) bool {
	return strings.Contains(name, "snap") || strings.Contains(name, "golden")
}

// MayConfigure reports whether a file of the code's side may also choose which tests run, as a Makefile can.
func MayConfigure(name string) bool {
	names := strings.Fields("Makefile makefile GNUmakefile Rakefile justfile CMakeLists.txt mix.exs")
	extensions := strings.Fields(".xml .gradle .kts .sh .mk .cmake .toml .json .jsonc .yml .yaml .ini .cfg")
	return isViteConfig(name) || slices.Contains(names, path.Base(name)) || slices.Contains(extensions, path.Ext(name))
}
