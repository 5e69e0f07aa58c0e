package flow

import (
	"path"
	"strings"

	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

// Modules resolves imports among a set of files. It holds each file under the last segment of the
// names that it can be imported by.
type Modules map[string][]module

type module struct{ stem, path string }

// IsJSON reports whether a file is data, which the JavaScript grammar reads as one expression.
func IsJSON(file string) bool { return path.Ext(file) == ".json" }

// stem drops the extension, since TypeScript imports x.ts as x.js.
func stem(file string) string {
	if syntax.LanguageOf(file).IsScript() || IsJSON(file) {
		return strings.TrimSuffix(file, path.Ext(file))
	}
	return file
}

// NewModules takes paths from the root, with forward slashes.
func NewModules(paths []string) Modules {
	m := Modules{}
	for _, file := range paths {
		name := stem(file)
		m[path.Base(name)] = append(m[path.Base(name)], module{name, file})
		if folder := path.Dir(name); path.Base(name) == "index" {
			m[path.Base(folder)] = append(m[path.Base(folder)], module{folder, file})
		}
	}
	return m
}

// Resolve returns the files that an import may mean. An alias such as @pages/login is matched by its end.
func (m Modules) Resolve(from, specifier string) []string {
	relative := strings.HasPrefix(specifier, ".")
	wanted := stem(strings.TrimLeft(specifier, "@~#/"))
	if relative {
		wanted = stem(path.Join(path.Dir(from), specifier))
	} else if !strings.ContainsAny(specifier, "@~#/") {
		return nil // a package
	}
	var files []string
	for _, candidate := range m[path.Base(wanted)] {
		if candidate.stem == wanted || !relative && strings.HasSuffix(candidate.stem, "/"+wanted) {
			files = append(files, candidate.path)
		}
	}
	return files
}

// Imports returns the files that a file imports or requires.
func (m Modules) Imports(f *source.File) []string {
	var files []string
	for n := range f.Root.All() {
		name := n.Child("source")
		if isRequire(f, n) {
			name = n.Child("arguments").Item(0)
		}
		if specifier, ok := f.String(name); ok {
			files = append(files, m.Resolve(f.Path, specifier)...)
		}
	}
	return files
}

func isRequire(f *source.File, n *syntax.Node) bool {
	function := n.Child("function")
	return function.Is("import") || function.Is("identifier") && f.Code(function) == "require"
}
