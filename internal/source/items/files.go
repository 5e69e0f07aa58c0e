package items

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/source/edit"
	"fixloop/internal/source/syntax"
)

// generatedFolders hold copies of the code, or reports on it.
var generatedFolders = []string{"dist", "coverage", "playwright-report", "test-results", "testdata"}

// SourceFiles lists, from the root and in order, the files below a folder that fixloop can parse.
// It follows no link, and leaves out hidden folders, dependencies and generated folders.
func SourceFiles(ctx context.Context, root, folder string) ([]string, error) {
	var files []string
	top := project.Abs(root, folder)
	err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case path == top:
			return err
		case entry.IsDir():
			name := entry.Name()
			if err != nil || strings.HasPrefix(name, ".") || edit.IsForeign(name) || slices.Contains(generatedFolders, name) || project.Holds(path, "pyvenv.cfg") {
				return fs.SkipDir
			}
		case entry.Type().IsRegular() && syntax.LanguageOf(path) != "" && !strings.HasSuffix(path, ".min.js"):
			relative, err := filepath.Rel(root, path)
			files = append(files, filepath.ToSlash(relative))
			return err
		}
		return nil
	})
	return files, err
}
