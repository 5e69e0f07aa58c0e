package scan

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"fixloop/internal/base/git"
	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
)

// ignored returns the files that .gitignore names. Unlike project.Files, it also applies to tracked files and outside
// a repository. It fails rather than guess, since an ignored file may hold keys.
func ignored(ctx context.Context, root string, files []string) (map[string]bool, error) {
	hasRules := func(folder string) bool { return project.Holds(folder, ".gitignore", ".git") }
	isBelowRules := func(file string) bool {
		return slices.ContainsFunc(slices.Collect(project.Upwards(filepath.Join(root, file))), hasRules)
	}
	if !slices.ContainsFunc(files, isBelowRules) {
		return nil, nil
	}
	found, err := git.Ignored(ctx, topOfRules(ctx, root), root, files)
	if err != nil {
		return nil, fmt.Errorf("cannot tell which files .gitignore names: %w", err)
	}
	return found, nil
}

// topOfRules returns the top of the repository that root is part of, or else root.
func topOfRules(ctx context.Context, root string) string {
	for folder := range project.Upwards(root) {
		if folder != root && project.Holds(folder, ".git") {
			// A project in an ignored folder is no part of the repository.
			if found, _ := git.Ignored(ctx, folder, folder, []string{project.PathArg(folder, root)}); len(found) == 0 {
				return folder
			}
		}
	}
	return root
}

var (
	// notWorthDescribing matches more than project.Classify does. Leaving out real code here costs only one target.
	notWorthDescribing = lazy.Compile(`(?:^|/)third_party/|(?:^|/)(?:build|coverage|generated)/.*\.[cm]?[jt]sx?$|` +
		`\.(?:stories|min|bundle|config|generated|gen)\.[cm]?[jt]sx?$`)
	// mayHoldOwnCode matches folders that project.Classify takes for tests or builds, but that scripts also use for real code.
	mayHoldOwnCode = lazy.Compile(`(?i)(?:spec|cypress|benches|target|_build|venv)/`)
	generatedMark  = lazy.Compile(`(?im)^\s*(?://|/?\*).*` +
		`(?:@generated|generated.*do not (?:edit|modify)|auto-?generated (?:by|file|from))`)
)

// isSubject tells by its path whether a file is code that someone wrote and maintains.
func isSubject(path string) bool {
	kind := project.Classify(mayHoldOwnCode().ReplaceAllString(path, "src/"))
	return isSource(path) && kind == project.Own && !notWorthDescribing().MatchString(path)
}

// isGenerated goes by the file's header, or by lines so long that they must be minified.
func isGenerated(text []byte) bool {
	const header, minifiedLine = 2048, 500
	head := text[:min(len(text), header)]
	return bytes.Contains(bytes.ToLower(head), []byte("generated")) && generatedMark().Match(head) ||
		len(text) > minifiedLine*(bytes.Count(text, []byte("\n"))+1)
}
