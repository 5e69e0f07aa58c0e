package suspects

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
)

var (
	codeExtensions = strings.Fields(`.go .js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte .py .php .ex .erl .rs
		.java .kt .scala .cs .rb .swift .c .cc .cpp .h .hpp`)
	foreignFolders = strings.Fields(`node_modules vendor site-packages dist-packages testdata`)
	// Go goes by the names of files, and has real packages named like these.
	testOrBuiltFolders = strings.Fields(`test tests spec e2e cypress benches __tests__ __mocks__ __fixtures__ dist _build target venv`)

	testName = lazy.Compile(`[._](?:test|spec|cy)\.\w+$|^test_.*\.py$|^(?:conftest|tests|setup)\.py$|^tests\.rs$` +
		`|(?:Tests?|Cest|Cept)\.(?:php|java|kt|scala|cs|swift)$|^(?:jest|vitest|vite|playwright|codecept)\.(?:conf|setup)`)
	generatedName = lazy.Compile(`\.(?:min\.js|d\.[cm]?ts)$|_pb2(?:_grpc)?\.py$`)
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
	name, extension := path.Base(file), path.Ext(file)
	if !fs.ValidPath(file) || !slices.Contains(codeExtensions, extension) || testName().MatchString(name) || generatedName().MatchString(name) {
		return false
	}
	folders := strings.Split(file, "/")
	if folders[0] == "deps" && (extension == ".ex" || extension == ".erl") {
		return false
	}
	return !slices.ContainsFunc(folders[:len(folders)-1], func(folder string) bool {
		return IsForeign(folder) || extension != ".go" && slices.Contains(testOrBuiltFolders, strings.ToLower(folder))
	})
}

// IsForeign reports whether a folder of this name never holds code under test.
func IsForeign(folder string) bool {
	return strings.HasPrefix(folder, ".") || slices.Contains(foreignFolders, folder)
}

func isGenerated(text []byte) bool { return generatedMark().Match(text[:min(len(text), headSize)]) }
