package project_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fixloop/internal/base/project"
	"fixloop/internal/casetest"
)

func TestClassify(t *testing.T) {
	for want, files := range map[project.Kind]string{
		project.Own: `a.go test/a.go target/a.go api_spec.go src/inspect.rs src/contest.py src/latest.js src/Manifest.php
			src/Vendor/A.php src/deps/a.ex deps/a.ts src/build/a.js .github/a.js bin/vendor README.md`,
		project.Test: `a_test.go testdata/a.go a.test.tsx a.spec.js a_spec.rb a_test.exs test_a.py conftest.py src/tests.rs
			src/CartTest.php Tests/Support/A.php src/__mocks__/a.js vitest.config.ts a.feature dist/a.test.js`,
		project.Generated:  `dist/a.js target/a.rs _build/a.ex a.min.js a.d.ts a_pb2.py`,
		project.Dependency: `vendor/a/a_test.go test/node_modules/a/a.js .venv/lib/site-packages/a.py deps/a/lib/a.ex`,
	} {
		for file := range strings.FieldsSeq(files) {
			if got := project.Classify(file); got != want {
				t.Errorf("%s: got kind %d, want %d", file, got, want)
			}
		}
	}
}

func TestFiles(t *testing.T) {
	casetest.Need(t, "git")
	root := casetest.New(t, `-- .gitignore --
out/
-- a.go --
-- deleted.go --
-- out/b.go --
-- vendor/c.go --
-- .hidden/d.go --
-- nested/e.go --
`).Root
	if err := os.Symlink("a.go", filepath.Join(root, "link.go")); err != nil {
		t.Skip(err)
	}
	check := func(want string) {
		t.Helper()
		if files, err := project.Files(t.Context(), root); err != nil || strings.Join(files, " ") != want {
			t.Errorf("got %v, %v; want %s", files, err, want)
		}
	}
	check(".gitignore a.go deleted.go nested/e.go out/b.go")
	for _, args := range []string{"init", "init nested", "add deleted.go vendor"} {
		git := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		git.Dir = root
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	if err := os.Remove(filepath.Join(root, "deleted.go")); err != nil {
		t.Fatal(err)
	}
	check(".gitignore a.go nested/e.go")
}
