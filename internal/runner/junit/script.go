package junit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// A script's builds are heard in two ways. A stand-in hears mvn or gradle, with its
// true command. What is left when the script ends is from a build that no stand-in
// saw, such as ./mvnw. They share a folder, so that nothing is reported twice.

const heardLog = "log-"

// sharedFolder lies beside the Scratch of the script's session. That of a stand-in is one level deeper.
func sharedFolder(launch runner.Launch) string {
	scratch := filepath.Dir(launch.Scratch)
	if launch.Shimmed {
		scratch = filepath.Dir(scratch)
	}
	folder := filepath.Join(scratch, name)
	_ = os.Mkdir(folder, 0o700) // the first to come makes it
	return folder
}

// unclaimed returns the files that no one else has taken in their present state, and takes them.
func (w *watch) unclaimed(paths []string) []string {
	folder := sharedFolder(w.Launch)
	return slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		if err != nil {
			return false // its reader says so
		}
		state := sha256.Sum256(fmt.Appendf(nil, "%s %d %d", path, info.ModTime().UnixNano(), info.Size()))
		return errors.Is(os.Mkdir(filepath.Join(folder, fmt.Sprintf("%x", state)), 0o700), fs.ErrExist)
	})
}

// finishStandIn reports a build that a script called, unless it had nothing to do with tests.
func (w *watch) finishStandIn(r *results, paths []string, log string, ending runner.Ending) {
	tasks := readGradleRecords(w.Scratch).tasks
	mayTest := w.tool == maven{} || len(tasks) > 0 || asksForTests(w.line)
	if w.tool == (gradle{}) {
		// Another build may have been at work in the meantime.
		paths = slices.DeleteFunc(paths, func(path string) bool { return tasks[filepath.Dir(path)] == "" })
		w.unclaimed([]string{gradleLock(w.searched)})
		w.shareRecords()
	}
	paths = w.unclaimed(paths)
	if ending.Code == 0 {
		w.nameIdleTasks(paths, func(report string) string { return tasks[filepath.Dir(report)] })
	}
	if len(paths) == 0 && (ending.Code == 0 && len(tasks) == 0 || !mayTest) {
		w.Emit(event.Event{Type: event.Idle})
		return
	}
	// At worst the script's session reads these lines too.
	_ = os.WriteFile(filepath.Join(sharedFolder(w.Launch), heardLog+filepath.Base(w.Scratch)), []byte(log), 0o600)
	w.finishBuild(r, paths, log, ending)
}

// unheardLines takes out of a script's output what the stand-ins have read.
func (w *watch) unheardLines(log string) string {
	heard := map[string]int{}
	folder := sharedFolder(w.Launch)
	logs, _ := fs.Glob(os.DirFS(folder), heardLog+"*")
	for _, name := range logs {
		content, _ := os.ReadFile(filepath.Join(folder, name))
		for line := range strings.Lines(string(content)) {
			heard[line]++
		}
	}
	var rest strings.Builder
	for line := range strings.Lines(log) {
		if heard[line] > 0 {
			heard[line]--
		} else {
			rest.WriteString(line)
		}
	}
	return rest.String()
}

// finishScript reports the builds that no stand-in has heard.
func (w *watch) finishScript(r *results, paths []string, log string) {
	log = w.unheardLines(log)
	unheard := w.unclaimed(slices.Clone(paths))
	for _, tool := range tools {
		w.reportUnheard(r, tool, unheard, log)
	}
	if !strings.Contains(log, "> Task ") {
		w.nameIdleTasks(paths, w.taskOfQuietBuild())
	}
}

func (w *watch) reportUnheard(r *results, tool buildTool, paths []string, log string) {
	current := ""
	started := false
	var stamps []string
	for _, path := range paths {
		module, task, usual := tool.reportAt(path)
		if !usual {
			continue
		}
		if root, _ := buildAround(tool, module); root != current || !started {
			if started {
				r.emit(event.Event{Type: event.RunEnded})
			}
			current = root
			started = true
			w.start(event.Invocation{Runner: tool.name(), Dir: root, Opaque: true}, r)
		}
		r.task = task
		r.onlyJVM = true
		w.readFile(r, path)
		if isOfTestTask(path) && !w.foreign[path] {
			stamps = append(stamps, r.stamp)
		}
	}
	build := tool.readLog(log, r.project)
	if tool == (gradle{}) {
		recorded := readGradleRecords(sharedFolder(w.Launch))
		build.addExits(recorded, r.project)
		if !build.failed && (started && !recorded.exist || w.missedBuild(stamps)) {
			build.addError(unrecorded)
		}
	}
	if !started && len(build.events) > 0 {
		started = true
		w.start(event.Invocation{Runner: tool.name(), Opaque: true}, r)
	}
	if started {
		build.emit(r.emit)
	}
}

// taskOfQuietBuild finds a report's task, if the script ran its Gradle build past the stand-in.
func (w *watch) taskOfQuietBuild() func(report string) string {
	ran := map[string]bool{}
	return func(report string) string {
		module, task, usual := gradle{}.reportAt(report)
		if !usual {
			return ""
		}
		root, _ := buildAround(gradle{}, module)
		if _, known := ran[root]; !known {
			lock, err := os.Stat(gradleLock(root))
			ran[root] = err == nil && lock.ModTime().After(w.began) && len(w.unclaimed([]string{gradleLock(root)})) > 0
		}
		if !ran[root] {
			return ""
		}
		return task
	}
}

// nameIdleTasks names the tasks that have only earlier reports. Gradle itself says nothing with --quiet.
func (w *watch) nameIdleTasks(written []string, taskOf func(report string) string) {
	seen := map[string]bool{}
	for _, path := range written {
		seen[filepath.Dir(path)] = true
	}
	for _, path := range slices.Sorted(maps.Keys(w.before)) {
		if seen[filepath.Dir(path)] {
			continue
		}
		seen[filepath.Dir(path)] = true
		if task := taskOf(path); task != "" {
			w.Emit(event.Event{Type: event.Note, Text: didNotRun(task)})
		}
	}
}
