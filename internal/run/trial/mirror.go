package trial

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"fixloop/internal/base/project"
	"fixloop/internal/base/state"
)

const (
	largestCopy = 4 << 30
	// A file past largestCopied is a data set or an image, and is left out.
	largestCopied = 256 << 20
	// A file past largestText is not searched for the project's path.
	largestText = 1 << 20
	mostWorkers = 8
)

// mirror keeps a copy equal to a project, but for a variant's files. It copies only what has changed on either side.
type mirror struct {
	paths
	omit func(name string) bool
	// listed returns the files that git does not ignore, or none where there is no repository.
	listed func() map[string]bool
	// justBuilt is the last second, in Unix time, in which a build was found to be brand new.
	justBuilt int64
	// copied says what each file was when it was copied, by its slashed path.
	copied map[string]copiedFile
	// caches are the copy's own cache folders.
	caches map[string]bool
	// packagesDone says that installed packages need no further look while this copy is open.
	packagesDone, changed bool
	// size is that of all but the caches.
	size, packagesSize int64

	// Folders are copied side by side, since most of the time is spent waiting for the disk.
	workers *errgroup.Group
	mu      sync.Mutex
}

type copiedFile struct {
	From, To stamp
	// Changed is the original's changeTime, since rsync and tar can replace a file and keep its stamp.
	Changed int64
	// Installed says that it belongs to a package.
	Installed bool
}

// stamp changes when a file does.
type stamp struct {
	Size, Time int64
	Mode       fs.FileMode
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{info.Size(), info.ModTime().UnixNano(), info.Mode()}
}

func (m *mirror) load(file string) {
	m.copied = map[string]copiedFile{}
	if data, err := os.ReadFile(file); err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&m.copied) != nil {
		clear(m.copied)
	}
}

func (m *mirror) save(file string) {
	var data bytes.Buffer
	if m.changed && gob.NewEncoder(&data).Encode(m.copied) == nil {
		_ = os.WriteFile(file, data.Bytes(), 0o600) // without it, all is copied again
	}
}

// sync makes the copy the variant.
func (m *mirror) sync(ctx context.Context, variant Variant) error {
	m.size = m.packagesSize
	m.workers = new(errgroup.Group)
	m.workers.SetLimit(mostWorkers)
	if err := cmp.Or(m.syncFolder(ctx, ".", false, variant), m.workers.Wait()); err != nil {
		return err
	}
	m.packagesDone = m.omit == nil
	if !m.packagesDone {
		m.packagesSize = 0
	}
	slowClock := len(variant) > 0 && m.justBuilt == time.Now().Unix() // the make of macOS goes by seconds
	for name, file := range variant {
		if file != nil && file.Mode.IsDir() {
			continue
		}
		slowClock = slowClock || m.looksUnchanged(name, file)
	}
	if slowClock {
		untilNextSecond()
	}
	// Files that go come first, since one may stand where another's folder must.
	for _, removing := range []bool{true, false} {
		for name, file := range variant {
			if (file == nil) != removing || file != nil && file.Mode.IsDir() {
				continue
			}
			if err := m.lay(name, file); err != nil {
				return err
			}
		}
	}
	return nil
}

