package junit

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/event"
)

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
