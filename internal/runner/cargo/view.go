package cargo

import (
	"fmt"
	"io"
	"strings"

	"fixloop/internal/runner"
	"fixloop/internal/runner/cargo/panics"
)

// dotsPerLine is libtest's own.
const dotsPerLine = 87

// view writes the output as it would have been without fixloop's flags, each line to its own stream.
type view struct {
	stdout, stderr io.Writer
	// The user asked for these.
	json, quiet, terse bool
	// hideBacktraces says that a script would not have seen them.
	hideBacktraces, inBacktrace bool

	of          *run
	noted       bool
	dots, tests int
}

func newView(launch runner.Launch, line commandLine, chosen settings) *view {
	v := &view{stdout: launch.Stdout, stderr: launch.Stderr, json: line.wantsJSON()}
	if launch.Shimmed {
		v.quiet = chosen.quiet
		v.terse = line.terse(chosen)
		v.hideBacktraces = !chosen.variables[backtraceVariable]
	}
	return v
}

// writeLine ignores errors: a reader that has gone must not end the run unreported.
func writeLine(to io.Writer, line []byte) { _, _ = to.Write(append(line[:len(line):len(line)], '\n')) }

func (v *view) message(raw []byte) {
	if v.json {
		writeLine(v.stdout, raw)
	}
}

func (v *view) cargo(raw []byte, text string) {
	if !v.quiet || !isStatus(text) {
		writeLine(v.stderr, raw)
	}
}

func (v *view) test(raw []byte, text string, b *binary) {
	if b.run != v.of {
		v.of = b.run
		v.noted = false
		v.dots = 0
		v.tests = 0
	}
	if !v.hidesBacktrace(text) && !v.showsTersely(text) {
		writeLine(v.stdout, raw)
	}
}

func (v *view) hidesBacktrace(text string) bool {
	switch {
	case !v.hideBacktraces:
		return false
	case text == panics.BacktraceStart:
		v.inBacktrace = true
		if !v.noted {
			v.noted = true
			writeLine(v.stdout, []byte(panics.NoBacktrace))
		}
		return true
	case !v.inBacktrace:
		return false
	}
	v.inBacktrace = panics.InBacktrace(text)
	return v.inBacktrace || text == panics.ShortBacktrace
}

// showsTersely turns a result's line into what -q prints for it.
func (v *view) showsTersely(text string) bool {
	if !v.terse || v.of == nil || v.of.section != nil || !strings.HasPrefix(text, "test ") {
		return false
	}
	name, verdict, found := strings.Cut(text[len("test "):], " ... ")
	switch {
	case !found:
		return false
	case verdict == verdictFailed:
		v.endDots()
		v.tests++
		_, _ = fmt.Fprintf(v.stdout, "%s --- FAILED\n", withoutMode(name))
		return true
	case verdict == verdictOK:
		_, _ = io.WriteString(v.stdout, ".")
	case strings.HasPrefix(verdict, verdictIgnored):
		_, _ = io.WriteString(v.stdout, "i")
	default:
		return false
	}
	v.dots++
	v.tests++
	if v.dots == dotsPerLine {
		v.endDots()
	}
	return true
}

func (v *view) endDots() {
	if v.dots > 0 {
		_, _ = fmt.Fprintf(v.stdout, " %d/%d\n", v.tests, v.of.total)
	}
	v.dots = 0
}