// syncFolder leaves the variant's own paths alone.
func (m *mirror) syncFolder(ctx context.Context, name string, installed bool, variant Variant) error {
	from, to := filepath.Join(m.original, name), filepath.Join(m.copy, name)
	entries, _ := os.ReadDir(from) // what fixloop cannot read, no test can
	holds := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	if !installed && name != "." && (project.IsDependencyFolder(path.Base(name)) || holds("pyvenv.cfg")) {
		if m.packagesDone && project.Holds(to, ".") {
			return nil
		}
		installed = true
	}
	if err := makeFolder(to); err != nil {
		return err
	}
	present, err := os.ReadDir(to)
	if err = errors.Join(err, context.Cause(ctx)); err != nil {
		return err
	}
	wanted := map[string]bool{}
	for _, entry := range entries {
		child := path.Join(name, entry.Name())
		if m.leavesOut(child, entry, installed) {
			continue
		}
		wanted[entry.Name()] = true
		file, laid := variant[child]
		switch {
		case entry.IsDir():
			below := func() error { return m.syncFolder(ctx, child, installed, variant) }
			if !installed || !m.workers.TryGo(below) {
				err = below()
			}
		case !laid || file != nil && file.Mode.IsDir():
			err = m.syncFile(child, entry, installed)
		}
		if err != nil {
			return err
		}
	}
	for _, entry := range present {
		child := path.Join(name, entry.Name())
		_, laid := variant[child]
		switch {
		case wanted[entry.Name()], laid, m.omit == nil && child == ".git":
		case m.omit == nil && entry.IsDir() && isCache(filepath.Join(m.copy, child)):
			m.locked(func() { m.caches[child] = true })
		default:
			m.locked(func() { delete(m.copied, child) })
			if err := removeAll(filepath.Join(m.copy, child)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *mirror) locked(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

func (m *mirror) leavesOut(name string, entry fs.DirEntry, installed bool) bool {
	switch original := filepath.Join(m.original, name); {
	case entry.Name() == ".git", m.omit != nil && m.omit(name):
		return true
	case isLink(entry.Type()) && !installed:
		return isCache(original) // it may have been moved to another disk
	case !entry.IsDir():
		return false
	case installed:
		// Tools keep their caches in hidden folders there, and package managers their own files.
		return path.Base(path.Dir(name)) == "node_modules" && slices.Contains(cacheNames, entry.Name())
	default:
		link, _ := os.ReadFile(filepath.Join(original, ".git"))
		return isCache(original) || isOurs(original) || bytes.Contains(link, []byte("/worktrees/"))
	}
}

// cacheNames are the caches that do not mark themselves with a CACHEDIR.TAG.
var cacheNames = strings.Fields(state.Name + " __pycache__ .cache .vite .vite-temp .turbo .nx .gradle .phpunit.cache")

// isCache reports whether a folder is one that a copy must have its own of, as it may hold a build of other code.
func isCache(folder string) bool {
	return slices.Contains(cacheNames, filepath.Base(folder)) ||
		filepath.Base(folder) == "target" && project.Holds(filepath.Dir(folder), "Cargo.toml") ||
		project.Holds(folder, "CACHEDIR.TAG") && !project.Holds(folder, "pyvenv.cfg")
}

// makeFolder replaces a file or a link, so that nothing is ever written through one.
func makeFolder(folder string) error {
	info, err := os.Lstat(folder)
	if err == nil && info.IsDir() {
		if info.Mode()&0o700 != 0o700 {
			return os.Chmod(folder, 0o755)
		}
		return nil
	}
	_ = os.Remove(folder) // there may be none
	return os.Mkdir(folder, 0o755)
}

func (m *mirror) syncFile(name string, entry fs.DirEntry, installed bool) error {
	from, to := filepath.Join(m.original, name), filepath.Join(m.copy, name)
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() && !isLink(info.Mode()) ||
		!installed && info.Size() > largestCopied {
		return removeAll(to)
	}
	shared := installed && info.Size() > largestText && isCompiled(name)
	var last copiedFile
	var known, tooLarge bool
	m.locked(func() {
		if !shared {
			m.size += info.Size()
		}
		if !shared && installed {
			m.packagesSize += info.Size()
		}
		last, known = m.copied[name]
		tooLarge = m.size > largestCopy
	})
	if tooLarge {
		return fmt.Errorf("the project is over %d GB, too large to copy", largestCopy>>30)
	}
	var changed int64
	if !installed { // each hard link to a package's file would count as a change
		changed = changeTime(info)
		if second := info.ModTime().Unix(); second == time.Now().Unix() && m.mayBeBuilt(name) {
			m.justBuilt = second
		}
	}
	there, err := os.Lstat(to)
	if err == nil && last.From == stampOf(info) && last.Changed == changed && last.To == stampOf(there) {
		return nil
	}
	known = known || err == nil
	wasLaid := err == nil && last.To == stamp{}
	if err == nil && !installed && there.Size() == info.Size() && isTooSoon(name, there) {
		untilNextSecond()
	}
	if err := removeAll(to); err != nil {
		return err
	}
	switch {
	case isLink(info.Mode()):
		err = m.copyLink(name)
	case shared && os.Link(from, to) == nil:
		err = nil
	default:
		err = m.copyFile(name, info)
		// A build goes by times. A source that replaces another must look new, and any other file as old as it is.
		if err == nil && (!known || installed || !wasLaid && m.mayBeBuilt(name)) {
			err = os.Chtimes(to, time.Time{}, info.ModTime())
		}
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil // an editor has just replaced it, or no test can read it either
	} else if err == nil {
		there, err = os.Lstat(to)
	}
	if err == nil {
		m.locked(func() {
			m.copied[name], m.changed = copiedFile{stampOf(info), stampOf(there), changed, installed}, true
		})
	}
	return err
}

// mayBeBuilt reports whether git ignores a file that may hold code.
func (m *mirror) mayBeBuilt(name string) bool {
	return mayHoldCode(name) && len(m.listed()) > 0 && !isListed(m.listed(), name)
}

// isLink includes Windows' junctions, which Go calls irregular.
func isLink(mode fs.FileMode) bool {
	return mode.Type() == fs.ModeSymlink || mode.Type() == fs.ModeIrregular
}

func (m *mirror) copyLink(name string) error {
	from, to := filepath.Join(m.original, name), filepath.Join(m.copy, name)
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	if info, err := os.Stat(from); err == nil && info.IsDir() {
		return project.LinkFolder(m.linkTarget(name, target), to)
	}
	return os.Symlink(m.linkTarget(name, target), to)
}

// isCompiled reports whether a package's file is a program or a library. Nothing writes into those, so a hard link is safe.
func isCompiled(name string) bool {
	return slices.Contains([]string{"", ".so", ".dylib", ".dll", ".exe", ".node", ".wasm", ".a", ".jar"}, path.Ext(name)) ||
		strings.Contains(name, ".so.")
}

func (m *mirror) copyFile(name string, info fs.FileInfo) error {
	from, to := filepath.Join(m.original, name), filepath.Join(m.copy, name)
	if info.Size() <= largestText {
		data, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		return os.WriteFile(to, m.content(name, data), info.Mode().Perm())
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
