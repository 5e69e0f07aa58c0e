package junit

import (
	"regexp"
	"slices"
	"strings"

	"fixloop/internal/event"
)

// method matches the declaration of a function that could be a test.
var method = regexp.MustCompile("\\b(?:void|fun|def|function|Task)\\s+(?:([\\pL_$][\\pL\\pN_$]*)|`([^`\n]+)`)\\s*\\(")

// methodOf takes the parameters and their number off a test's name.
func methodOf(test string) string {
	if end := strings.IndexAny(test, "([{"); end >= 0 {
		test = test[:end]
	}
	return strings.TrimSpace(test)
}

// declaration returns the line on which a file declares a method, or 0.
func (p *project) declaration(file, name string) int {
	if file == "" || name == "" {
		return 0
	}
	n := 0
	for line := range strings.Lines(p.read(file)) {
		if n++; strings.Contains(line, name) && declaredOn(line) == name {
			return n
		}
	}
	return 0
}

func declaredOn(line string) string {
	if match := method.FindStringSubmatch(line); match != nil {
		return match[1] + match[2]
	}
	return ""
}

var testAnnotation = regexp.MustCompile(`@(?:[\w.]+\.)?(?:\w*Test|TestFactory|TestTemplate|Property)\b`)

// testAround returns the test method that is declared last at or before a line,
// or nothing if the last method there is not annotated as a test.
func testAround(source string, line int) (name string, declared int) {
	n, annotated := 0, false
	for text := range strings.Lines(source) {
		if n++; n > line && !annotated {
			break
		}
		annotated = annotated || strings.Contains(text, "@") && testAnnotation.MatchString(text)
		if !strings.Contains(text, "(") {
			continue
		}
		if found := declaredOn(text); found != "" && annotated {
			name, declared, annotated = found, n, false
		} else if found != "" {
			name, declared = "", 0
		}
	}
	return name, declared
}

// testOnStack finds the test method among the frames of a test's file.
func (p *project) testOnStack(file string, trace []event.Frame) (name string, declared int) {
	for _, frame := range slices.Backward(trace) {
		if frame.File != file {
			continue
		}
		if name, declared = testAround(p.read(file), frame.Line); name != "" && strings.HasSuffix(frame.Call, "."+name) {
			return name, declared
		}
		break
	}
	return "", 0
}
