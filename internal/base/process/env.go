package process

import (
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"

	"fixloop/internal/base/environ"
)

// Getenv returns the value that a variable has in an environment.
func Getenv(variables []string, name string) string {
	value, _ := environ.Lookup(variables, name)
	return value
}

// LookPath finds a program as a shell in dir with that environment would.
func LookPath(program, dir string, variables []string) (string, error) {
	from := func(path string) (string, error) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		return exec.LookPath(path)
	}
	if filepath.Base(program) != program {
		path, err := from(program)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return "", fmt.Errorf("cannot run %s: no such file", program)
		case err != nil:
			return "", fmt.Errorf("cannot run %s: %w", program, errors.Unwrap(err))
		}
		return path, nil
	}
	for _, folder := range filepath.SplitList(Getenv(variables, "PATH")) {
		// A relative entry would let a project's own file pass for the runner.
		if path, err := from(filepath.Join(folder, program)); err == nil && filepath.IsAbs(folder) {
			return path, nil
		}
	}
	return "", fmt.Errorf("cannot run %s: it is not on PATH", program)
}
