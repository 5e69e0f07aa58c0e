package junit

import (
	"cmp"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

// frameForms match a line that is one frame and nothing else.
var frameForms = []lazy.Regexp{
	lazy.Compile(`^\s*at (?P<call>.+?)\(.*?\)(?: \[0x\w+\])? in (?P<file>.+):(?:line )?(?P<line>\d+)\s*$`), // .NET
	lazy.Compile(`^\s*at (?:async )?(?P<call>.+?) \((?P<file>.+?):(?P<line>\d+):\d+\)(?: \{)?$`),           // V8
	lazy.Compile(`^\s*at (?:async )?(?P<file>.+?):(?P<line>\d+):\d+(?: \{)?$`),
	lazy.Compile(`^\s*❯ (?:(?P<call>\S+) )?(?P<file>.+?):(?P<line>\d+):\d+$`),                              // Vitest
	lazy.Compile("^\\s*(?:# |from )?(?P<file>\\S.*?):(?P<line>\\d+):in [`'](?P<call>.*)'$"),                // Ruby
	lazy.Compile(`^\s*(?:\(\w+ [\d.]+\) )?(?P<file>\S+\.exs?):(?P<line>\d+): (?P<call>\S+/\d+|\(test\))$`), // Elixir
	lazy.Compile(`^\s*\(?in test file (?P<file>.+), line (?P<line>\d+)\)$`),                                // Bats
	lazy.Compile(`^(?P<file>(?:[A-Za-z]:)?[^\s:][^:]*\.\w{1,4}):(?P<line>\d+)$`),                           // PHPUnit, GoogleTest
}

var (
	// placelessFrame matches the frames of .NET and V8 that have no file.
	placelessFrame = lazy.Compile(`^\s*at (?:[\w.<>+\x60\[\],|]+\(.*\)|.*\((?:<anonymous>|native|index \d+)\)|<anonymous>)\s*$|^\s*--- End of .* ---$`)
	thrownClass    = lazy.Compile(`^((?:[\w$]+(?:\.|\\|::))*\w*(?:Error|Exception))(?: \[\w+\])? ?:\s`)
	// phpunitTitle is the test's own name, which PHPUnit puts first.
	phpunitTitle = lazy.Compile(`^[\w\\]+::\w+(?: with data set .*)?\n`)
	// nodeTestCause matches the real error inside node:test's wrapper, less the dump of its fields.
	nodeTestCause = lazy.Compile(`(?s)code: 'ERR_TEST_FAILURE',.*?\n  cause: (\w*Error\b.*?\n      at .*?)(?: \{\n|\n\}|,\n  \w)`)
	causeStart    = lazy.Compile(`(?m)^\s*(?:Caused by:?|\[cause\]:|Cause:)\s+`)
	// emptyMessages are what writers put in the attribute when the body has it all.
	emptyMessages = []string{"failed", "failure", "error", "test failure", "test failed"}
)

// readLines reads the many traces that are a message and one frame a line, innermost first.
func readLines(d detail) event.Problem {
	if match := nodeTestCause().FindStringSubmatch(d.body); match != nil {
		d.body = strings.ReplaceAll(match[1], "\n  ", "\n")
		d.message = ""
	}
	parts := causeStart().Split(phpunitTitle().ReplaceAllString(strings.TrimLeft(d.body, "\n"), ""), mostDetails)
	problem := splitFrames(parts[0])
	attribute := splitFrames(d.message)
	if len(problem.Trace) == 0 {
		problem.Trace = attribute.Trace
	}
	problem.Message = fuller(attribute.Message, problem.Message)
	problem.Type = cmp.Or(classOf(d), problem.Type, attribute.Type)
	for _, part := range parts[1:] {
		problem.Causes = append(problem.Causes, splitFrames(part))
	}
	return problem
}

func splitFrames(text string) event.Problem {
	var problem event.Problem
	var message []string
	for line := range strings.SplitSeq(text, "\n") {
		if frame, isFrame := frameOn(strings.TrimSuffix(line, "\r")); isFrame {
			problem.Trace = append(problem.Trace, frame)
		} else if !placelessFrame().MatchString(line) {
			message = append(message, line)
		}
	}
	problem.Message = strings.TrimSpace(strings.Join(message, "\n"))
	if match := thrownClass().FindStringSubmatch(problem.Message); match != nil {
		problem.Type, problem.Message = match[1], strings.TrimSpace(problem.Message[len(match[0]):])
	}
	return problem
}

func frameOn(line string) (event.Frame, bool) {
	if len(line) > 2*longestName || !strings.ContainsAny(line, "0123456789") {
		return event.Frame{}, false
	}
	for _, form := range frameForms {
		if match := form().FindStringSubmatch(line); match != nil {
			frame := event.Frame{File: match[form().SubexpIndex("file")], Line: number(match[form().SubexpIndex("line")])}
			if call := form().SubexpIndex("call"); call > 0 {
				frame.Call = match[call]
			}
			return frame, true
		}
	}
	return event.Frame{}, false
}

// fuller returns the message attribute or the body's text if one holds the other, or else both.
func fuller(attribute, body string) string {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	switch a, b := squeeze(attribute), squeeze(body); {
	case b == "":
		return attribute
	case strings.Contains(b, a), slices.Contains(emptyMessages, strings.ToLower(attribute)):
		return body
	case strings.Contains(a, b):
		return attribute
	}
	return attribute + "\n" + body
}
