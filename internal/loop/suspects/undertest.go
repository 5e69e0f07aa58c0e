package suspects

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
)

var (
	codeExtensions = strings.Fields(`.go .js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte .py .php .ex .erl .rs
		.java .kt .scala .cs .rb .swift .c .cc .cpp .h .hpp`)
	generatedMark = lazy.Compile(`(?im)^\x{feff}?[ \t]*(?://|#|/?\*).*(?:@generated|\b(?:auto)?generated\b.*\bdo not (?:edit|modify))`)
)

// IsSource reports whether a file is in a programming language.
func IsSource(file string) bool {
	return slices.Contains(codeExtensions, path.Ext(file)) || slices.Contains([]string{".exs", ".feature", ".sh"}, path.Ext(file))
}

// headSize is how far into a file its generator's mark is looked for. A licence may come first.
const headSize = 4 << 10

// MayBeCode reports whether, by its path from the root, a file may be code under test.
func MayBeCode(file string) bool {
	if !fs.ValidPath(file) || !slices.Contains(codeExtensions, path.Ext(file)) || path.Base(file) == "setup.py" {
		return false
	}
	return project.Classify(file) == project.Own && !project.InForeignFolder(file)
}

func isGenerated(text string) bool {
	return generatedMark().MatchString(text[:min(len(text), headSize)])
}
