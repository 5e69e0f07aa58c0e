package junit

import (
	"embed"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

//go:embed *.init.gradle
var initScripts embed.FS

const (
	gradleTestsFailed = "There were failing tests"
	recordScript      = "record.init.gradle"
	recordsFile       = "records.tsv"
)

type gradle struct{}

func (gradle) name() string       { return "gradle" }
func (gradle) programs() []string { return []string{"gradle", "gradlew"} }

func (gradle) marks(dir string) runner.Mark {
	switch {
	case project.Holds(dir, "settings.gradle", "settings.gradle.kts"):
		return runner.Workspace
	case project.Holds(dir, "build.gradle", "build.gradle.kts"):
		return runner.Project
	}
	return runner.Unmarked
}

func (g gradle) testCommand(root, dir string) runner.Command {
	return runner.Command{Args: []string{program(g, root, dir), "test", "--continue"}, Dir: dir}
}

var gradleValuedFlags = strings.Fields(`--tests -x --exclude-task -p --project-dir -P --project-prop -D --system-prop
	-I --init-script -g --gradle-user-home -b --build-file -c --settings-file --console --warning-mode --max-workers
	--include-build --project-cache-dir --priority -F --dependency-verification --configuration-cache-problems`)

func (gradle) parse(words []string) (runner.Args, string) {
	line := runner.ParseArgs(words, gradleValuedFlags)
	dir, _ := line.Value("-p", "--project-dir")
	return line, dir
}

func (gradle) runsTests(line runner.Args) bool {
	return !line.Has("-h", "-?", "--help", "-v", "--version", "-m", "--dry-run", "--stop", "--status")
}

// selecting replaces the tasks, since --tests belongs to the one before it and `check` takes none.
func (gradle) selecting(line runner.Args, tests []selector) []string {
	filters := map[string][]string{}
	whole := map[string]bool{}
	var tasks []string
	for _, test := range tests {
		for _, task := range tasksFor(test, line) {
			if !slices.Contains(tasks, task) {
				tasks = append(tasks, task)
			}
			filters[task] = append(filters[task], "--tests", strings.TrimSuffix(test.class+"."+test.method, "."))
			whole[task] = whole[task] || test.class == ""
		}
	}
	var selected []string
	for _, task := range tasks {
		selected = append(selected, task)
		if !whole[task] {
			selected = append(selected, filters[task]...)
		}
	}
	return append(selected, line.Without("", "--tests").Words()...)
}

var testTask = lazy.Compile(`(?:^|:)(?:test\w*Test|[a-z]\w*Test|test)$`)

// tasksFor returns a selector's own task, or else the test tasks of the command.
func tasksFor(test selector, line runner.Args) []string {
	if test.task != "" {
		return []string{test.task}
	}
	tasks := slices.DeleteFunc(line.Operands(), func(task string) bool {
		return !testTask().MatchString(task) || strings.Contains(task, "clean")
	})
	if len(tasks) == 0 {
		return []string{"test"}
	}
	return tasks
}

func (gradle) listen(launch runner.Launch, _ string) (runner.Session, error) {
	scripts := []string{recordScript}
	if !launch.Shimmed || launch.Fresh {
		scripts = append(scripts, "fresh.init.gradle")
	}
	if !launch.Shimmed {
		removeLeftovers(launch)
		scripts = append(scripts, "adjust.init.gradle")
	}
	args := slices.Clone(launch.Command.Args)
	for _, script := range scripts {
		path, err := installInitScript(launch.Scratch, script)
		if err != nil {
			return runner.Session{}, err
		}
		args = slices.Insert(args, 1, "--init-script", path)
	}
	return runner.Session{Args: args}, nil
}

func installInitScript(scratch, script string) (string, error) {
	path := filepath.Join(scratch, script)
	content, err := initScripts.ReadFile(script)
	return path, errors.Join(err, os.WriteFile(path, content, 0o600))
}

// asksForTests goes by the usual names of tasks, for a build that failed before it knew its own.
func asksForTests(line runner.Args) bool {
	return slices.ContainsFunc(line.Operands(), func(task string) bool {
		name := task[strings.LastIndexByte(task, ':')+1:]
		return testTask().MatchString(task) || name == "check" || name == "build"
	})
}

// gradleLock is a file that every build of the project at root writes.
func gradleLock(root string) string {
	return filepath.Join(root, ".gradle", "buildOutputCleanup", "buildOutputCleanup.lock")
}

func didNotRun(task string) string {
	return "Gradle did not run " + task + ", which has results of an earlier build; --rerun after the task's name makes it"
}

// reportAt reads MODULE/build/test-results/TASK, and takes a project's path to be its folder's.
func (g gradle) reportAt(path string) (dir, task string, usual bool) {
	results := filepath.Dir(filepath.Dir(path))
	dir = filepath.Dir(filepath.Dir(results))
	root, _ := buildAround(g, dir)
	if root == "" || filepath.Base(results) != "test-results" {
		return dir, "", false
	}
	folders := project.PathArg(root, filepath.Join(dir, filepath.Base(filepath.Dir(path))))
	return dir, ":" + strings.ReplaceAll(folders, "/", ":"), true
}

// gradleTime reads the timestamp of a report, which is in UTC.
func gradleTime(stamp string) (time.Time, error) {
	return time.Parse("2006-01-02T15:04:05", strings.TrimSuffix(stamp, "Z"))
}

// gradleRecords is what the init script wrote.
type gradleRecords struct {
	// exist says that a build has run the script.
	exist bool
	// tasks has the task that writes to each folder.
	tasks map[string]string
	exits []event.Event
	// starts has the times at which tests and suites began, in milliseconds.
	starts []int64
	// found has the timestamps of reports that were there before a build.
	found []string
	// binaries has the folders of the tasks' binary results.
	binaries []string
}

func readGradleRecords(scratch string) gradleRecords {
	return readRecordsFile(filepath.Join(scratch, recordsFile))
}

func readRecordsFile(path string) gradleRecords {
	content, err := os.ReadFile(path)
	records := gradleRecords{exist: err == nil, tasks: map[string]string{}}
	running := ""
	for line := range strings.Lines(string(content)) {
		switch fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 3); {
		case len(fields) < 3:
		case fields[0] == "reports":
			records.tasks[filepath.Clean(fields[2])] = fields[1]
		case fields[0] == "found":
			records.found = append(records.found, fields[2])
		case fields[0] == "binary":
			records.binaries = append(records.binaries, fields[2])
		case fields[0] == "starts":
			for word := range strings.FieldsSeq(fields[2]) {
				start, _ := strconv.ParseInt(word, 10, 64)
				records.starts = append(records.starts, start)
			}
		case fields[0] == "failed": // --fail-fast ends workers too
			records.exits = slices.DeleteFunc(records.exits, func(exit event.Event) bool {
				return exit.Test.Selector == selector{task: fields[1]}.String()
			})
		case strings.HasPrefix(fields[2], "Gradle Test Executor "):
			records.exits = append(records.exits, event.Event{
				Type: event.Failure, Test: event.Test{Suite: running, Selector: selector{task: fields[1]}.String()},
				Problems: []event.Problem{{Kind: event.Crash, Message: "the JVM that ran " + fields[1] +
					" ended early, with status 0: System.exit was called, and Gradle took the unfinished tests for skipped"}},
			})
		default:
			running = fields[2] // what was cut short is closed from the inside outwards
		}
	}
	return records
}

