package items

import (
	"context"
	"path"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/source/syntax"
)

// SourceFiles lists, from the root and in order, the files below a folder that fixloop can parse.
// It follows no link, and leaves out hidden folders, dependencies, and copies of the code or reports on it.
func SourceFiles(ctx context.Context, root, folder string) ([]string, error) {
	top := project.Abs(root, folder)
	all, err := project.Walk(ctx, top, "dist", "coverage", "playwright-report", "test-results", "testdata")
	var files []string
	for _, file := range all {
		if syntax.LanguageOf(file) != "" && !strings.HasSuffix(file, ".min.js") {
			files = append(files, path.Join(folder, file))
		}
	}
	return files, err
}
