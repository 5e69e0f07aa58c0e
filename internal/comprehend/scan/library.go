package scan

import (
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"fixloop/internal/comprehend/ir"
	"fixloop/internal/source/syntax"
)

// library parses each file that the chosen targets need once. It implements target.Files.
type library struct {
	// root keeps an import, or a link, from reading outside the project.
	root  *os.Root
	files map[string]*ir.File
	built map[string]bool
	// private holds the files that were listed for the scan, and those that isIgnored was asked about.
	private   map[string]bool
	isIgnored func(file string) bool
	// scopes holds the units of each script, and each Go package, by their names.
	scopes map[string]map[string][]*ir.Unit
}

func newLibrary(ctx context.Context, root *os.Root, listing []listed) *library {
	l := &library{
		root:    root,
		files:   map[string]*ir.File{},
		built:   map[string]bool{},
		private: map[string]bool{},
		scopes:  map[string]map[string][]*ir.Unit{},
	}
	l.isIgnored = func(file string) bool {
		found, err := ignored(ctx, root.Name(), []string{file})
		return err != nil || found[file]
	}
	for _, file := range listing {
		l.private[file.path] = false
	}
	return l
}

// Private is true of what git ignores, which is where people keep their keys.
func (l *library) Private(file *ir.File) bool {
	if _, known := l.private[file.Path]; !known {
		l.private[file.Path] = l.isIgnored(file.Path)
	}
	return l.private[file.Path]
}

func read(root *os.Root, name string) ([]byte, error) {
	file, err := root.Open(filepath.FromSlash(name))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, syntax.MaxBytes+1))
}

// file returns nil for one that is missing or cannot be parsed.
func (l *library) file(name string) *ir.File {
	if _, tried := l.files[name]; !tried {
		l.files[name] = nil
		if text, err := read(l.root, name); err == nil {
			l.files[name], _ = ir.Parse(name, text)
		}
	}
	return l.files[name]
}

func (l *library) Declared(in *ir.File, name string) []*ir.Unit {
	scope := in.Path
	if in.IsGo() && l.isBuilt(in.Path) {
		scope = path.Dir(in.Path) + " " + in.Package
	}
	if l.scopes[scope] == nil {
		units := map[string][]*ir.Unit{}
		for _, file := range append(l.siblings(in), in) {
			for _, u := range file.Units {
				units[u.Name] = append(units[u.Name], u)
			}
		}
		delete(units, "_")
		l.scopes[scope] = units
	}
	return l.scopes[scope][name]
}

func (l *library) isBuilt(name string) bool {
	if _, known := l.built[name]; !known {
		l.built[name] = ir.IsBuilt(l.root.Name(), name)
	}
	return l.built[name]
}

func (l *library) siblings(of *ir.File) []*ir.File {
	if !of.IsGo() {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Join(l.root.Name(), path.Dir(of.Path))) // the file itself was read from there
	var siblings []*ir.File
	for _, entry := range entries {
		name := path.Join(path.Dir(of.Path), entry.Name())
		if name == of.Path || !strings.HasSuffix(name, ".go") || !entry.Type().IsRegular() || !l.isBuilt(name) {
			continue
		}
		if file := l.file(name); file != nil && file.Package == of.Package {
			siblings = append(siblings, file)
		}
	}
	return siblings
}

func (l *library) Imported(by *ir.File, module string) *ir.File {
	if by.IsGo() || !strings.HasPrefix(module, ".") {
		return nil
	}
	base := path.Join(path.Dir(by.Path), module)
	// TypeScript imports x.ts by the name that it will have once compiled.
	typeScript := strings.TrimSuffix(base, ".js") + ".ts"
	for _, name := range []string{base, typeScript, base + ".tsx", base + ".js", base + "/index.ts", base + "/index.js"} {
		if syntax.LanguageOf(name).IsScript() && l.file(name) != nil {
			return l.file(name)
		}
	}
	return nil
}
