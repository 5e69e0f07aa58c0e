package junit

import (
	"cmp"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

var (
	// A frame may start with a class loader and a module, as in "app//" or "java.base/".
	jvmFrame = lazy.Compile(`^\s*at (?:[^/(]*/){0,2}?([^\s/(]+)(?:/0x\w+)?\.([^.(]+)\(` +
		`(?:([^():]+\.(?:java|kt|kts|groovy|scala|clj))(?::(\d+))?|Native Method|Unknown Source)\)`)
	jvmInner   = lazy.Compile(`^(\s*)(Caused by|Suppressed|Cause \d+): (.*)`)
	jvmElision = lazy.Compile(`^\s*\.\.\. \d+ (?:more|trimmed|common frames omitted)`)
	gathers    = lazy.Compile(`\.(?:MultipleFailuresError|DefaultMultiCauseException)$`)
	jvmClass   = lazy.Compile(`^((?:[\w$]+\.)+[\w$]+)(?::\s*|$)`)
)

// readJVM reads what Throwable.printStackTrace writes. The failures that
// assertAll gathers, and other suppressed ones, become further problems.
func (p *codebase) readJVM(d detail) []event.Problem {
	// A message may itself quote a trace.
	body := d.body
	header := ""
	if at := strings.Index(body, d.message); d.message != "" && at >= 0 && at <= len(d.class)+4 && strings.Contains(d.message, "\n") {
		header, body = body[:at+len(d.message)], body[at+len(d.message):]
	}
	problems := []event.Problem{{}}
	isJVM := false
	current := &problems[0]
	text := []string{}
	finish := func() {
		current.Message = strings.TrimSpace(header + strings.Join(text, "\n"))
		if match := jvmClass().FindStringSubmatch(current.Message); match != nil {
			current.Type, current.Message = match[1], current.Message[len(match[0]):]
		}
		header = ""
		text = nil
	}
	for line := range strings.SplitSeq(body, "\n") {
		if frame, isFrame := p.jvmFrameOn(line); isFrame {
			isJVM = true
			if frame.File != "" {
				current.Trace = append(current.Trace, frame)
			}
		} else if inner := jvmInner().FindStringSubmatch(line); inner != nil && isJVM {
			finish()
			text = []string{inner[3]}
			if inner[2] != "Caused by" {
				problems = append(problems, event.Problem{})
				current = &problems[len(problems)-1]
				continue
			}
			owner := &problems[min(len(inner[1]), 1)*(len(problems)-1)] // an indented cause is the suppressed one's
			owner.Causes = append(owner.Causes, event.Problem{})
			current = &owner.Causes[len(owner.Causes)-1]
		} else if !jvmElision().MatchString(line) {
			text = append(text, line)
		}
	}
	finish()
	if !isJVM {
		return nil
	}
	first := &problems[0]
	first.Type = cmp.Or(first.Type, classOf(d))
	if first.Message == "" && d.message != first.Type {
		first.Message = d.message
	}
	if gathers().MatchString(first.Type) && len(problems) > 1 {
		return problems[1:]
	}
	return problems
}

// jvmFrameOn reads a frame, and gives it a file only if that is the project's.
func (p *codebase) jvmFrameOn(line string) (event.Frame, bool) {
	if !strings.HasPrefix(strings.TrimSpace(line), "at ") {
		return event.Frame{}, false
	}
	match := jvmFrame().FindStringSubmatch(line)
	if match == nil {
		return event.Frame{}, false
	}
	dot := strings.LastIndexByte(match[1], '.')
	pkg, class := match[1][:max(dot, 0)], match[1][dot+1:]
	return event.Frame{File: p.jvmFile(pkg, match[3]), Line: number(match[4]), Call: class + "." + match[2]}, true
}
