package junit

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// watch reads the reports that one command writes. It compares the files before
// and after, and not their times with a clock, which a container may not share.
type watch struct {
	runner.Launch
	call
	globs []string
	// searched is the folder below which reports are looked for.
	searched string
	began    time.Time
	before   map[string]fs.FileInfo
	// foreign holds the fresh files that turned out to be some other XML.
	foreign map[string]bool
	// binaries holds the fresh binary results of Gradle's tasks.
	binaries []string
}

func (w *watch) snapshot() (map[string]fs.FileInfo, error) {
	files := map[string]fs.FileInfo{}
	add := func(path string) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files[path] = info
		}
	}
	if len(w.globs) == 0 {
		walkReports(w.searched, add)
	} else if w.Cover != runner.NoCover {
		walkReports(w.searched, func(path string) {
			if isJaCoCo(path) {
				add(path)
			}
		})
	}
	for _, glob := range w.globs {
		paths, err := w.expand(glob)
		if err != nil {
			return nil, fmt.Errorf("--junit %s: %w", glob, err)
		}
		for _, path := range paths {
			add(path)
		}
	}
	return files, nil
}

// expand takes a pattern, a folder, or the name of a file, whatever characters that has.
func (w *watch) expand(glob string) ([]string, error) {
	base, pattern := project.Abs(w.Workdir, glob), "**/*.xml"
	if info, err := os.Stat(base); err != nil {
		base, pattern = doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(glob)))
		base = project.Abs(w.Workdir, base)
	} else if !info.IsDir() {
		return []string{base}, nil
	}
	paths, err := doublestar.Glob(os.DirFS(base), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	for i, path := range paths {
		paths[i] = filepath.Join(base, path)
	}
	return paths, err
}

// holdNoReports are large, or hold sample projects that tests build.
var holdNoReports = []string{"src", "classes", "test-classes", "generated", "generated-sources", "intermediates", "tmp", "testdata", "fixtures"}

// walkReports finds the files that are named as Surefire, Gradle and JaCoCo name their reports.
func walkReports(root string, found func(path string)) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
		case !entry.IsDir():
			if strings.HasPrefix(entry.Name(), "TEST-") && strings.HasSuffix(path, ".xml") || isJaCoCo(path) ||
				entry.Name() == "results.bin" && isBinaryResult(path) {
				found(path)
			}
		// In junitreports, TestNG repeats what Surefire has reported.
		case project.IsForeignFolder(entry.Name()), entry.Name() == "junitreports":
			return fs.SkipDir
		case slices.Contains(holdNoReports, entry.Name()) && !holdsModules(path), insideOutput(root, path) && project.Holds(path, buildFiles...):
			return fs.SkipDir
		}
		return nil
	})
}

// holdsModules tells a "src" that groups a build's modules from a module's own.
func holdsModules(dir string) bool {
	return project.Holds(dir, buildFiles...) || filepath.Base(dir) == "src" && !project.Holds(dir, "main", "test")
}

func insideOutput(root, path string) bool {
	for dir := filepath.Dir(path); len(dir) > len(root); dir = filepath.Dir(dir) {
		if isBuildOutput(dir) && !project.Holds(dir, buildFiles...) {
			return true
		}
	}
	return false
}

// written lists the files that are new or changed.
func (w *watch) written() ([]string, error) {
	after, err := w.snapshot()
	maps.DeleteFunc(after, func(path string, now fs.FileInfo) bool {
		was := w.before[path]
		return was != nil && was.ModTime().Equal(now.ModTime()) && was.Size() == now.Size() && os.SameFile(was, now)
	})
	return slices.Sorted(maps.Keys(after)), err
}

