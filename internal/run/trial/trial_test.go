package trial

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	cache, _ := os.MkdirTemp("", "cache-")
	_ = os.Setenv("XDG_CACHE_HOME", cache)
	m.Run()
	_ = os.RemoveAll(cache)
}

func newProject(t *testing.T, files ...string) string {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	for _, name := range files {
		path := filepath.Join(root, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		if err := os.WriteFile(path, []byte(root+"/"+name), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func opened(t *testing.T, root string, variant Variant) *Copy {
	c, err := Open(t.Context(), root, Options{})
	if err == nil {
		err = c.Set(t.Context(), variant)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestNothingIsWrittenThroughToTheProject(t *testing.T) {
	root := newProject(t, "src/a", "gone/b", "node_modules/p/c")
	if err := os.Symlink(filepath.Join(root, "src"), filepath.Join(root, "link")); err != nil {
		t.Skip(err)
	}
	c := opened(t, root, Variant{"gone/b": nil, "new/d": {[]byte("new"), 0o644}})
	if got := Present(c.copy, "src/a").Text(); got != c.copy+"/src/a" || Present(c.copy, "gone") != nil ||
		Present(c.copy, "new/d") == nil {
		t.Errorf("the copy is not the variant: src/a holds %s", got)
	}
	for _, name := range []string{"link/a", "node_modules/p/c", "left"} {
		_ = os.WriteFile(filepath.Join(c.copy, name), []byte("written"), 0o644)
	}
	c.Close()
	c = opened(t, root, nil)
	defer c.Close()
	for _, name := range []string{"src/a", "gone/b", "node_modules/p/c"} {
		if Present(root, name).Text() != root+"/"+name || Present(c.copy, name).Text() != c.copy+"/"+name {
			t.Errorf("%s has changed, or is not back in the copy", name)
		}
	}
	if Present(c.copy, "left") != nil || Present(c.copy, "new") != nil {
		t.Error("an earlier trial's files are still there")
	}
}

func TestAFileThatKeepsItsSizeAndTimeIsCopiedAgain(t *testing.T) {
	root := newProject(t, "a")
	file := filepath.Join(root, "a")
	info, _ := os.Stat(file)
	if changeTime(info) == 0 {
		t.Skip("this system does not tell")
	}
	opened(t, root, nil).Close()
	other := strings.Repeat("x", int(info.Size()))
	for now := info; changeTime(now) == changeTime(info); now, _ = os.Stat(file) { // the clock is coarse
		_ = os.WriteFile(file, []byte(other), 0o644)
		_ = os.Chtimes(file, info.ModTime(), info.ModTime())
	}
	c := opened(t, root, nil)
	defer c.Close()
	if got := Present(c.copy, "a").Text(); got != other {
		t.Errorf("the copy holds %s", got)
	}
}

func TestBuildOutputIsNoPartOfAChange(t *testing.T) {
	root := newProject(t, "build.gradle", "build/reports/tests/a.html", "m/build/test-results/a.xml",
		"out/CMakeCache.txt", "out/tests/a.o", "tools/build/a.sh")
	tree, err := Record(t.Context(), root)
	if _, isKept := tree.changes["tools/build/a.sh"]; err != nil || !isKept || len(tree.changes) != 2 {
		t.Errorf("recorded %v, %v", tree.changes, err)
	}
}

func TestCopiesArePrivateAndBounded(t *testing.T) {
	root := newProject(t, "a")
	first, second := opened(t, root, nil), opened(t, root, nil)
	if first.copy == second.copy {
		t.Error("two users have one copy")
	}
	second.Close()
	for range mostCopies + 1 {
		opened(t, newProject(t, "a"), nil).Close()
	}
	if Present(first.copy, "a") == nil || Present(second.copy, "a") != nil {
		t.Error("a copy in use is gone, or the oldest free one is not")
	}
	first.Close()
	folder, _ := home()
	if info, _ := os.Stat(folder); info.Mode().Perm() != 0o700 {
		t.Errorf("the folder has the mode %v", info.Mode())
	}
}

func TestOnlyWholePathsAreReplaced(t *testing.T) {
	for text, want := range map[string]string{
		"/a/shop:/a/shop/src -I/a/shop/x": "C:C/src -IC/x",
		"/a/shop2 /b/a/shop /a/shop.old":  "/a/shop2 /b/a/shop /a/shop.old",
	} {
		if got := replacePath(text, "/a/shop", "C"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := (paths{original: "/app", copy: "/copy"}).content("routes.js", []byte("get('/app/login')")); strings.Contains(
		string(got),
		"copy",
	) {
		t.Errorf("a route became %s", got)
	}
}

func TestGeneratedPackagesAreToldFromInstalledOnes(t *testing.T) {
	for name, want := range map[string]bool{
		"node_modules/.prisma/client/index.js":                         true,
		"node_modules/.pnpm/client@5/node_modules/.prisma/client/a.js": true,
		"node_modules/.pnpm/client@5/node_modules/client/index.js":     false,
		"node_modules/.pnpm/lock.yaml":                                 false,
		"node_modules/.bin/jest":                                       false,
		".venv/lib/a.py":                                               false,
	} {
		if isGenerated(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func TestBuildsNeverLookNewerThanTheyAre(t *testing.T) {
	root := newProject(t, "src/A.java", "src/B.java", "target/A.class")
	_ = os.WriteFile(filepath.Join(root, ".gitignore"), []byte("target\n"), 0o644)
	if err := exec.Command("git", "init", "-q", root).Run(); err != nil {
		t.Skip(err)
	}
	c := opened(t, root, Variant{"src/A.java": {[]byte("old"), 0o644}})
	defer c.Close()
	timeOf := func(name string) time.Time {
		info, _ := os.Stat(filepath.Join(c.copy, name))
		return info.ModTime()
	}
	built := timeOf("target/A.class")
	if laid := timeOf("src/A.java"); laid.Unix() <= built.Unix() {
		t.Errorf("the source is of %v, and its build of %v", laid, built)
	}
	_ = os.WriteFile(filepath.Join(c.copy, "target/A.class"), []byte("rebuilt"), 0o644)
	if err := c.Set(t.Context(), nil); err != nil || !timeOf("target/A.class").Equal(built) || !timeOf("src/A.java").After(built) {
		t.Errorf("the source is of %v, and its build of %v: %v", timeOf("src/A.java"), timeOf("target/A.class"), err)
	}
}
