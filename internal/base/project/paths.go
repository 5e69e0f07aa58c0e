// Package project answers questions about a project's files and folders.
package project

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Workdir returns the working directory as the file system spells it, which is how runners report their paths.
// os.Getwd would return $PWD, which on macOS keeps the letter case that was typed.
func Workdir() (string, error) {
	dir, err := syscall.Getwd()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// PathArg writes path for a command that runs in dir: relative, with forward
// slashes, and never in a form that could be read as a flag.
func PathArg(dir, path string) string {
	relative, err := filepath.Rel(dir, path)
	if err != nil {
		return filepath.ToSlash(path)
	}
	if strings.HasPrefix(relative, "-") || strings.HasPrefix(relative, "@") {
		return "./" + filepath.ToSlash(relative)
	}
	return filepath.ToSlash(relative)
}

// Within reports whether a path is a folder, or lies below it. It follows no link.
func Within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// Abs resolves a path that may be relative to dir.
func Abs(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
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

// Nearest returns the first folder of Upwards that has an entry with the name, or else "".
func Nearest(dir, name string) string {
	for folder := range Upwards(dir) {
		if Holds(folder, name) {
			return folder
		}
	}
	return ""
}

// SameFile reports whether two paths lead to one file or folder that exists.
func SameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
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