func (w *watch) finish(ending runner.Ending) {
	paths, err := w.written()
	if err != nil {
		w.Emit(event.Event{Type: event.Error, Text: err.Error()})
	}
	r := newResults(w.Root, w.Emit)
	log := strings.ReplaceAll(clip.Colour(ending.Log), "\r\n", "\n")
	r.triesLogged = failedTry().MatchString(log)
	coverage := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !isJaCoCo(path) })
	w.binaries = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !isBinaryResult(path) })
	paths = slices.DeleteFunc(paths, func(path string) bool { return isJaCoCo(path) || isBinaryResult(path) })
	if w.Shimmed || !w.Direct {
		r.began = w.began.Truncate(time.Second) // older versions of Gradle write no fraction
	}
	switch {
	case w.Shimmed:
		w.finishStandIn(r, paths, log, ending)
		return // the script's own session reads the coverage
	case w.tool != nil:
		w.finishBuild(r, paths, log, ending)
	case w.Direct:
		w.finishCommand(r, paths)
	default:
		w.finishScript(r, paths, log)
	}
	w.requireGlobs(paths, ending)
	if w.Cover != runner.NoCover {
		w.reportCoverage(coverage, r.project, ending)
	}
}

func (w *watch) finishCommand(r *results, paths []string) {
	w.start(event.Invocation{Runner: name, Args: w.Command.Args, Dir: w.Command.Dir, Env: w.Command.Env}, r)
	for _, path := range paths {
		w.readFile(r, path)
	}
	r.emit(event.Event{Type: event.RunEnded, Bailed: true}) // nothing tells that it did not
}

func (w *watch) finishBuild(r *results, paths []string, log string, ending runner.Ending) {
	w.start(event.Invocation{Runner: w.tool.name(), Args: w.Command.Args, Dir: w.Command.Dir, Env: w.Command.Env}, r)
	recorded := readGradleRecords(w.Scratch)
	for _, path := range paths {
		_, task, usual := w.tool.reportAt(path)
		known := recorded.tasks[filepath.Dir(path)]
		r.task = cmp.Or(known, task)
		if usual || known != "" || !isCopy(path, paths, w.tool) {
			w.readFile(r, path)
		}
	}
	build := w.tool.readLog(log, r.project)
	build.failed = build.failed || ending.Code != 0
	build.addExits(recorded, r.project)
	if len(paths)+len(build.events) == 0 && !build.empty && ending.Code != 0 {
		build.addError(fmt.Sprintf("%s failed (%s) before any test ran", w.tool.name(), ending.Status))
	}
	build.emit(r.emit)
}

// isCopy reports whether a file has the name of a report in the tool's usual place.
func isCopy(path string, paths []string, tool buildTool) bool {
	return slices.ContainsFunc(paths, func(other string) bool {
		if filepath.Base(other) != filepath.Base(path) {
			return false
		}
		_, _, usual := tool.reportAt(other)
		return usual
	})
}

// start begins a run, and sends all that r emits from now on to it.
func (w *watch) start(invocation event.Invocation, r *results) {
	r.emit = func(e event.Event) {
		e.Run = invocation.Runner + " " + invocation.Dir
		w.Emit(e)
	}
	r.emit(event.Event{Type: event.RunStarted, Invocation: &invocation})
}

func (w *watch) readFile(r *results, path string) {
	file, err := os.Open(path)
	if err == nil {
		defer func() { _ = file.Close() }()
		r.project.moveNear(filepath.Dir(path))
		err = r.read(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	}
	// A wide pattern also finds coverage reports and the like.
	if errors.Is(err, errOtherXML) {
		w.foreign[path] = true
	} else if err != nil {
		r.emit(event.Event{Type: event.Error, Text: fmt.Sprintf("%s: %v", project.PathArg(w.Workdir, path), err)})
	}
}

// requireGlobs refuses a run in which a pattern found nothing: that report may have held the failures.
func (w *watch) requireGlobs(written []string, ending runner.Ending) {
	for _, glob := range w.globs {
		matched, _ := w.expand(glob)
		fresh := slices.DeleteFunc(slices.Clone(matched), func(path string) bool {
			_, found := slices.BinarySearch(written, path)
			return !found
		})
		if slices.ContainsFunc(fresh, func(path string) bool { return !w.foreign[path] }) {
			continue
		}
		text := fmt.Sprintf("the command ended (%s) without writing a file that matches --junit %s", ending.Status, glob)
		if len(fresh) > 0 {
			text = fmt.Sprintf("--junit %s: %s is not JUnit XML", glob, project.PathArg(w.Workdir, slices.Min(fresh)))
		} else if len(matched) > 0 {
			text += "; those that match are from an earlier run"
		}
		w.Emit(event.Event{Type: event.Error, Text: text})
	}
}
