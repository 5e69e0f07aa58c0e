package pytest

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/runner"
)

var (
	ownFiles     = []string{"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"}
	sharedFiles  = []string{"pyproject.toml", "tox.ini", "setup.cfg"}
	projectFiles = slices.Concat(ownFiles, sharedFiles, []string{"setup.py", "Pipfile"})
	testFolders  = []string{"tests", "test"}

	testFile      = lazy.Compile(`^test_.*\.py$|_test\.py$`)
	pytestSection = lazy.Compile(`(?m)^\W*\[(?:tool[.:])?pytest[\].]`)
)

// marks takes a folder with tests but no project file for a project too, unless it lies in one.
func marks(dir string) runner.Mark {
	if project.Holds(dir, projectFiles...) {
		return runner.Project
	}
	if !hasTestsAtTop(dir) {
		return runner.Unmarked
	}
	for folder := range project.Upwards(dir) {
		parent := filepath.Dir(folder)
		inTests := slices.Contains(testFolders, filepath.Base(folder)) && !project.Holds(folder, ".git") && hasTestsAtTop(parent)
		if inTests || project.Holds(folder, projectFiles...) {
			return runner.Unmarked
		}
	}
	return runner.Project
}

func hasTestsAtTop(dir string) bool {
	return slices.ContainsFunc(append([]string{"."}, testFolders...), func(folder string) bool {
		entries, _ := os.ReadDir(filepath.Join(dir, folder))
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
			return testFile().MatchString(entry.Name()) || entry.Name() == "conftest.py"
		})
	})
}

// detect runs pytest in the root, where its imports work, on what lies below the working directory.
func detect(at runner.Site) []runner.Choice {
	if !isConfigured(at.Root) && !hasTestFile(at.Root) {
		return nil
	}
	command := runner.Command{Args: programFor(at), Dir: at.Root}
	if at.Workdir != at.Root {
		command.Args = append(command.Args, project.PathArg(at.Root, at.Workdir))
		command.Env = []string{partMark}
	}
	return []runner.Choice{{Runner: name, Command: command}}
}

func isConfigured(root string) bool {
	return project.Holds(root, ownFiles...) || slices.ContainsFunc(sharedFiles, func(file string) bool {
		content, _ := os.ReadFile(filepath.Join(root, file))
		return pytestSection().Match(content)
	})
}

func hasTestFile(root string) bool {
	if hasTestsAtTop(root) {
		return true
	}
	files, _ := project.Files(context.Background(), root)
	return slices.ContainsFunc(files, func(file string) bool { return testFile().MatchString(filepath.Base(file)) })
}

// programFor prefers the project's own environment to whatever is on PATH.
func programFor(at runner.Site) []string {
	lookPath := func(program string) string {
		path, _ := process.LookPath(program, at.Root, at.Environ)
		return path
	}
	for folder := range project.Upwards(at.Root) {
		for _, venv := range []string{".venv", "venv", "env"} {
			for _, python := range []string{"bin/python", "Scripts/python.exe"} {
				if dir := filepath.Join(folder, venv); project.Holds(dir, "pyvenv.cfg") && project.Holds(dir, python) {
					return []string{project.PathArg(at.Root, filepath.Join(dir, python)), "-m", name}
				}
			}
		}
	}
	if process.Getenv(at.Environ, "VIRTUAL_ENV") == "" {
		for _, manager := range [][2]string{{"uv", "uv.lock"}, {"poetry", "poetry.lock"}, {"pdm", "pdm.lock"}, {"pipenv", "Pipfile.lock"}} {
			if project.Holds(at.Root, manager[1]) && lookPath(manager[0]) != "" {
				return []string{manager[0], "run", name}
			}
		}
	}
	// `python -m` lets tests import from the root, but that Python must be the one that has pytest.
	script := lookPath(name)
	for _, python := range []string{"python3", "python"} {
		if path := lookPath(python); path != "" && (script == "" || filepath.Dir(path) == filepath.Dir(script)) {
			return []string{python, "-m", name}
		}
	}
	return []string{name}
}
