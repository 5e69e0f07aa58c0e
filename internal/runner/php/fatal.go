package php

import (
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

// PHP's E_PARSE and E_COMPILE_ERROR.
const compileErrors = 4 | 64

var (
	// uncaught matches the first exception that PHP prints, which is the innermost cause.
	uncaught  = lazy.Compile(`(?s)^Uncaught ([\w\\]+)(?:: (.*?))? in ((?:/|[A-Za-z]:\\|phar://)[^\n]*):(\d+)\nStack trace:\n(.*?)(?:\n\nNext |$)`)
	traceLine = lazy.Compile(`(?m)^#\d+ (.+?)\((\d+)\): `)
	allocated = lazy.Compile(` \(tried to allocate \d+ bytes\)`)

	banner         = lazy.Compile(`(?m)^PHPUnit \S+ by .*$`)
	internalError  = lazy.Compile(`(?s)An error occurred inside PHPUnit\.\s+Message: +(.*?)\r?\nLocation: ([^\n]*):(\d+)\s(.*?)(?:\nCaused by: |$)`)
	bootstrapError = lazy.Compile(`(?s)Error in bootstrap script: ([\w\\]+):\r?\n(.*?)\r?\n(#0 .*?\{main\})`)
	placeAtEnd     = lazy.Compile(`(?s)^(.*) in ((?:/|[A-Za-z]:\\)[^\n]*?)(?::| on line )(\d+)$`)
	unparsedTest   = lazy.Compile(`(?s)^Couldn't parse test '(.+?)' on line (\d+)\s+(.*)`)
	unparsedStory  = lazy.Compile(`(?s)on line: (\d+).* in file: (.+\.feature)`)
)

// ofFatal explains an error that ended PHP.
func (f refiner) ofFatal(fatal fatalError) event.Problem {
	if m := uncaught().FindStringSubmatch(fatal.Message); m != nil {
		return f.ofThrown([]thrown{{Class: m[1], Message: m[2], Trace: printedTrace(m[3], m[4], m[5])}})
	}
	problem := event.Problem{Kind: event.Crash, Message: quiet(allocated().ReplaceAllString(fatal.Message, ""))}
	if fatal.Type&compileErrors != 0 {
		problem.Kind = event.Build
	}
	problem.Trace = f.frames([]event.Frame{{File: fatal.File, Line: fatal.Line}})
	return problem
}

// printedTrace reads a place and then a trace as PHP prints it.
func printedTrace(file, line, trace string) []event.Frame {
	frames := []event.Frame{{File: file, Line: number(line)}}
	for _, m := range traceLine().FindAllStringSubmatch(trace, -1) {
		frames = append(frames, event.Frame{File: m[1], Line: number(m[2])})
	}
	return frames
}

// inLog finds an exception that PHPUnit caught and only printed.
func (f refiner) inLog(log string) (event.Problem, bool) {
	if m := internalError().FindStringSubmatch(log); m != nil {
		t := thrown{Message: m[1], Trace: printedTrace(m[2], m[3], m[4])}
		if strings.HasPrefix(t.Message, "syntax error") || strings.HasPrefix(t.Message, "Unclosed ") || strings.HasPrefix(t.Message, "Unmatched ") {
			t.Class = "ParseError" // PHPUnit does not print the class
		}
		return f.ofThrown([]thrown{t}), true
	}
	if m := bootstrapError().FindStringSubmatch(log); m != nil {
		t := thrown{Class: m[1], Message: m[2], Trace: printedTrace("", "", m[3])}
		if at := placeAtEnd().FindStringSubmatch(t.Message); at != nil {
			t.Message, t.Trace = at[1], printedTrace(at[2], at[3], m[3])
		}
		problem := f.ofThrown([]thrown{t})
		problem.Message = "error in the bootstrap script: " + problem.Message
		return problem, true
	}
	return event.Problem{}, false
}

// ofAbort explains the exception that ended Codeception's run.
func (f refiner) ofAbort(aborted record) event.Problem {
	problem := f.ofThrown(aborted.Thrown)
	if m := unparsedStory().FindStringSubmatch(problem.Message); m != nil {
		return event.Problem{Kind: event.Build, Message: problem.Message, File: m[2], Line: number(m[1])}
	}
	m := unparsedTest().FindStringSubmatch(problem.Message)
	switch {
	case m == nil:
		return problem
	case aborted.Parses:
		return event.Problem{Kind: event.Build, Type: "ParseError", File: m[1], Message: m[3],
			Hints: []string{"the error is on line " + m[2] + " of a file that this one loads, such as a parent class or a trait"}}
	}
	return event.Problem{Kind: event.Build, Type: "ParseError", Message: m[3], File: m[1], Line: number(m[2])}
}
