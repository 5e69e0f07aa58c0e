package junit

import (
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

var (
	ownMark      = lazy.Compile(`(?m)^> +\d+ \|( |$)|^rerun: .+\z`)
	ownExcerpt   = lazy.Compile(`^([> ]) +(\d+) \|( |$)`)
	ownFrame     = lazy.Compile(`^from (.+?):(\d+)(?: (.*))?$`)
	ownInner     = lazy.Compile(`^(caused by|also)(?: (.+?)(?::(\d+))?)?: (.*)`)
	ownSection   = lazy.Compile(`^(?:steps:$|hint: |uncut: |rerun: |this kept \d+ |… \d+ more )`)
	foreignFrame = lazy.Compile(`(?m)^\s+(?:at |File ")|:\d+(?::|$)`)
	ownKinds     = []event.Kind{event.Assertion, event.Exception, event.Timeout, event.Race, event.Build, event.Setup, event.Crash}
)

const ownDiff = "diff (- expected, + actual):"

// readOwn reads what `--format junit` writes, which is a failure as the text report shows it.
// Its place is in the attributes of its case.
func readOwn(d detail, test event.Test) []event.Problem {
	kind := event.Kind(d.class)
	if !slices.Contains(ownKinds, kind) {
		if !ownMark().MatchString(d.body) || d.class == "" {
			return nil
		}
		kind = event.Exception
		if d.element == "failure" {
			kind = event.Assertion
		}
	} else if !strings.Contains(d.body, d.message) || d.body == "" || !ownMark().MatchString(d.body) && foreignFrame().MatchString(d.body) {
		return nil
	}
	problems := readOwnLines(strings.Split(d.body, "\n"))
	first := &problems[0]
	first.Kind = kind
	first.File = test.File
	first.Line = test.Line
	if d.class != string(kind) {
		first.Type, first.Message = d.class, strings.TrimPrefix(strings.TrimPrefix(first.Message, d.class), ": ")
	}
	return problems
}

func readOwnLines(lines []string) []event.Problem {
	problems := []event.Problem{{}}
	var message []string
	for stated := false; len(lines) > 0; {
		line := lines[0]
		first := &problems[0]
		var hanging []string
		if frame := ownFrame().FindStringSubmatch(line); frame != nil {
			first.Trace = append(first.Trace, event.Frame{File: frame[1], Line: number(frame[2]), Call: frame[3]})
		} else if inner := ownInner().FindStringSubmatch(line); inner != nil {
			hanging = hangingLines(lines[1:])
			further := readOwnLines(append([]string{inner[4]}, hanging...))[0]
			further.File, further.Line = inner[2], number(inner[3])
			if inner[1] == "also" {
				problems = append(problems, further)
			} else {
				first.Causes = append(first.Causes, further)
			}
		} else if line == ownDiff {
			hanging = hangingLines(lines[1:])
			first.Comparison, _ = fromDiff(hanging, 1)
		} else if !ownExcerpt().MatchString(line) && !ownSection().MatchString(line) && !stated {
			message = append(message, line)
			lines = lines[1:]
			continue
		}
		stated = true
		lines = lines[1+len(hanging):]
	}
	problems[0].Message = strings.Join(message, "\n")
	return problems
}

// hangingLines returns the indented lines at the start, less their indent.
func hangingLines(lines []string) []string {
	var hanging []string
	for _, line := range lines {
		text, indented := strings.CutPrefix(line, "  ")
		if !indented && line != "" || ownExcerpt().MatchString(line) {
			break
		}
		hanging = append(hanging, text)
	}
	return hanging
}
