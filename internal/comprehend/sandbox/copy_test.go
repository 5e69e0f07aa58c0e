package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestCopyLeavesSecretsBehind(t *testing.T) {
	from, to := t.TempDir(), t.TempDir()
	kept := []string{".babelrc", "a.js", "env.js"}
	for _, name := range append([]string{".env.local", "prod.env", ".yarnrc.yml", ".dev.vars", ".git-credentials", ".git"}, kept...) {
		if err := os.WriteFile(filepath.Join(from, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := copyTree(t.Context(), from, to); err != nil {
		t.Fatal(err)
	}
	if got, _ := fs.Glob(os.DirFS(to), "*"); !slices.Equal(got, kept) {
		t.Errorf("copied %q", got)
	}
}
