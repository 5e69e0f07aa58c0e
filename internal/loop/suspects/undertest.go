package suspects

import (
	"io/fs"
	"path"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
)

var generatedMark = lazy.Compile(`(?im)^\x{feff}?[ \t]*(?://|#|/?\*).*(?:@generated|\b(?:auto)?generated\b.*\bdo not (?:edit|modify))`)

// headSize is how far into a file its generator's mark is looked for. A licence may come first.
const headSize = 4 << 10

// MayBeCode reports whether, by its path from the root, a file may be code under test.
func MayBeCode(file string) bool {
	if !fs.ValidPath(file) || !project.IsCode(file) || path.Base(file) == "setup.py" {
		return false
	}
	return project.Classify(file) == project.Own && !project.InForeignFolder(file)
}

func isGenerated(text string) bool {
	return generatedMark().MatchString(text[:min(len(text), headSize)])
}
