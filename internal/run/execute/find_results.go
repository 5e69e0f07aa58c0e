package execute

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"fixloop/internal/base/git"
	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/base/state"
	"fixloop/internal/run/plan"
)

const (
	// A file's time comes from a coarse clock, and some file systems keep only even seconds.
	clockSlack, secondsSlack = 20 * time.Millisecond, 2 * time.Second
	// sampleSize is how much of a file is searched for the name of a test.
	sampleSize = 1 << 20
	// mostNames is how many names are searched for. Results that name one failed test name them all.
	mostNames = 8
)

var (
	resultPath = lazy.Compile(`(?i)(?:^|[^a-z])(?:(?:html|l)?cov|cover(?:age|data|profile)?|reports?|results?|` +
		`[jx]unit|clover|cobertura|jacoco|_output)(?:[^a-z]|$)`)
	// resultMark is how the formats of results and of coverage begin.
	resultMark = lazy.Compile(`^(?:mode: \w+\n|TN:|SF:|TAP version|` +
		`(?:<[?!][^>]*>\s*)*<(?:coverage|testsuites?|report)\b)|` +
		`"(?:numFailedTestSuites|pytest_version|statementMap)":|"exitcode": \d, "root":|` +
		`<title>Test Documentation|>(?:php-code-coverage|coverage\.py v|istanbul<)|` +
		`CREATE TABLE coverage_schema|\A\x01(?s:..)\x10\x07`)
	// plainWords are the parts of a test's name that every format spells alike.
	plainWords = lazy.Compile(`\w[\w ]+\w`)
	configName = lazy.Compile(`\.(?:ini|toml|cfg|ya?ml|xml|dist)$|rc(?:\.\w+)?$|\.conf(?:ig)?\.\w+$|^package\.json$`)
	pathWord   = lazy.Compile(`[\w./-]*\w\.\w+`)
)

// findResults chooses the result files of a run, out of the files that were written while it went:
// those that it names, and those in some folders.
func findResults(ctx context.Context, p plan.Plan, done Execution, folders ...string) (files []resultFile) {
	named := namedPaths(done)
	configured := configuredFiles(done)
	names := failedNames(done)
	tracked := sync.OnceValue(func() map[string]bool { return git.Tracked(ctx, p.Root) })
	for path, info := range writtenSince(done.Started, slices.Concat(named, configured, folders)) {
		inProject := project.PathArg(p.Root, path)
		text := sample(path)
		isText := !bytes.Contains(text, []byte{0})
		mentions := func(name string) bool { return bytes.Contains(text, []byte(name)) }
		isSource := project.IsSource(inProject) || filepath.Ext(path) == ".md"
		amongResults := resultPath().MatchString(inProject)
		switch {
		case !isSource && (slices.Contains(named, path) || resultMark().Match(text)):
			files = append(files, resultFile{path: path, info: info})
		case tracked()[inProject]:
		case isSource || !isText && !isMedia(path):
			// A person may be editing the one, and the other may be a live database's.
			if amongResults {
				files = append(files, resultFile{path: path, info: info, onlyIfRemoved: true})
			}
		case amongResults || slices.Contains(configured, path) || slices.ContainsFunc(names, mentions):
			files = append(files, resultFile{path: path, info: info, doubtful: isText})
		}
	}
	return files
}

// namedPaths returns the files that a run's commands name, and the folders that they name as those of results.
func namedPaths(done Execution) (paths []string) {
	for _, of := range done.Invocations {
		words := slices.Concat(of.Args, of.Env)
		if of.Origin != nil {
			words = slices.Concat(words, of.Origin.JUnit)
		}
		for _, word := range words {
			name := word[strings.LastIndexAny(word, "=:")+1:]
			path, err := filepath.EvalSymlinks(project.Abs(of.Dir, name))
			info, _ := os.Stat(path)
			if err == nil && info != nil && (info.Mode().IsRegular() || resultPath().MatchString(filepath.Base(name))) {
				paths = append(paths, path)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// configuredFiles returns the files that are named in the configuration files of the runners' folders.
func configuredFiles(done Execution) (paths []string) {
	var dirs []string
	for _, of := range done.Invocations {
		dirs = append(dirs, of.Dir)
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(dirs))) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !entry.Type().IsRegular() || !configName().MatchString(entry.Name()) || strings.Contains(entry.Name(), "lock") {
				continue
			}
			for _, word := range pathWord().FindAllString(string(sample(filepath.Join(dir, entry.Name()))), -1) {
				paths = append(paths, project.Abs(dir, word))
			}
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(paths))), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular()
	})
}

func failedNames(done Execution) (names []string) {
	for _, failure := range done.Failures {
		if words := plainWords().FindAllString(failure.Test.Name, -1); words != nil && len(names) < mostNames {
			names = append(names, slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) }))
		}
	}
	return names
}

// writtenSince returns the files at and below some paths that have changed since a time.
// It passes over dependencies and caches.
func writtenSince(since time.Time, paths []string) map[string]fs.FileInfo {
	files := map[string]fs.FileInfo{}
	for _, top := range paths {
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil: // the runner cannot have written there either
			case entry.IsDir() && path != top && holdsNoResults(path):
				return fs.SkipDir
			case entry.Type().IsRegular():
				if info, err := entry.Info(); err == nil && isSince(info.ModTime(), since) {
					files[path] = info
				}
			}
			return nil
		})
	}
	return files
}

func holdsNoResults(dir string) bool {
	name := filepath.Base(dir)
	return name == ".git" || name == state.Name || project.IsDependencyFolder(name) || project.Holds(dir, "CACHEDIR.TAG")
}

func isSince(modified, since time.Time) bool {
	if modified.Nanosecond() == 0 {
		return modified.After(since.Add(-secondsSlack))
	}
	return modified.After(since.Add(-clockSlack))
}

// isMedia knows the screenshots, videos and traces of browser tests.
func isMedia(path string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".webm", ".zip"}, filepath.Ext(path))
}

func sample(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, sampleSize))
	return head
}
