package edit

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/base/state"
	"fixloop/internal/casetest"
)

var errStopped = errors.New("stopped")

// faultyDisk fails at one step. If that is a kill, no later step happens either.
type faultyDisk struct {
	stepsLeft int
	kills     bool
}

func (d *faultyDisk) step(do func() error) error {
	d.stepsLeft--
	if d.stepsLeft == -1 || d.kills && d.struck() {
		return errStopped
	}
	return do()
}

func (d *faultyDisk) struck() bool { return d.stepsLeft < 0 }

// create takes two steps, so that half a file can be left.
func (d *faultyDisk) create(path string, text []byte, _ fs.FileInfo) error {
	if err := d.step(func() error { return os.WriteFile(path, text[:len(text)/2], 0o644) }); err != nil {
		return err
	}
	return d.step(func() error { return os.WriteFile(path, text, 0) })
}

func (d *faultyDisk) rename(from, to string) error {
	return d.step(func() error { return realDisk{}.rename(from, to) })
}

func (d *faultyDisk) remove(path string) error {
	return d.step(func() error { return realDisk{}.remove(path) })
}

var threeFiles = []Change{change("a.js", "old", "new"), change("sub/b.js", "old", "new"), change("c.js", "old", "new")}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func newProject(t *testing.T) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err, os.Mkdir(root+"/sub", 0o755), state.At(root).Create())
	for _, c := range threeFiles {
		must(t, os.WriteFile(filepath.Join(root, c.Path), c.Before, 0o644))
	}
	return root
}

// contents lists the texts of threeFiles, and then the name of any file that does not belong.
func contents(t *testing.T, root string) string {
	t.Helper()
	var found []string
	expected := []string{".fixloop/.gitignore", ".fixloop/lock"}
	for _, c := range threeFiles {
		text, _ := os.ReadFile(filepath.Join(root, c.Path))
		found = append(found, string(text))
		expected = append(expected, c.Path)
	}
	must(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !slices.Contains(expected, path) {
			found = append(found, path)
		}
		return err
	}))
	return strings.Join(found, " ")
}

// killedAt returns a project whose batch was killed after some steps, or "" if it has fewer.
func killedAt(t *testing.T, steps int) string {
	t.Helper()
	root := newProject(t)
	if write(t.Context(), root, threeFiles, &faultyDisk{steps, true}) == nil {
		return ""
	}
	return root
}

func TestAKillAtAnyStepLeavesAllOrNone(t *testing.T) {
	casetest.Slow(t)
	outcomes := map[string]bool{}
	for steps := 0; killedAt(t, steps) != ""; steps++ {
		for recoverySteps, killed := 0, true; killed; recoverySteps++ {
			root := killedAt(t, steps)
			recovery := &faultyDisk{recoverySteps, true}
			_, _ = recoverBatch(root, recovery)
			killed = recovery.struck()
			Recover(filepath.Join(root, "sub"))
			got := contents(t, root)
			outcomes[got] = true
			if got != "old old old" && got != "new new new" {
				t.Errorf("killed after %d steps, and %d of recovery: %s", steps, recoverySteps, got)
			}
		}
	}
	if len(outcomes) != 2 {
		t.Errorf("the outcomes are %v", outcomes)
	}
}

func TestAFailureAtAnyStepLeavesNone(t *testing.T) {
	casetest.Slow(t)
	for steps := 0; killedAt(t, steps) != ""; steps++ {
		root := newProject(t)
		err := write(t.Context(), root, threeFiles, &faultyDisk{steps, false})
		if got := contents(t, root); !errors.Is(err, errStopped) || got != "old old old" {
			t.Errorf("failed after %d steps: %s, %v", steps, got, err)
		}
	}
}

// halfWritten returns a project whose batch was killed after its first rename.
func halfWritten(t *testing.T) string {
	t.Helper()
	for steps := 0; ; steps++ {
		if root := killedAt(t, steps); root == "" || strings.HasPrefix(contents(t, root), "new old old") {
			return root
		}
	}
}

