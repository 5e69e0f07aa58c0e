package junit

import (
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

var (
	goTranscript = lazy.Compile(`(?m)^(?:=== RUN |\s*--- FAIL: |FAIL\t|\s+\S+_test\.go:\d+: )`)
	goNoise      = lazy.Compile(`^(?:=== [A-Z]+ |\s*--- [A-Z]+: |FAIL\b|exit status \d+$|# )`)
	goLog        = lazy.Compile(`^\s*(\S+\.go):(\d+):(?:\d+:)? ?(.*)`)
	goFrame      = lazy.Compile(`(?m)^(?:created by )?(\S+?)(?:\([^()]*\)| in goroutine \d+)?\n\t(.+\.go):(\d+)`)
	goPanic      = lazy.Compile(`(?m)^(?:panic|fatal error): (.*?)(?: \[recovered.*\])?$`)
)

// readGo reads the transcript that gotestsum and go-junit-report give a failed test.
func readGo(d detail) []event.Problem {
	if !goTranscript().MatchString(d.body) {
		return nil
	}
	var problem event.Problem
	logged := d.body
	if at := goPanic().FindStringSubmatchIndex(d.body); at != nil {
		logged = d.body[:at[0]]
		problem = event.Problem{Kind: event.Exception, Type: "panic", Message: d.body[at[2]:at[3]]}
		if strings.HasPrefix(problem.Message, "test timed out") {
			problem.Kind = event.Timeout
		}
		for _, match := range goFrame().FindAllStringSubmatch(d.body[at[1]:], mostDetails) {
			problem.Trace = append(problem.Trace, event.Frame{File: match[2], Line: number(match[3]), Call: match[1]})
		}
	}
	var lines []string
	var file string
	var last int
	for line := range strings.SplitSeq(logged, "\n") {
		if match := goLog().FindStringSubmatch(line); match != nil {
			// The transcript does not tell t.Log from t.Error; the last line is most often the failure.
			file = match[1]
			last = number(match[2])
			line = match[3]
		}
		if !goNoise().MatchString(line) && strings.TrimSpace(line) != "" {
			lines = append(lines, strings.TrimPrefix(line, "        "))
		}
	}
	if problem.Kind == "" {
		problem.File, problem.Line = file, last
	} else {
		lines = append([]string{problem.Message}, lines...)
	}
	problem.Message = strings.TrimSpace(strings.Join(lines, "\n"))
	return []event.Problem{problem}
}
