package project

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/git"
)

// mostEntries bounds a walk, since a root may be as large as a home folder.
const mostEntries = 500_000

// Files lists the regular files below dir, by their slashed paths from there, sorted. It leaves out links,
// foreign folders and, in a repository, what git ignores.
func Files(ctx context.Context, dir string) ([]string, error) {
	listed := git.Files(ctx, dir)
	if len(listed) == 0 {
		return Walk(ctx, dir)
	}
	var files []string
	for _, file := range listed {
		if InForeignFolder(file) {
			continue
		}
		info, err := os.Lstat(filepath.Join(dir, file))
		switch {
		case err != nil: // deleted, but still in the index
		case info.Mode().IsRegular():
			files = append(files, file)
		case info.IsDir() && !IsForeignFolder(info.Name()) && Holds(filepath.Join(dir, file), ".git"):
			// Git lists a submodule or a nested repository as one entry.
			nested, _ := Files(ctx, filepath.Join(dir, file))
			for _, name := range nested {
				files = append(files, path.Join(file, name))
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files), context.Cause(ctx)
}

// Walk lists files as Files does, but does not ask git, so it includes ignored files. It also leaves out
// Python environments, folders that cannot be read, and folders with one of the names in skip.
func Walk(ctx context.Context, dir string, skip ...string) ([]string, error) {
	var files []string
	entries := 0
	err := fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case file == ".":
			return err
		case entries > mostEntries:
			return fs.SkipAll
		case entry.Type().IsRegular():
			files = append(files, file)
		case !entry.IsDir():
		case IsForeignFolder(entry.Name()), slices.Contains(skip, entry.Name()), Holds(filepath.Join(dir, file), "pyvenv.cfg"):
			return fs.SkipDir
		}
		return nil
	})
	slices.Sort(files)
	return files, err
}

// InForeignFolder reports whether a slashed path leads through a foreign folder.
func InForeignFolder(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), IsForeignFolder)
}