func TestRecoveryKeepsWhatAPersonDidSince(t *testing.T) {
	casetest.Slow(t)
	writes := func(path, text string) func(string) error {
		return func(root string) error { return os.WriteFile(filepath.Join(root, path), []byte(text), 0o644) }
	}
	cleans := func(root string) error {
		staged, err := filepath.Glob(root + "/sub/.fixloop-*")
		return errors.Join(err, os.Remove(staged[0]))
	}
	for name, c := range map[string]struct {
		person     func(root string) error
		want, note string
	}{
		"edits a written file":    {writes("a.js", "mine"), "mine new new", `finished an interrupted edit of "a.js" (changed since`},
		"edits an unwritten file": {writes("c.js", "mine"), "old old mine", `"c.js" (changed since`},
		"takes a file back":       {writes("a.js", "old"), "old old old", "undid"},
		"removes a staged file":   {cleans, "old old old", "undid"},
		"removes a folder":        {func(root string) error { return os.RemoveAll(root + "/sub") }, "new  new", `"sub/b.js" (changed since`},
	} {
		t.Run(name, func(t *testing.T) {
			for steps, killed := 0, true; killed; steps++ {
				root := halfWritten(t)
				must(t, c.person(root))
				recovery := &faultyDisk{steps, true}
				note, _ := recoverBatch(root, recovery)
				killed = recovery.struck()
				note += strings.Join(Recover(root), "")
				if got := contents(t, root); got != c.want || !strings.Contains(note, c.note) {
					t.Errorf("recovery killed after %d steps: %s; %s", steps, got, note)
				}
			}
		})
	}
}

func TestRecoveryKeepsTheSameEditMadeByHand(t *testing.T) {
	for steps := 0; killedAt(t, steps) != ""; steps++ {
		root := killedAt(t, steps)
		for _, c := range threeFiles {
			must(t, os.WriteFile(filepath.Join(root, c.Path), c.After, 0o644))
		}
		Recover(root)
		if got := contents(t, root); got != "new new new" {
			t.Errorf("killed after %d steps: %s", steps, got)
		}
	}
}

func TestWriteRecoversFirst(t *testing.T) {
	root := halfWritten(t)
	must(t, Write(t.Context(), root, []Change{change("c.js", "new", "newer")}))
	if got := contents(t, root); got != "new new newer" {
		t.Error(got)
	}
}

func TestRecoveryStaysInTheRoot(t *testing.T) {
	outside := newProject(t)
	must(t, os.WriteFile(outside+"/.fixloop-X-0.tmp", []byte("planted"), 0o644))
	want := contents(t, outside)
	for _, journal := range []string{undoJournal, finishJournal} {
		for _, path := range []string{outside + "/a.js", "../" + filepath.Base(outside) + "/a.js", "linked/a.js", "link.js", ".git/config"} {
			root := newProject(t)
			must(t, os.Mkdir(root+"/.git", 0o755), os.WriteFile(root+"/.git/config", []byte("old"), 0o644))
			if err := errors.Join(os.Symlink(outside, root+"/linked"), os.Symlink(outside+"/a.js", root+"/link.js")); err != nil {
				t.Skip(err)
			}
			planted := change(path, "planted", "old")
			if journal == finishJournal {
				planted = change(path, "old", "planted")
			}
			text, err := json.Marshal(batch{ID: "X", Changes: []Change{planted}})
			must(t, err, os.WriteFile(state.At(root).Path(journal), text, 0o600))
			Recover(root)
			wantText(t, root, ".git/config", "old")
			if got := contents(t, outside); got != want || journalIn(root) != "" {
				t.Errorf("%s of %s: outside is %s, and the journal %q", journal, path, got, journalIn(root))
			}
		}
	}
}

func BenchmarkNothingToRecover(b *testing.B) {
	folder := b.TempDir()
	for b.Loop() {
		Recover(folder)
	}
}
