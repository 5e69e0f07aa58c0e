package gotest

import (
	"strconv"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

// This file reads the messages of testify and go-cmp.

var (
	testifyLabel = lazy.Compile(`^\t([A-Z][A-Za-z ]*:| +) *\t(.*)$`)
	testifyValue = lazy.Compile(`(?ms)^expected: (.*?)\n^actual  : (.*?)(?:\n\nDiff:\n--- Expected\n\+\+\+ Actual\n(.*))?\z`)
	testifyTyped = lazy.Compile(`^([\w.*\[\]]+)\(.*\)$`)
	placeInTrace = lazy.Compile(`(\S.*\.go):(\d{1,9})`)

	cmpLabel = lazy.Compile(`(?i)\(?([-+])(want|wanted|expected|exp|got|actual|have)[ ,/]+([-+])(want|wanted|expected|exp|got|actual|have)\)?:? *\n?`)
	// go-cmp indents with spaces or with no-break spaces, by the clock, to discourage comparing its output.
	cmpIndent = lazy.Compile("(?m)^([-+\u00a0])\u00a0")
)

func isTestify(text string) bool {
	return strings.HasPrefix(text, "\n\tError Trace:")
}

func (p *packageRun) readTestify(problem *event.Problem) {
	sections := map[string]string{}
	label := ""
	for line := range strings.SplitSeq(problem.Message, "\n") {
		if parts := testifyLabel().FindStringSubmatch(line); parts == nil {
			sections[label] += "\n" + strings.TrimLeft(line, "\t")
		} else if strings.TrimSpace(parts[1]) == "" {
			sections[label] += "\n" + parts[2]
		} else {
			label = parts[1]
			sections[label] = parts[2]
		}
	}
	for _, place := range placeInTrace().FindAllStringSubmatch(sections["Error Trace:"], -1) {
		line, _ := strconv.Atoi(place[2])
		problem.Trace = append(problem.Trace, event.Frame{File: p.project.resolve(place[1], p.path), Line: line})
	}
	said := strings.TrimRight(sections["Error:"], "\n")
	if at := testifyValue().FindStringSubmatchIndex(said); at != nil {
		sides := &event.Comparison{Expected: said[at[2]:at[3]], Actual: said[at[4]:at[5]]}
		// The diff of two short values only repeats them.
		if at[6] >= 0 && strings.Count(said[at[6]:], "\n") > 2 {
			sides.Diff = said[at[6]:]
		}
		expected := testifyTyped().FindStringSubmatch(sides.Expected)
		actual := testifyTyped().FindStringSubmatch(sides.Actual)
		if expected != nil && actual != nil {
			sides.ExpectedType, sides.ActualType = expected[1], actual[1]
		}
		said = strings.TrimRight(said[:at[0]], ": \n")
		problem.Comparison = sides
	}
	problem.Message = strings.TrimSpace(said + "\n" + sections["Messages:"])
}

func steadyCmpIndent(text string) string {
	if !strings.Contains(text, "\u00a0") {
		return text
	}
	return cmpIndent().ReplaceAllStringFunc(text, func(indent string) string { return strings.ReplaceAll(indent, "\u00a0", " ") })
}

// readCmpDiff rebuilds the two values from a diff whose label says which is which.
func readCmpDiff(text string) (heading string, sides *event.Comparison) {
	label := cmpLabel().FindStringSubmatchIndex(text[:min(len(text), 2000)])
	if label == nil {
		return "", nil
	}
	isWanted := func(word string) bool { return strings.ContainsAny(word[:1], "wWeE") }
	firstSign, secondSign := text[label[2]], text[label[6]]
	if firstSign == secondSign || isWanted(text[label[4]:]) == isWanted(text[label[8]:]) {
		return "", nil
	}
	wantedSign := secondSign
	if isWanted(text[label[4]:]) {
		wantedSign = firstSign
	}
	var expected, actual []string
	for line := range strings.SplitSeq(strings.Trim(steadyCmpIndent(text[label[1]:]), "\n"), "\n") {
		if len(line) < 2 || line[1] != ' ' || !strings.Contains("-+ ", line[:1]) {
			return "", nil
		}
		if line[0] == ' ' || line[0] == wantedSign {
			expected = append(expected, line[2:])
		}
		if line[0] != wantedSign {
			actual = append(actual, line[2:])
		}
	}
	heading = strings.TrimRight(text[:label[0]], " :\n")
	if heading == "" {
		heading = "the values differ"
	}
	return heading, &event.Comparison{Expected: strings.Join(expected, "\n"), Actual: strings.Join(actual, "\n")}
}
