package project

import (
	"path"
	"slices"
	"strings"
)

var languageExtensions = strings.Fields(`.go .js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte .py .php .ex .erl .rs
	.java .kt .scala .cs .rb .swift .c .cc .cpp .h .hpp`)

// IsCode reports whether a file is in a language in which code under test is written.
func IsCode(file string) bool { return slices.Contains(languageExtensions, path.Ext(file)) }

// IsSource is IsCode, and holds for scripts and scenarios too.
func IsSource(file string) bool {
	return IsCode(file) || slices.Contains([]string{".exs", ".feature", ".sh"}, path.Ext(file))
}
