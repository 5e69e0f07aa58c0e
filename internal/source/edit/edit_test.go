package edit

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

func randomText(r *rand.Rand, most int) string {
	pieces := []string{"a", "b", " ", "\t", "\n", "\n", "\r\n", "\r", "é", "😀", "\ufeff", "\xff", "-- ", "\\"}
	var text strings.Builder
	for range r.IntN(most) {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

// randomEdits builds a text from kept and replaced parts, so that the result is known without Splice.
func randomEdits(r *rand.Rand) (before, after string, edits []Edit) {
	for range 1 + r.IntN(5) {
		kept, old, replacement := "k"+randomText(r, 60), randomText(r, 5), randomText(r, 5)
		edits = append(edits, Edit{len(before + kept), len(before + kept + old), replacement})
		before, after = before+kept+old, after+kept+replacement
	}
	r.Shuffle(len(edits), func(i, j int) { edits[i], edits[j] = edits[j], edits[i] })
	tail := randomText(r, 9)
	return before + tail, after + tail, edits
}

func TestAnEditChangesNoByteOutsideItsRange(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		before, want, edits := randomEdits(r)
		got, err := Splice([]byte(before), edits)
		if err != nil || string(got) != want {
			t.Fatalf("%q with %v gave %q (%v), want %q", before, edits, got, err, want)
		}
		if back, err := Splice(got, Undo([]byte(before), edits)); err != nil || string(back) != before {
			t.Fatalf("undoing %v in %q gave %q (%v)", edits, got, back, err)
		}
		for offset := range len(before) {
			touched := slices.ContainsFunc(edits, func(e Edit) bool { return e.Start <= offset && offset < e.End })
			if !touched && got[Shift(offset, edits)] != before[offset] {
				t.Fatalf("byte %d of %q is lost under %v", offset, before, edits)
			}
		}
	}
}

func TestGitAndWriteGiveTheSameBytes(t *testing.T) {
	casetest.Need(t, "git")
	r := rand.New(rand.NewPCG(3, 4))
	patched, written := casetest.New(t, ""), casetest.New(t, "")
	var changes []Change
	for i := range 150 {
		before, after, _ := randomEdits(r)
		name := []string{"a", "with space", "é", `q"uote`, "dir/b", "-dash"}[i%6] + strconv.Itoa(i)
		patched.Write("app/"+name, before)
		written.Write(name, before)
		changes = append(changes, Change{name, []byte(before), []byte(after)})
	}
	root := filepath.Join(patched.Root, "app")
	if out, err := exec.Command("git", "init", patched.Root).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	apply := exec.Command("git", "-C", root, "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn")
	apply.Stdin = strings.NewReader(Patch(root, changes))
	if out, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if err := Write(t.Context(), written.Root, changes); err != nil {
		t.Fatal(err)
	}
	for _, change := range changes {
		wantText(t, root, change.Path, string(change.After))
		wantText(t, written.Root, change.Path, string(change.After))
	}
}

func wantText(t *testing.T, root, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(filepath.Join(root, path)); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestSpliceRefuses(t *testing.T) {
	for _, edits := range [][]Edit{{{0, 3, ""}, {2, 4, ""}}, {{1, 1, "a"}, {1, 1, "b"}}, {{0, 5, ""}, {2, 2, "a"}}, {{4, 9, ""}}, {{-1, 0, ""}}, {{3, 2, ""}}} {
		if got, err := Splice([]byte("abcde"), edits); err == nil {
			t.Errorf("%v gave %q", edits, got)
		}
	}
}

func TestApplyAllowsOldErrorsOnly(t *testing.T) {
	for _, c := range []struct {
		path, text, replacement string
		ok                      bool
	}{
		{"a.go", "package a\nvar x = OLD\n", "1 +", false},
		{"a.go", "package a\nvar x = OLD\n", "f(1)", true},
		{"a.js", "f(OLD)\n", "'open", false},
		{"a.js", "f(OLD)\n", "g(1", false},
		{"a.js", "OLD\n", "a b", false},
		{"a.ts", "f(OLD)\nexport type * from 'x'\n", "'longer text'", true},
		{"a.ts", "f(OLD)\nexport type * from 'x'\n", "1 1", false},
		{"a.php", "<?php OLD\nf();", "g()", false},
		{"a.py", "x = OLD\n", "(1", false},
	} {
		t.Run(c.text+c.replacement, func(t *testing.T) {
			file, err := source.Parse(c.path, []byte(c.text))
			if err != nil {
				t.Skip(err)
			}
			at := strings.Index(c.text, "OLD")
			if _, err := Apply(file, []Edit{{at, at + 3, c.replacement}}); (err == nil) != c.ok || !c.ok && !errors.Is(err, ErrSyntax) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func change(path, before, after string) Change { return Change{path, []byte(before), []byte(after)} }

func TestWriteKeepsModeAndLink(t *testing.T) {
	root := casetest.New(t, "-- real/a.js --\nold\n").Root
	if err := errors.Join(os.Chmod(root+"/real/a.js", 0o751), os.Symlink("real/a.js", root+"/link.js")); err != nil {
		t.Skip(err)
	}
	path, text, err := Read(root, "link.js")
	if err := errors.Join(err, Write(t.Context(), root, []Change{{path, text, []byte("new\n")}})); err != nil {
		t.Fatal(err)
	}
	wantText(t, root, "real/a.js", "new\n")
	link, _ := os.Readlink(root + "/link.js")
	if info, _ := os.Stat(root + "/link.js"); info.Mode() != 0o751 || link != "real/a.js" {
		t.Errorf("mode %v, link %q", info.Mode(), link)
	}
}

func TestABatchIsWrittenWholeOrNotAtAll(t *testing.T) {
	outside := casetest.New(t, "-- c.js --\nc\n").Root
	p := casetest.New(t, "-- a.js --\na\n-- b.js --\nb\n-- locked.js --\nl\n-- node_modules/d.js --\nd\n")
	if err := errors.Join(os.Symlink(outside+"/c.js", p.Root+"/c.js"), os.Chmod(p.Root+"/locked.js", 0o444)); err != nil {
		t.Skip(err)
	}
	first := change("a.js", "a\n", "A\n")
	for want, second := range map[string]Change{
		"stale":            change("b.js", "older\n", "B\n"),
		"outside the root": change("c.js", "c\n", "C\n"),
		"node_modules":     change("node_modules/d.js", "d\n", "D\n"),
		"read-only":        change("locked.js", "l\n", "L\n"),
		"overlap":          first,
	} {
		if err := Write(t.Context(), p.Root, []Change{first, second}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		wantText(t, p.Root, "a.js", "a\n")
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Write(cancelled, p.Root, []Change{first}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantText(t, p.Root, "a.js", "a\n")
	if left, _ := filepath.Glob(p.Root + "/.fixloop-*"); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestOnlyOneOfManyWritersWins(t *testing.T) {
	root := casetest.New(t, "-- a.js --\na\n").Root
	errs := make([]error, 8)
	var writers sync.WaitGroup
	for i := range errs {
		writers.Go(func() { errs[i] = Write(t.Context(), root, []Change{change("a.js", "a\n", strconv.Itoa(i))}) })
	}
	writers.Wait()
	wantText(t, root, "a.js", strconv.Itoa(slices.Index(errs, nil)))
	if others := slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, ErrStale) }); len(others) != 1 {
		t.Errorf("not stale: %v", others)
	}
}

func TestReadNamesWhatItCannotTake(t *testing.T) {
	p := casetest.New(t, "-- dir/a.js --\n")
	p.Write("wide.js", "\xff\xfea\x00")
	p.Write("big.js", string(bytes.Repeat([]byte{' '}, syntax.MaxBytes+1)))
	for path, want := range map[string]string{"wide.js": "UTF-16", "big.js": "too large", "dir": "not a file", "gone.js": "does not exist", "..": "outside"} {
		if _, _, err := Read(p.Root, path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
}
