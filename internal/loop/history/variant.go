package history

import (
	"slices"
	"strings"
	"unicode"

	"fixloop/internal/base/clip"
	"fixloop/internal/event"
	"fixloop/internal/result/explain"
)

const (
	largestText = 256 << 10
	diffSize    = 700
	// typedSecret is how a password that a test typed reads in stored source.
	typedSecret = "[redacted password]"
)

// Sources reads the project as it is now. Its texts hold no secrets.
type Sources interface {
	// Path makes a path relative to the root.
	Path(file string) string
	File(path string) (text string, exists bool)
	Test(test event.Test) Code
	// CountTests counts the tests in a file that holds nothing else, even if it does not parse.
	CountTests(path string) int
}

// Code is the source of one test.
type Code struct {
	Found bool
	// Named says that it was found by its name, and is not just the file or the lines around it.
	Named bool
	File  string
	Line  int
	Text  string
	// Digest is the same for code that differs only in layout.
	Digest string
}

func (u *update) keep(text string) string {
	if text == "" {
		return ""
	}
	sum := u.digests[text]
	if sum == "" {
		sum = digest(text)
		u.digests[text] = sum
	}
	if u.Texts == nil {
		u.Texts = map[string]string{}
	}
	if len(text) <= largestText {
		u.Texts[sum] = text
	}
	return sum
}

func (u *update) variantOf(failure Failure) (Variant, bool) {
	code := u.sources.Test(failure.Of)
	file, _ := u.sources.File(code.File)
	variant := Variant{Digest: code.Digest, Named: code.Named, Body: u.keep(code.Text), File: u.keep(file)}
	if stored, exists := u.sources.File(failure.Snapshot); exists {
		variant.SnapshotFile = failure.Snapshot
		variant.Snapshot = u.keep(stored)
		variant.Expected = u.keep(partOf(stored, failure.Expected))
	}
	return variant, code.Found
}

// partOf finds one test's value in a snapshot file that it may share, with
// enough on either side to show where it ends.
func partOf(stored, expected string) string {
	const margin = 2
	stored, expected = "^^"+squeezed(stored)+"$$", squeezed(expected)
	at := strings.Index(stored, expected)
	if expected == "" || at < margin || at+len(expected)+margin > len(stored) || strings.Count(stored, expected) > 1 {
		return ""
	}
	return strings.ToValidUTF8(stored[at-margin:at+len(expected)+margin], "")
}

// squeezed drops layout and escapes, in which a snapshot file differs from its values.
func squeezed(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '\\' {
			return -1
		}
		return r
	}, text)
}

// snapshotKept reports whether the test, as it is now, has failed against its present snapshot.
func (u *update) snapshotKept(entry *Entry, now Code) bool {
	return len(entry.Variants) == 0 || slices.ContainsFunc(entry.Variants, func(v Variant) bool {
		if v.Digest != now.Digest || v.SnapshotFile == "" {
			return v.Digest == now.Digest
		}
		stored, _ := u.sources.File(v.SnapshotFile)
		part := u.Texts[v.Expected]
		return digest(stored) == v.Snapshot || part != "" && strings.Contains("^^"+squeezed(stored)+"$$", part)
	})
}

// weakenGone tells a renamed test, whose body is still there, from a deleted one.
func (u *update) weakenGone(entry *Entry) {
	const shortestBody = 12 // a shorter one is in any file
	file, _ := u.sources.File(entry.Test.File)
	was := newest(entry)
	_, body, _ := strings.Cut(u.Texts[was.Body], "\n")
	body, _, _ = strings.Cut(body, "\n\n\n")
	body = squeezed(body)
	if len(body) >= shortestBody && strings.Count(squeezed(file), body) >= max(1, strings.Count(squeezed(u.Texts[was.File]), body)) {
		u.weaken(entry, renamed, "it was renamed", Code{})
	} else {
		u.weaken(entry, deleted, "it was deleted", Code{})
	}
}

// editOf shows the edit that weakened a test, as far as the stored source allows.
func (u *update) editOf(entry *Entry, how string, now Code) string {
	was := newest(entry)
	before := u.Texts[was.File]
	after, _ := u.sources.File(entry.Test.File)
	switch {
	case how == snapshot:
		before = u.Texts[was.Snapshot]
		after, _ = u.sources.File(was.SnapshotFile)
	case how == deleted:
		before, after = u.Texts[was.Body], ""
	case now.Found && now.Digest != was.Digest:
		before, after = u.Texts[was.Body], now.Text
	}
	// A test that did not run has not told us its password, which its source would show.
	if before == "" || after != "" && strings.Count(after, typedSecret) < strings.Count(before, typedSecret) {
		return ""
	}
	lines := slices.DeleteFunc(strings.Split(explain.Diff(before, after), "\n"), func(line string) bool {
		return !strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "+") || strings.TrimSpace(line[1:]) == ""
	})
	return clip.Ends(clip.EachLine(strings.Join(lines, "\n"), diffSize/3), diffSize)
}
