package gotest

import (
	"cmp"
	"strconv"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
)

var (
	diagnostic   = lazy.Compile(`^(?:vet: )?((?:[A-Za-z]:)?[^\s:][^:]*\.\w+):(\d{1,9})(?::\d+)?: (.*)`)
	buildVerdict = lazy.Compile(`(?m)^FAIL\s+(\S+) \[(?:build|setup) failed\]`)
	cycleStep    = lazy.Compile(`(?m)^(?:package |\timports )(\S+?)(?: from (\S+?))?(?::.*)?$`)
	// unbuildable are failures of the command line or the machine, not of the code.
	unbuildable = lazy.Compile(`^(?:pattern \S+: |stat \S+: directory not found|no Go files in |directory \S+ (?:is )?outside |` +
		`package \S+ is not in std|no required module provides|malformed import path|main module \(.*\) does not contain|named files must)`)
)

// builds holds the output of the compiler and of vet, by package.
type builds struct {
	output   map[string]*clip.Buffer
	reported map[string]bool
}

func (b *builds) add(importPath string, output []byte) {
	if b.output[importPath] == nil {
		b.output[importPath] = &clip.Buffer{Limit: strayLimit}
	}
	_, _ = b.output[importPath].Write(output)
}

// reportBuild reports a failed build once, however many packages it stops.
func (d *decoder) reportBuild(importPath string) {
	printed := ""
	if output := d.builds.output[importPath]; output != nil {
		printed = output.String()
		delete(d.builds.output, importPath)
	}
	if d.builds.reported[importPath] {
		return
	}
	d.builds.reported[importPath] = true
	d.reportDiagnostics(importPath, printed)
}

// reportStrayBuilds reports the builds of Go before 1.24, which are plain text.
func (d *decoder) reportStrayBuilds() {
	printed := d.stray.String()
	if failed := buildVerdict().FindStringSubmatch(printed); failed != nil && len(d.builds.reported) == 0 {
		d.reportDiagnostics(failed[1], buildVerdict().ReplaceAllString(printed, ""))
	}
}

func (d *decoder) reportDiagnostics(importPath, printed string) {
	// "p_test [p.test]" is the external test package of p.
	importPath, _, _ = strings.Cut(importPath, " [")
	importPath = strings.TrimSuffix(strings.TrimSuffix(importPath, ".test"), "_test")
	problems, rest := d.parseDiagnostics(printed)
	switch {
	case len(problems) > 0:
	case unbuildable().MatchString(rest):
		d.emit(event.Event{Type: event.Error, Text: "go test could not start: " + rest})
		return
	case strings.Contains(rest, "import cycle not allowed"):
		problems = append(problems, d.cycleProblem(rest))
	default:
		problems = append(problems, event.Problem{Kind: event.Build, Message: strings.TrimSpace("cannot build " + importPath + "\n" + rest)})
	}
	for _, problem := range problems {
		suite := cmp.Or(d.project.packageOf(problem.File), importPath) // a missing import is filed under its own name
		test := event.Test{Suite: suite, Selector: d.project.selectorOf(suite)}
		d.emit(event.Event{Type: event.Failure, Test: test, Problems: []event.Problem{problem}})
	}
}

// parseDiagnostics returns a problem for each located error, and the other lines.
func (d *decoder) parseDiagnostics(printed string) (problems []event.Problem, rest string) {
	var other strings.Builder
	continues := false
	for line := range strings.Lines(printed) {
		line = strings.TrimRight(line, "\r\n")
		found := diagnostic().FindStringSubmatch(line)
		switch {
		case found != nil && (strings.HasPrefix(found[3], "warning: ") || strings.HasPrefix(found[3], "note: ")):
			continues = false // the C compiler's asides
		case found != nil && found[3] != "too many errors":
			number, _ := strconv.Atoi(found[2])
			problems = append(problems, event.Problem{Kind: event.Build, File: project.Abs(d.project.workdir, found[1]), Line: number, Message: found[3]})
			continues = true
		case continues && strings.HasPrefix(line, "\t"):
			problems[len(problems)-1].Message += "\n" + line[1:]
		case !strings.HasPrefix(line, "# "):
			other.WriteString(line + "\n")
			continues = false
		}
	}
	for i, problem := range problems {
		if strings.Contains(problem.Message, "no required module provides") || strings.Contains(problem.Message, "is not in std") {
			problems[i].Hints = d.project.missingPackageHints(problem.Message)
		}
	}
	return problems, strings.TrimSpace(other.String())
}

// cycleProblem words an import cycle the same from whichever package it was
// reached, and places it at the import in its first package by name.
func (d *decoder) cycleProblem(printed string) event.Problem {
	steps := cycleStep().FindAllStringSubmatch(printed, -1)
	problem := event.Problem{Kind: event.Build, Message: printed}
	entry := 0
	for entry < len(steps)-1 && steps[entry][1] != steps[len(steps)-1][1] {
		entry++
	}
	if entry >= len(steps)-1 {
		return problem
	}
	cycle := steps[entry : len(steps)-1]
	first := 0
	for i, step := range cycle {
		if step[1] < cycle[first][1] {
			first = i
		}
	}
	problem.Message = "import cycle not allowed: " + cycle[first][1]
	for i := range cycle {
		problem.Message += "\nimports " + cycle[(first+i+1)%len(cycle)][1]
	}
	problem.File, problem.Line = d.project.importOf(cycle[first][1], cycle[(first+1)%len(cycle)][1])
	return problem
}
