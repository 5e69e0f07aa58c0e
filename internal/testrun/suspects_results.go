package testrun

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"fixloop/internal/event"
	"fixloop/internal/lazy"
	"fixloop/internal/runner"
)

const (
	// mostResultFiles is how many of a project's newest files are looked into. The run that has just ended wrote the ones that matter.
	mostResultFiles = 500
	resultHeadSize  = 4096
)

var (
	resultExtensions = []string{".xml", ".junit", ".json", ".jsonl", ".html", ".tap"}
	// resultMark is how JUnit XML, TAP, and the JSON and HTML reports of the runners begin. Nothing
	// without it is ever put back, so an edit that someone makes meanwhile is safe.
	resultMark = lazy.Compile(`<testsuites?\s[^>]*\btests="|^TAP version|"(?:numFailedTestSuites|pytest_version)":|"exitcode": \d, "root":|` +
		`"stats":\s*\{\s*"suites":|<title id="head-title">|<title>Test Documentation`)
	unwalked = []string{".git", ".fixloop", "node_modules", "vendor", "deps", "site-packages"}
)

// resultFile is a file of the user's, and its copy in a temporary folder.
type resultFile struct {
	path, kept string
	info       fs.FileInfo
}

// resultFiles are the reports that a runner left, which running a part of its tests again would replace.
type resultFiles []resultFile

// keepResultFiles copies into scratch those that lie in the project, or that the command names.
func keepResultFiles(root string, of event.Invocation, scratch string) (resultFiles, error) {
	var files resultFiles
	for _, file := range newestCandidates(root, of) {
		if err := file.keep(scratch); err != nil {
			return nil, err
		} else if file.kept != "" {
			files = append(files, file)
		}
	}
	return files, nil
}

func newestCandidates(root string, of event.Invocation) resultFiles {
	var files resultFiles
	consider := func(path string) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, resultFile{path: path, info: info})
		}
	}
	for _, word := range slices.Concat(of.Args, of.Env) {
		if path, err := filepath.EvalSymlinks(runner.Abs(of.Dir, word[strings.LastIndexByte(word, '=')+1:])); err == nil {
			consider(path)
		}
	}
	walked := 0
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch walked++; {
		case err != nil:
		case walked > mostWalked:
			return fs.SkipAll
		case entry.IsDir() && path != root && slices.Contains(unwalked, entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular() && slices.Contains(resultExtensions, filepath.Ext(path)):
			consider(path)
		}
		return nil
	})
	slices.SortFunc(files, func(a, b resultFile) int { return b.info.ModTime().Compare(a.info.ModTime()) })
	return files[:min(len(files), mostResultFiles)]
}

// keep copies the file if it holds results.
func (f *resultFile) keep(scratch string) error {
	source, err := os.Open(f.path)
	if err != nil {
		return nil // the runner cannot have written it either
	}
	defer func() { _ = source.Close() }()
	head := make([]byte, resultHeadSize)
	if n, _ := source.ReadAt(head, 0); !resultMark.Match(head[:n]) {
		return nil
	}
	kept, err := os.CreateTemp(scratch, "")
	if err != nil {
		return err
	}
	f.kept = kept.Name()
	_, err = io.Copy(kept, source)
	return errors.Join(err, kept.Close())
}

// restore puts back the files that have been written or removed since.
func (files resultFiles) restore() (err error) {
	for _, file := range files {
		if now, _ := os.Stat(file.path); now == nil || !now.ModTime().Equal(file.info.ModTime()) || now.Size() != file.info.Size() {
			err = errors.Join(err, file.restore())
		}
	}
	return err
}

func (f resultFile) restore() error {
	kept, err := os.Open(f.kept)
	if err != nil {
		return err
	}
	defer func() { _ = kept.Close() }()
	if err := atomic.WriteFile(f.path, kept); err != nil {
		return err
	}
	return errors.Join(os.Chmod(f.path, f.info.Mode()), os.Chtimes(f.path, f.info.ModTime(), f.info.ModTime()))
}