// addExits adds the workers that ended early, unless the log has told of a crash.
func (b *buildLog) addExits(recorded gradleRecords, in *codebase) {
	if slices.ContainsFunc(b.events, isCrash) {
		return
	}
	for _, exit := range recorded.exits {
		exit.Test.File = in.classFile(exit.Test.Suite)
		b.events = append(b.events, exit)
	}
}

var (
	gradleError = lazy.Compile(`(?ms)^\* What went wrong:\n(.*?)\n+(?:\* Try:|BUILD FAILED)`)
	failedTask  = lazy.Compile(`^Execution failed for task '([^']+)'`)
	workerDied  = lazy.Compile(`Process 'Gradle Test Executor \d+' finished with non-zero exit value (\d+)`)
	idleTask    = lazy.Compile(`(?m)^> Task (\S+) (?:UP-TO-DATE|FROM-CACHE)$`)
)

func (gradle) readLog(log string, in *codebase) buildLog {
	var b buildLog
	for _, block := range gradleError().FindAllStringSubmatch(log, -1) {
		b.failed = true
		text := block[1]
		task := failedTask().FindStringSubmatch(text)
		switch died := workerDied().FindStringSubmatch(text); {
		case task == nil, strings.Contains(text, "Could not resolve "):
			b.addError(text)
		case died != nil:
			b.fail(event.Test{Selector: selector{task: task[1]}.String()}, jvmDied(task[1], died[1]))
		case strings.Contains(text, gradleTestsFailed):
		case strings.Contains(text, "No tests found for given includes"):
			b.empty = true
		case strings.Contains(task[1], "ompile") && b.addCompileErrors(log, in):
		default:
			b.fail(event.Test{}, event.Problem{Kind: event.Build, Message: text})
		}
	}
	for _, idle := range idleTask().FindAllStringSubmatch(log, -1) {
		if testTask().MatchString(idle[1]) && !strings.Contains(idle[1], "clean") && !strings.Contains(idle[1], "ompile") {
			b.note(didNotRun(idle[1]))
		}
	}
	return b
}
