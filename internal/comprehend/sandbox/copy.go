package sandbox

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"fixloop/internal/base/project"
	"fixloop/internal/comprehend/words"
)

const (
	// A file past largestFile is data or a build, which no unit test of one function needs.
	largestFile = 16 << 20
	largestCopy = 1 << 30
)

var errTooLarge = errors.New("the project is over 1 GiB, too large to copy")

// secretFiles are where tools keep keys. A file named .git leads git to the real repository.
var secretFiles = words.Set(".npmrc .yarnrc .yarnrc.yml .netrc .pypirc .pgpass .git-credentials .dev.vars .secrets .git")

// leftBehind are files that hold secrets, and Go tests, which would run along with ours.
func leftBehind(name string) bool {
	return secretFiles[name] || strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env") || strings.HasSuffix(name, "_test.go")
}

// copyTree copies a project, without its hidden folders. Installed packages are linked, for their size.
func copyTree(ctx context.Context, from, to string) error {
	var size int64
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err = errors.Join(err, context.Cause(ctx)); errors.Is(err, fs.ErrPermission) {
			return nil
		} else if err != nil {
			return err
		}
		name := entry.Name()
		copied := filepath.Join(to, strings.TrimPrefix(path, from))
		switch {
		case name == "node_modules" && entry.IsDir():
			if err := linkPackages(path, copied); err != nil {
				return err
			}
			return fs.SkipDir
		case name == "node_modules":
			return linkPackages(path, copied)
		case entry.IsDir() && path != from && (strings.HasPrefix(name, ".") || strings.HasPrefix(to, path+string(filepath.Separator))):
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(copied, 0o700)
		case leftBehind(name):
			return nil
		case entry.Type() == fs.ModeSymlink:
			return copyLink(from, path, copied)
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() || info.Size() > largestFile {
			return err
		}
		size += info.Size()
		if size > largestCopy {
			return errTooLarge
		}
		if name == "go.mod" {
			return copyGoMod(from, path, copied)
		}
		return copyFile(path, copied)
	})
}

// linkPackages links each package by itself, so that a cache written into node_modules stays in the copy.
func linkPackages(from, to string) error {
	packages, _ := os.ReadDir(from) // a dangling link has none
	err := os.Mkdir(to, 0o700)
	for _, p := range packages {
		if err == nil && !strings.HasPrefix(p.Name(), ".") {
			err = os.Symlink(filepath.Join(from, p.Name()), filepath.Join(to, p.Name()))
		}
	}
	return err
}

// copyLink keeps only a link that stays inside the copy.
func copyLink(root, from, to string) error {
	link, err := os.Readlink(from)
	if err != nil || filepath.IsAbs(link) || !project.Within(root, filepath.Join(filepath.Dir(from), link)) {
		return err
	}
	return os.Symlink(link, to)
}

// copyGoMod keeps a module that is replaced by a folder outside the copy within reach.
func copyGoMod(root, from, to string) error {
	text, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if module, err := modfile.Parse(from, text, nil); err == nil {
		for _, r := range module.Replace {
			if folder := project.Abs(filepath.Dir(from), r.New.Path); modfile.IsDirectoryPath(r.New.Path) && !project.Within(root, folder) {
				_ = module.AddReplace(r.Old.Path, r.Old.Version, folder, "") // it has no failure
			}
		}
		text = modfile.Format(module.Syntax)
	}
	return os.WriteFile(to, text, 0o600)
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if errors.Is(err, fs.ErrPermission) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
