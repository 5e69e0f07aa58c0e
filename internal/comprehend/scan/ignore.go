package scan

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/comprehend/words"
)

// rule is a line of a .gitignore.
type rule struct {
	// dir is the folder of that file, with forward slashes and one at its end.
	dir, pattern     string
	negated, dirOnly bool
}

type rules []rule

// rulesAbove reads the rules that reach dir from the folders above it in its repository.
func rulesAbove(dir string) rules {
	folders := slices.Collect(project.Upwards(dir))
	top := folders[len(folders)-1]
	if !project.Holds(top, ".git") {
		return nil
	}
	found := rules{}.with(top, filepath.Join(".git", "info", "exclude"))
	for _, folder := range slices.Backward(folders[1:]) {
		found = found.with(folder, ".gitignore")
	}
	return found
}

// Braces mean nothing to git.
var braces = strings.NewReplacer("{", `\{`, "}", `\}`)

func (r rules) with(dir, name string) rules {
	file := filepath.Join(dir, name)
	// Git follows no link here either. One to a device could be read for ever.
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return r
	}
	text, _ := os.ReadFile(file) // one that cannot be read has no rules
	r = slices.Clip(r)
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if line = strings.TrimRight(line, " \r\n"); line == "" || line[0] == '#' {
			continue
		}
		next := rule{dir: strings.TrimSuffix(filepath.ToSlash(dir), "/") + "/"}
		line, next.negated = strings.CutPrefix(line, "!")
		line, next.dirOnly = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		if strings.HasSuffix(line, "/**") { // all inside a folder, but not the folder
			line += "/*"
		}
		next.pattern = braces.Replace(strings.TrimPrefix(line, "/"))
		r = append(r, next)
	}
	return r
}

func (r rules) ignore(path string, isDir bool) bool {
	path = filepath.ToSlash(path)
	for _, rule := range slices.Backward(r) {
		if matched, _ := doublestar.Match(rule.pattern, strings.TrimPrefix(path, rule.dir)); matched && (isDir || !rule.dirOnly) {
			return !rule.negated
		}
	}
	return false
}

// isIgnored reports whether a rule hides one file of the project, or a folder on the way to it.
func isIgnored(root, file string) bool {
	ignored, place, names := rulesAbove(root), root, strings.Split(file, "/")
	for i, name := range names {
		ignored, place = ignored.with(place, ".gitignore"), filepath.Join(place, name)
		if ignored.ignore(place, i < len(names)-1) {
			return true
		}
	}
	return false
}

var (
	foreignFolders = words.Set("node_modules vendor third_party bower_components jspm_packages testdata")
	// These are good names for a Go package, so they only hide scripts.
	scriptFolders = words.Set("dist build coverage generated __generated__ test tests __tests__ __mocks__ __fixtures__ e2e")

	testOrBuilt = lazy.Compile(`_test\.\w+$|\.(?:test|spec|e2e-spec|cy|stories|d|min|bundle|config|generated|gen)\.[cm]?[jt]sx?$`)
	generated   = lazy.Compile(`(?im)^\s*(?://|/?\*).*(?:@generated|generated.*do not (?:edit|modify)|auto-?generated (?:by|file|from))`)
)

func isForeignFolder(name string) bool { return foreignFolders[name] || strings.HasPrefix(name, ".") }

// isSubject tells by its path whether a file is code that someone wrote and maintains.
func isSubject(path string) bool {
	inScriptFolder := slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool { return scriptFolders[name] })
	return !testOrBuilt().MatchString(path) && (strings.HasSuffix(path, ".go") || !inScriptFolder)
}

// isGenerated goes by the file's header, or by lines so long that they must be minified.
func isGenerated(text []byte) bool {
	const header, minifiedLine = 2048, 500
	head := text[:min(len(text), header)]
	return bytes.Contains(bytes.ToLower(head), []byte("generated")) && generated().Match(head) ||
		len(text) > minifiedLine*(bytes.Count(text, []byte("\n"))+1)
}
