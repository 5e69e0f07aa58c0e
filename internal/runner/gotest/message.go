package gotest

import (
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"fixloop/internal/base/lazy"
)

// message is what one call of t.Log or t.Error printed or, with no line, text
// that the test wrote by other means.
type message struct {
	file string
	line int
	text string
}

var (
	// A message may start in the middle of a line that the test left open.
	messageStart = lazy.Compile(`( {4,})((?:[A-Za-z]:)?[^\s:][^:]*?\.go):(\d{1,9}):(?: |$)`)
	failingInput = lazy.Compile(`Failing input written to (\S+)`)
	// A fuzz test repeats its result line, and reports its progress with times.
	fuzzNoise = lazy.Compile(`^(?: +--- FAIL: Fuzz\S* \([\d.]+s\)|fuzz: elapsed: .*)\n`)
)

func parseMessages(printed string) []message {
	var messages []message
	var current message
	var text strings.Builder
	indent := "" // of the current message's further lines
	next := func(m message) {
		current.text = text.String()
		if current.line > 0 {
			current.text = strings.TrimSuffix(current.text, "\n")
		}
		if current.line > 0 || current.text != "" {
			messages = append(messages, current)
		}
		current = m
		text.Reset()
	}
	for line := range strings.Lines(printed) {
		if current.line > 0 && strings.HasPrefix(line, indent) {
			text.WriteString(line[len(indent):])
			continue
		}
		at := findMessageStart(line)
		if current.line > 0 {
			next(message{})
		}
		if at == nil {
			if !strings.Contains(line[:min(len(line), 40)], "uzz") || !fuzzNoise().MatchString(line) {
				text.WriteString(line)
			}
			continue
		}
		indent = line[at[2]:at[3]] + "    "
		if at[0] > 0 {
			text.WriteString(line[:at[0]] + "\n")
			indent = "        "
		}
		number, _ := strconv.Atoi(line[at[6]:at[7]])
		next(message{file: line[at[4]:at[5]], line: number})
		text.WriteString(line[at[1]:])
	}
	next(message{})
	return messages
}

// findMessageStart gives the pattern only the part of a line that can match, as lines may be huge.
func findMessageStart(line string) []int {
	suffix := strings.Index(line, ".go:")
	if suffix < 0 {
		return nil
	}
	from := max(0, suffix-1024)
	if indent := strings.LastIndex(line[from:suffix], "    "); indent >= 0 {
		from += len(strings.TrimRight(line[from:from+indent], " "))
	}
	at := messageStart().FindStringSubmatchIndex(strings.TrimSuffix(line[from:min(len(line), suffix+16)], "\n"))
	for i := range at {
		at[i] += from
	}
	return at
}

// String writes a message much as go does without -fullpath, so that it holds no root.
func (m message) String() string {
	if m.line == 0 {
		return m.text
	}
	return path.Base(filepath.ToSlash(m.file)) + ":" + strconv.Itoa(m.line) + ": " + strings.ReplaceAll(m.text, "\n", "\n    ") + "\n"
}

// startsWith reports whether printed, a line of output, is the start of m.
func (m message) startsWith(printed string) bool {
	place := path.Base(filepath.ToSlash(m.file)) + ":" + strconv.Itoa(m.line) + ":"
	_, said, found := strings.Cut(printed, place)
	return found && strings.HasPrefix(strings.TrimSpace(m.text), strings.TrimSpace(said))
}

// skipReason is the last message of a skipped test.
func skipReason(printed string) string {
	messages := parseMessages(printed)
	if len(messages) == 0 || messages[len(messages)-1].line == 0 {
		return ""
	}
	reason, _, _ := strings.Cut(messages[len(messages)-1].text, "\n")
	return strings.Clone(reason)
}
