package gotest

import (
	"bytes"
	"go/ast"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fixloop/internal/base/project"
)

// subtestPatterns selects the subtests, in the packages given, whose name may contain
// part. -run goes by level, so their parents must be found in the source.
func (p *codebase) subtestPatterns(packages []string, part string) []string {
	var patterns []string
	if len(packages) == 0 {
		packages = []string{"."}
	}
	for _, pattern := range packages {
		pkg, below := strings.CutSuffix(pattern, "/...")
		top := filepath.Join(p.workdir, pkg)
		if !strings.HasPrefix(pattern, ".") {
			top = p.dirOf(pkg)
		}
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && path != top && (!below || isIgnoredFolder(entry.Name())) {
				return fs.SkipDir
			}
			if strings.HasSuffix(path, "_test.go") {
				content, _ := os.ReadFile(path) // go says why, if it matters
				if bytes.Contains(bytes.ReplaceAll(content, []byte(" "), []byte("_")), []byte(part)) {
					patterns = append(patterns, p.file(path).subtestPatterns(part)...)
				}
			}
			return nil
		})
	}
	return patterns
}

func isIgnoredFolder(name string) bool { return name == "testdata" || project.IsForeignFolder(name) }

func (f *sourceFile) subtestPatterns(part string) (patterns []string) {
	if f == nil {
		return nil
	}
	tests := f.tests()
	for _, test := range f.functions() {
		if name := test.Name.Name; slices.Contains(tests, name) && !strings.Contains(name, part) {
			patterns = append(patterns, f.patternsUnder(name, test.Body, part)...)
		}
	}
	return patterns
}

func (f *sourceFile) patternsUnder(parent string, body ast.Node, part string) (patterns []string) {
	subtests := namedSubtests(body)
	for _, name := range slices.Sorted(maps.Keys(subtests)) {
		if strings.Contains(name, part) {
			patterns = append(patterns, exactly(parent+"/"+name))
		} else {
			patterns = append(patterns, f.patternsUnder(parent+"/"+name, subtests[name].Args[1], part)...)
		}
	}
	computesNames := false
	ast.Inspect(body, func(node ast.Node) bool {
		call, isCall := node.(*ast.CallExpr)
		isRun := isCall && calledName(call) == "Run" && len(call.Args) == 2
		computesNames = computesNames || isRun && literal(call.Args[0]) == ""
		return !isRun
	})
	if computesNames && f.hasText(body, part, true) {
		patterns = append(patterns, exactly(parent)+"/"+regexp.QuoteMeta(part))
	}
	return patterns
}

// hasText looks for a string that holds part in node, and in the file's tables that it names.
func (f *sourceFile) hasText(node ast.Node, part string, withTables bool) bool {
	for inner := range ast.Preorder(node) {
		switch inner := inner.(type) {
		case *ast.BasicLit:
			if strings.Contains(strings.ReplaceAll(literal(inner), " ", "_"), part) {
				return true
			}
		case *ast.Ident:
			if table := f.indexed().variables[inner.Name]; withTables && table != nil && f.hasText(table, part, false) {
				return true
			}
		}
	}
	return false
}
