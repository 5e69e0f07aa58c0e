package junit

import (
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

// method matches the declaration of a function that could be a test.
var method = lazy.Compile("\\b(?:void|fun|def|function|Task)\\s+(?:([\\pL_$][\\pL\\pN_$]*)|`([^`\n]+)`)\\s*\\(")

// methodOf takes the parameters and their number off a test's name.
func methodOf(test string) string {
	if end := strings.IndexAny(test, "([{"); end >= 0 {
		test = test[:end]
	}
	return strings.TrimSpace(test)
}

// declaration returns the line on which a file declares a method, or 0.
func (p *codebase) declaration(file, name string) int {
	if file == "" || name == "" {
		return 0
	}
	lines, known := p.declared[file]
	if !known {
		lines = map[string]int{}
		n := 0
		for line := range strings.Lines(p.read(file)) {
			n++
			if found := declaredOn(line); found != "" && lines[found] == 0 {
				lines[strings.Clone(found)] = n
			}
		}
		p.declared[file] = lines
	}
	return lines[name]
}

func declaredOn(line string) string {
	if !strings.Contains(line, "(") {
		return ""
	}
	if match := method().FindStringSubmatch(line); match != nil {
		return match[1] + match[2]
	}
	return ""
}

var testAnnotation = lazy.Compile(`@(?:[\w.]+\.)?(?:\w*Test|TestFactory|TestTemplate|Property)\b`)

// testAround returns the test method that is declared last at or before a line,
// or nothing if the last method there is not annotated as a test.
func testAround(source string, line int) string {
	name, n, annotated := "", 0, false
	for text := range strings.Lines(source) {
		if n++; n > line && !annotated {
			break
		}
		annotated = annotated || strings.Contains(text, "@") && testAnnotation().MatchString(text)
		if found := declaredOn(text); found != "" && annotated {
			name, annotated = found, false
		} else if found != "" {
			name = ""
		}
	}
	return name
}

// testOnStack finds the test method among the frames of a test's file.
func (p *codebase) testOnStack(file string, trace []event.Frame) string {
	for _, frame := range slices.Backward(trace) {
		if frame.File != file {
			continue
		}
		if name := testAround(p.read(file), frame.Line); name != "" && strings.HasSuffix(frame.Call, "."+name) {
			return name
		}
		break
	}
	return ""
}

// outerClass matches a class that is declared at the start of a line.
var outerClass = lazy.Compile(`(?m)^(?:@[\w.]+(?:\(.*\))? +|[a-z]+ +)*(?:class|object) +([\pL_][\pL\pN_]*)`)

// outerClasses returns the top-level classes of a file, which need not be named as it is, nor be one.
func outerClasses(source, stem string) []string {
	classes := []string{stem}
	for _, match := range outerClass().FindAllStringSubmatch(source, -1) {
		classes = append(classes, match[1])
	}
	slices.Sort(classes)
	return slices.Compact(classes)
}
