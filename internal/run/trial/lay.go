package trial

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fixloop/internal/base/project"
)

// lay writes one file of a variant, or removes it. It always looks newer than any build.
func (m *mirror) lay(name string, file *File) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%s is outside the project", name)
	}
	m.copied[name] = copiedFile{Installed: m.copied[name].Installed}
	m.changed = true
	m.packagesDone = m.packagesDone && !m.copied[name].Installed && project.Classify(name) != project.Dependency
	if !m.packagesDone {
		m.packagesSize = 0
	}
	folder := m.copy
	for part := range strings.SplitSeq(path.Dir(name), "/") {
		folder = filepath.Join(folder, part)
		if info, err := os.Lstat(folder); file == nil && (err != nil || !info.IsDir()) {
			return nil
		} else if err := makeFolder(folder); err != nil {
			return err
		}
	}
	to := filepath.Join(m.copy, name)
	switch err := removeAll(to); {
	case err != nil:
		return err
	case file == nil:
		m.removeEmpty(path.Dir(name))
		return nil
	case file.Mode.Type() == fs.ModeSymlink:
		return os.Symlink(m.linkTarget(name, file.Text()), to)
	}
	// The file system's own clock is too coarse to tell it from a build that was copied just before.
	// Maven counts whole milliseconds.
	return errors.Join(
		os.WriteFile(to, m.content(name, file.Data), file.Mode.Perm()|0o600),
		os.Chtimes(to, time.Time{}, time.Now().Add(time.Millisecond)),
	)
}

// removeEmpty removes folders as a checkout does. Python would take one that is left for a package.
func (m *mirror) removeEmpty(name string) {
	for ; name != "."; name = path.Dir(name) {
		folder := filepath.Join(m.copy, name)
		entries, _ := os.ReadDir(folder)
		if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !slices.Contains(cacheNames, entry.Name()) }) {
			return
		}
		_ = removeAll(folder)
	}
}

// looksUnchanged reports whether a tool that goes by sizes and seconds could take a file for the one that it replaces.
func (m *mirror) looksUnchanged(name string, file *File) bool {
	there, err := os.Lstat(filepath.Join(m.copy, name))
	if err != nil || file == nil || there.Size() != int64(len(file.Data)) || !isTooSoon(name, there) {
		return false
	}
	return Present(m.copy, name).Text() != file.Text()
}

// isTooSoon reports whether a file that is replaced now could seem as old as its compiled form.
func isTooSoon(name string, there fs.FileInfo) bool {
	switch path.Ext(name) {
	case ".ex":
		return true // Mix compares with its last build, which may have ended just now
	case ".py", ".rb", ".php":
		return there.ModTime().Unix() == time.Now().Unix()
	}
	return false
}

func untilNextSecond() {
	const coarseClock = 20 * time.Millisecond
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second + coarseClock)))
}

// removeAll also removes what a test has made read-only.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
