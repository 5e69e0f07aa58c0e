package verify

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"fixloop/internal/base/project"
)

// This file reads the signs of code that only stands in for real things in tests.

var (
	fixtureWords = strings.Fields("fixture fixtures golden goldens cassettes")
	// mockWords count only in scripts. A compiled mock holds no data, and must change with its interface.
	mockWords = strings.Fields("mocks fakes")
)

// FixtureWord returns the first part of a path that is named for such code, and the path up to its end.
func FixtureWord(name string) (word, prefix string) {
	isScript := ModuleName(name) != "" && path.Ext(name) != ".go"
	end := -1
	for part := range strings.SplitSeq(strings.ReplaceAll(name, ".", "/"), "/") {
		end += len(part) + 1
		if slices.Contains(fixtureWords, part) || isScript && slices.Contains(mockWords, part) {
			return part, name[:end]
		}
	}
	return "", ""
}

// RefersTo reports whether a file makes the code under a FixtureWord a part of the product.
// A manifest does so by an entry point, and code by an import or a quoted path.
func RefersTo(name, text, word string) bool {
	base := path.Base(name)
	if slices.Contains([]string{"package.json", "pyproject.toml", "setup.cfg"}, base) {
		entryPoint := `["' ](?:\./(?:[\w.-]+/)*|(?:\w+\.)+)` + word + `\b`
		return regexp.MustCompile(entryPoint).MatchString(Mix(name, text, "{}"))
	}
	isShipped := project.IsCode(name) && !configuresTool(base) && !strings.Contains(base, ".stories.")
	if own, _ := FixtureWord(name); own != "" || !isShipped {
		return false
	}
	const keyword, segments = `(?:import|from \S+ import|(?:pub\S* )?(?:use|mod)|alias) `, `[^"'\s*]*`
	imported := regexp.MustCompile(strings.Join([]string{
		`(?mi:^[ \t]*` + keyword + `[^#\n]*\b` + word + `\b)`,
		`(?m:^[ \t]*from \S*\b` + word + `\b\S* import)`,
		`["'](?:` + segments + `[/.])?` + word + `(?:[/.]` + segments + `)?["']`,
		onItsOwnLine(word),
	}, "|"))
	return slices.ContainsFunc(imported.FindAllString(text, -1), func(match string) bool { return !IsData(strings.Trim(match, `"'`)) })
}
