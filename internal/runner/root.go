package runner

import (
	"os"
	"path/filepath"
)

// FindRoot returns the nearest folder at or above dir that r marks, unless a
// workspace lies further up. It never looks above git's top level.
func FindRoot(r Runner, dir string) (root string, found bool) {
	for folder := range Upwards(dir) {
		switch r.Marks(folder) {
		case Workspace:
			return folder, true
		case Project:
			if !found {
				root, found = folder, true
			}
		case Unmarked:
		}
	}
	return root, found
}

// Upwards yields dir and its parents, as far as git's top level.
func Upwards(dir string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for folder := dir; yield(folder) && !Holds(folder, ".git"); {
			parent := filepath.Dir(folder)
			if parent == folder {
				return
			}
			folder = parent
		}
	}
}

// Holds reports whether dir has an entry with any of the names.
func Holds(dir string, names ...string) bool {
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return true
		}
	}
	return false
}
