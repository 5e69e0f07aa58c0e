package cargo

import (
	"cmp"
	"path/filepath"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
)

// outline holds a file's items by their paths from the file's own module.
type outline struct {
	functions map[string]function
	// modules are those in other files.
	modules map[string]moduleFile
}

type function struct {
	// first is the line of its attributes, and line its own.
	first, line, last int
	isTest            bool
}

// moduleFile is a file, and the folder that holds the files of the modules that it declares.
type moduleFile struct{ path, folder string }

func rootModule(path string) moduleFile { return moduleFile{path, filepath.Dir(path)} }

// declaration finds a test by its path. One that a macro made gets its function, or just its file.
func (s *sources) declaration(root, name string) (file string, line int) {
	module := rootModule(root)
	parts := strings.Split(name, "::")
	for start, end := 0, 1; end <= len(parts); end++ {
		o := s.outline(module)
		path := strings.Join(parts[start:end], "::")
		if f, found := o.functions[path]; found && (end == len(parts) || f.isTest) {
			return module.path, f.line
		}
		if inner, found := o.modules[path]; found {
			module = inner
			start = end
		}
	}
	return module.path, 0
}

// token matches what gives a file its outline, and the comments and literals that could be taken for that.
var token = lazy.Compile(`//.*|/\*(?s:.*?)\*/|\b[bc]?r(?:"[^"]*"|#"(?s:.*?)"#|##"(?s:.*?)"##|###"(?s:.*?)"###)|` +
	`"(?s:\\.|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|` +
	`#\[path\s*=\s*"([^"]*)"|#\[([\w:]*test\w*)|\bmod\s+((?:r#)?[\pL\pN_]+)\s*[{;]|\bfn\s+((?:r#)?[\pL\pN_]+)|[{}]`)

func (s *sources) outline(module moduleFile) *outline {
	o := s.outlines[module.path]
	if o == nil {
		o = readOutline(module, read(module.path))
		s.outlines[module.path] = o
	}
	return o
}

func readOutline(module moduleFile, source string) *outline {
	o := &outline{functions: map[string]function{}, modules: map[string]moduleFile{}}
	// Each open brace has the path of the module that it is in, and of the function that it is the body of.
	type scope struct{ prefix, function string }
	scopes := []scope{{}}
	line := 1
	counted := 0
	pathAttribute := ""
	testAttribute := 0
	awaitingBody := ""
	for _, at := range token().FindAllStringSubmatchIndex(source, -1) {
		line += strings.Count(source[counted:at[0]], "\n")
		counted = at[0]
		group := func(n int) string { return source[max(at[2*n], 0):max(at[2*n+1], 0)] }
		switch text, inner := group(0), scopes[len(scopes)-1]; {
		case at[2] >= 0:
			pathAttribute = group(1)
		case at[4] >= 0:
			testAttribute = cmp.Or(testAttribute, line)
		case at[6] >= 0 && strings.HasSuffix(text, "{"):
			scopes = append(scopes, scope{prefix: inner.prefix + group(3) + "::"})
		case at[6] >= 0:
			o.modules[inner.prefix+group(3)] = module.child(inner.prefix, group(3), pathAttribute)
			pathAttribute = ""
		case at[8] >= 0:
			awaitingBody = inner.prefix + group(4)
			if o.functions[awaitingBody].isTest {
				awaitingBody = ""
			} else {
				o.functions[awaitingBody] = function{first: cmp.Or(testAttribute, line), line: line, isTest: testAttribute > 0}
			}
			testAttribute = 0
		case text == "{":
			scopes = append(scopes, scope{inner.prefix, awaitingBody})
			awaitingBody = ""
		case text == "}" && len(scopes) > 1:
			if f, found := o.functions[inner.function]; found {
				f.last = line
				o.functions[inner.function] = f
			}
			scopes = scopes[:len(scopes)-1]
		}
	}
	return o
}

// child finds the file of `mod name;`, declared inside the inline modules of prefix.
func (m moduleFile) child(prefix, name, pathAttribute string) moduleFile {
	folder := filepath.Join(m.folder, strings.NewReplacer("::", "/", "r#", "").Replace(prefix))
	if pathAttribute != "" && prefix == "" {
		folder = filepath.Dir(m.path)
	}
	if pathAttribute != "" {
		return rootModule(project.Abs(folder, pathAttribute))
	}
	folder = filepath.Join(folder, strings.TrimPrefix(name, "r#"))
	if isFile(folder + ".rs") {
		return moduleFile{folder + ".rs", folder}
	}
	return moduleFile{filepath.Join(folder, "mod.rs"), folder}
}
