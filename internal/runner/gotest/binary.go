package gotest

import (
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// A script calls a compiled test binary by its path, past any stand-in, so it is never heard.
// It is known by its process, by the starts of its file, and by what it prints.

// binaryPath matches a path such as ./shop.test, and not a file such as .env.test.
const binaryPath = `(?:^|[\s/="'])[^\s/="'.][^\s/=]*\.test`

var (
	namesBinary = lazy.Compile(`(?m)` + binaryPath + `(?:[^\w.-]|$)|\btest\b[^\n;&|]* -c\b|\s-test\.`)
	listsTests  = lazy.Compile(`-test\.list\b`)
	pathWord    = lazy.Compile(`[\pL\pN_./-]+`)
	pipesBinary = lazy.Compile(binaryPath + `\b(?:[^\n;&|]|>&|\\\n)*\|[^|]`)
	// ownVerdict matches the last lines of a binary that go test has run, and verdict those of any.
	ownVerdict = lazy.Compile(`(?m)^PASS\n(?:coverage: .*\n)?ok  \t`)
	verdict    = lazy.Compile(`(?m)^(?:PASS$|FAIL$|--- FAIL: )`)
)

func listenForBinaries(launch runner.Launch) (runner.Session, error) {
	if marks(launch.Root) == runner.Unmarked && !launch.Script.Mentions("go") {
		return runner.Session{Watch: func(process.Program, bool) {}}, nil // other languages have programs of such names
	}
	files, err := followBinaries(launch)
	if err != nil {
		return runner.Session{}, err
	}
	seen := 0
	inBinary := map[int]bool{}
	watch := func(program process.Program, inRunner bool) {
		if inRunner {
			files.seeInRunner(program.PID)
			return
		}
		isInside := inBinary[program.PID] || inBinary[program.Parent]
		if !isInside && runsBinary(program.Args) {
			isInside = true
			seen++
		}
		inBinary[program.PID] = isInside
	}
	finish := func(ending runner.Ending) {
		seen = max(seen, files.finish(len(launch.Script.Find(listsTests))))
		if !process.Watches && launch.Script.Holds(namesBinary) && slices.ContainsFunc(launch.Steps(), hidesBinary) {
			seen++
		}
		var verdicts []string
		if seen > 0 || launch.Script.Holds(namesBinary) {
			verdicts = binaryVerdicts(ending.Log)
		}
		if seen+len(verdicts) == 0 {
			return
		}
		isPiped := launch.Script.Holds(pipesBinary) && !launch.Script.Mentions("pipefail")
		launch.Emit(judgeBinaries(seen, verdicts, isPiped))
	}
	return runner.Session{Watch: watch, Finish: finish}, nil
}

func runsBinary(args []string) bool {
	lists := func(word string) bool { return strings.HasPrefix(word, "-test.list") }
	isBinary := strings.HasSuffix(args[0], ".test") || len(args) > 1 && strings.HasPrefix(args[1], "-test.")
	return isBinary && !slices.ContainsFunc(args, lists)
}

// hidesBinary reports whether a step calls a binary that exists, and hides what that prints.
func hidesBinary(step runner.Step) bool {
	isBinary := runsBinary(slices.Concat([]string{runner.Program(step.Args[0])}, step.Args[1:]))
	return step.Hidden && isBinary && project.Holds("", project.Abs(step.Dir, step.Args[0]))
}

// binaryVerdicts leaves out those of go test. Once that has failed, no line of failure can be told from its own.
func binaryVerdicts(log string) []string {
	verdicts := verdict().FindAllString(ownVerdict().ReplaceAllString(log, ""), -1)
	if strings.Contains(log, "\nFAIL\t") {
		return slices.DeleteFunc(verdicts, isFailure)
	}
	return verdicts
}

func isFailure(verdict string) bool { return verdict != "PASS" }

// judgeBinaries lets the script's status speak only for binaries that were seen to pass, and have no pipe.
// TestMain may still fail after the last line.
func judgeBinaries(seen int, verdicts []string, isPiped bool) event.Event {
	const unheard = "the script used a compiled Go test binary, which fixloop cannot hear"
	var why string
	switch {
	case slices.ContainsFunc(verdicts, isFailure):
		why = "it printed FAIL"
	case isPiped:
		why = "the script drops its exit status"
	case len(verdicts) < seen:
		why = "its result is not in the output"
	default:
		return event.Event{Type: event.Note, Text: unheard + "; its tests are not counted"}
	}
	text := fmt.Sprintf("%s, and %s. Have the script call `go test`, whose -exec takes a wrapper", unheard, why)
	return event.Event{Type: event.Error, Text: text}
}
