package junit

import (
	"embed"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
