package junit

import (
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

const longestReason = 2000

// buildLog is what a build tool's output says that its reports do not.
type buildLog struct {
	events []event.Event
	// failed says that the build did, though a script may hide its status.
	failed bool
	// empty says that it failed for finding no test.
	empty bool
}

func (b *buildLog) fail(test event.Test, problem event.Problem) {
	problem.Message = clip.Ends(problem.Message, longestReason)
	b.events = append(b.events, event.Event{Type: event.Failure, Test: test, Problems: []event.Problem{problem}})
}

func (b *buildLog) addError(reason string) {
	b.events = append(b.events, event.Event{Type: event.Error, Text: clip.Ends(reason, longestReason)})
}

func (b *buildLog) note(text string) {
	b.events = append(b.events, event.Event{Type: event.Note, Text: text})
}

func (b *buildLog) emit(to func(event.Event)) {
	for _, e := range b.events {
		to(e)
	}
	end := event.Event{Type: event.RunEnded, Empty: b.empty}
	if b.failed {
		// A failed test ends its module, and any plugin or task may have a check to make after it.
		end.Exit = 1
		end.Bailed = true
	}
	to(end)
}

func isCrash(e event.Event) bool { return len(e.Problems) > 0 && e.Problems[0].Kind == event.Crash }

var (
	// compileError matches javac, kotlinc, scalac and groovyc, bare and as Maven writes them.
	compileError = lazy.Compile(`^(?:\[(?i:error)\] +|e: )?(?:file://)?(\S.*?\.(?:java|kt|scala|groovy)):` +
		`(?:\[(\d+)(?:,\d+)?\]| \((\d+), \d+\):?| ?(\d+)(?::\d+)?:?) (?:error: )?(.+)`)
	compileDetail = lazy.Compile(`^(?:\[ERROR\] )?\s+((?:symbol|location|required|found|reason|method|constructor)\b.*)`)
)

// addCompileErrors reports whether the log has any in the project's files.
func (b *buildLog) addCompileErrors(log string, in *codebase) bool {
	type place struct{ file, line, text string }
	seen := map[place]bool{}
	open := -1
	for line := range strings.SplitSeq(log, "\n") {
		if detail := compileDetail().FindStringSubmatch(line); detail != nil && open >= 0 {
			b.events[open].Problems[0].Message += "\n  " + detail[1]
			continue
		} else if strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t") {
			continue // the source line and its caret
		}
		open = -1
		match := compileError().FindStringSubmatch(line)
		isNoError := strings.HasPrefix(line, "[W") || strings.HasPrefix(line, "[I") || strings.HasPrefix(line, "w: ")
		if match == nil || isNoError || strings.HasPrefix(match[5], "warning:") {
			continue
		}
		at := place{in.file(match[1]), match[2] + match[3] + match[4], match[5]}
		if at.file != "" && !seen[at] {
			seen[at] = true
			open = len(b.events)
			b.fail(event.Test{}, event.Problem{Kind: event.Build, File: at.file, Line: number(at.line), Message: at.text})
		}
	}
	return len(seen) > 0
}
