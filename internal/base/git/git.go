// Package git asks a project's repository where it stands and what has changed.
// Without git or a repository, every answer is empty.
package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
)

// Head is what is checked out.
type Head struct {
	// Branch is empty on a detached head.
	Branch, Commit string
	dir            string
}

// Follows reports whether a commit is among the head's ancestors.
func (h Head) Follows(commit string) bool {
	return IsAncestor(context.Background(), h.dir, commit, h.Commit)
}

// IsAncestor reports whether a commit is another, or one of its ancestors.
func IsAncestor(ctx context.Context, dir, commit, of string) bool {
	return commit != "" && of != "" && askLine(ctx, dir, "merge-base", "--end-of-options", commit, of) == commit
}

// CurrentHead returns the head of the repository around dir.
func CurrentHead(ctx context.Context, dir string) Head {
	commit, branch, _ := strings.Cut(askLine(ctx, dir, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD"), "\n")
	if branch == "HEAD" {
		branch = ""
	}
	return Head{Branch: strings.TrimPrefix(branch, "refs/heads/"), Commit: commit, dir: dir}
}

// Tracked returns the files below dir that are in the index, by their slashed paths from there.
func Tracked(ctx context.Context, dir string) map[string]bool {
	files := map[string]bool{}
	for _, file := range splitNames(ask(ctx, dir, "ls-files", "-z")) {
		files[file] = true
	}
	return files
}

// Files returns the files below dir that are in the index or not ignored, by their slashed paths from there.
func Files(ctx context.Context, dir string) []string {
	return splitNames(ask(ctx, dir, "ls-files", "--cached", "--others", "--exclude-standard", "-z"))
}

func splitNames(answer string) []string {
	return strings.FieldsFunc(answer, func(r rune) bool { return r == 0 })
}

// Revision names the code below dir: the commit and, if tracked files differ from it, a digest of how.
func Revision(ctx context.Context, dir string) string {
	revision := CurrentHead(ctx, dir).Commit
	if diff := ask(ctx, dir, "diff-index", "--patch", "--full-index", "--relative", "HEAD", "--"); diff != "" {
		revision += fmt.Sprintf("+%.4x", sha256.Sum256([]byte(diff)))
	}
	return revision
}

// Mentioning returns the files below dir that hold a text, less the ignored ones. dir need be in no repository.
func Mentioning(ctx context.Context, dir, text string) []string {
	return splitNames(ask(ctx, dir, "grep", "--no-index", "--exclude-standard", "-I", "-l", "-z", "-F", "-e", text))
}

// Made returns when a commit was made, or the zero time.
func Made(ctx context.Context, dir, commit string) time.Time {
	text := askLine(ctx, dir, "show", "--no-patch", "--no-show-signature", "--format=%cI", commit)
	made, _ := time.Parse(time.RFC3339, text)
	return made
}
