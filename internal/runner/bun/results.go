package bun

import (
	"cmp"
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/js"
)

// suite is a file, a describe block or the whole of a JUnit file.
type suite struct {
	Name   string     `xml:"name,attr"`
	Suites []suite    `xml:"testsuite"`
	Cases  []testCase `xml:"testcase"`
}

type testCase struct {
	Name       string  `xml:"name,attr"`
	File       string  `xml:"file,attr"`
	Line       int     `xml:"line,attr"`
	Seconds    float64 `xml:"time,attr"`
	Assertions int     `xml:"assertions,attr"`
	Failures   []fault `xml:"failure"`
	Errors     []fault `xml:"error"`
	Flaky      []fault `xml:"flakyFailure"`
	Skipped    *fault  `xml:"skipped"`

	// titles ends with Name.
	titles []string
}

type fault struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (s suite) cases(titles []string) []testCase {
	for i := range s.Cases {
		s.Cases[i].titles = append(slices.Clip(titles), s.Cases[i].Name)
	}
	for _, inner := range s.Suites {
		s.Cases = append(s.Cases, inner.cases(append(slices.Clip(titles), inner.Name))...)
	}
	return s.Cases
}

// run is one process of `bun test`.
type run struct {
	call
	launch  runner.Launch
	console console
	// junit reads the file of results.
	junit func() ([]byte, bool)
}

// hear returns the flags that have Bun write its results, unless the project asks for them itself.
func (c call) hear(launch runner.Launch, invocation event.Invocation) (session runner.Session, flags []string) {
	const keptOutput = 256 << 10
	path := c.ownResults()
	if path == "" {
		path = filepath.Join(launch.Scratch, "results.xml")
		flags = []string{"--reporter=junit", "--reporter-outfile=" + path}
	}
	r := &run{call: c, launch: launch, junit: runner.Fresh(project.Abs(c.Dir, path))}
	r.console = console{inScript: !launch.Direct, text: clip.Buffer{Limit: keptOutput}}
	invocation.Runner, invocation.Tool = name, "bun test"
	return runner.Overhear(launch, r.console.hear, func(ending runner.Ending) { r.finish(invocation, ending) }), flags
}

// ownResults returns the JUnit file that the project names. The one in bunfig.toml wins over a flag.
func (c call) ownResults() string {
	var config struct {
		Test struct{ Reporter struct{ JUnit string } }
	}
	path, _ := c.Args.Value("-c", "--config")
	content, _ := os.ReadFile(project.Abs(c.Dir, cmp.Or(path, "bunfig.toml")))
	_ = toml.Unmarshal(content, &config) // Bun will name any fault
	flagged, _ := c.Args.Value("--reporter-outfile")
	return cmp.Or(config.Test.Reporter.JUnit, flagged)
}

func (r *run) finish(invocation event.Invocation, ending runner.Ending) {
	if !r.console.started {
		if r.launch.Direct && !ending.Stopped {
			r.launch.Emit(ranNothing(ending))
		}
		return
	}
	r.launch.Emit(event.Event{Type: event.RunStarted, Invocation: &invocation})
	cases, written := r.cases()
	r.emitCases(cases)
	complete := written && r.console.ended || r.console.empty && len(r.console.results) == 0
	bails := r.Args.Has("--bail")
	failed := slices.ContainsFunc(cases, func(c testCase) bool { return c.Failures != nil })
	switch {
	case complete, r.console.ended && failed: // an older Bun writes no file once it has bailed
	case ending.Stopped:
		return
	case r.console.file == "":
		r.emitDiagnostics(ending)
	default:
		message := "bun test ended (" + ending.Status + ") before its run was complete"
		r.launch.Emit(event.Event{
			Type: event.Failure, Test: r.fileTest(r.console.file), Output: r.console.text.String(),
			Problems: []event.Problem{{Kind: event.Crash, Message: message}},
		})
	}
	r.launch.Emit(event.Event{Type: event.RunEnded, Empty: r.console.empty, Bailed: !complete || bails && failed})
}

// cases returns those of the JUnit file or, without one, what the console has shown.
func (r *run) cases() (cases []testCase, written bool) {
	var whole suite
	content, written := r.junit()
	written = written && xml.Unmarshal(controls().ReplaceAll(content, []byte("\ufffd")), &whole) == nil
	for _, file := range whole.Suites {
		cases = append(cases, file.cases(nil)...)
	}
	// An older Bun leaves errors between tests out of the file.
	hasUnhandled := slices.ContainsFunc(cases, func(c testCase) bool { return c.Name == unhandledName })
	for _, result := range r.console.results {
		if written && (hasUnhandled || result.name != unhandledName) {
			continue
		}
		titles := strings.Split(result.name, " > ")
		c := testCase{Name: titles[len(titles)-1], File: result.file, titles: titles}
		switch result.status {
		case "fail":
			c.Failures = []fault{{}}
		case "skip", "todo":
			c.Skipped = &fault{}
		}
		cases = append(cases, c)
	}
	return cases, written
}

// controls matches the characters that XML forbids, which Bun may write all the same.
var controls = lazy.Compile(`&#(?:[0-8]|1[124-9]|2\d|3[01]);|[\x00-\x08\x0b\x0c\x0e-\x1f]`)

func (r *run) fileTest(file string) event.Test {
	path := project.Abs(r.Dir, file)
	return event.Test{Suite: project.PathArg(r.launch.Root, path), File: path}
}

func (r *run) emitCases(cases []testCase) {
	failures := map[[2]string][]printed{}
	for _, result := range r.console.results {
		if key := [2]string{result.file, result.name}; result.status == "fail" {
			failures[key] = append(failures[key], result)
		}
	}
	// The order of running may be random, and must not decide an occurrence.
	slices.SortStableFunc(cases, func(a, b testCase) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	leftOut := r.filter()
	seen := map[event.Identity]int{}
	for _, c := range cases {
		e := event.Event{Type: event.TestEnded, Test: r.fileTest(c.File), Seconds: c.Seconds, Assertions: c.Assertions}
		e.Test.Name, e.Test.Selector, e.Test.Line = strings.Join(c.titles, " > "), strings.Join(c.titles, " "), c.Line
		identity := e.Test.Identity()
		e.Test.Occurrence = seen[identity]
		seen[identity]++

		faults := slices.Concat(c.Failures, c.Errors)
		switch {
		case faults != nil:
			var shown printed
			if key := [2]string{c.File, e.Test.Name}; len(failures[key]) > 0 {
				shown, failures[key] = failures[key][0], failures[key][1:]
			}
			e.Status, e.Problems = event.Failed, r.problems(faults, shown.error)
			// Only its place among the results says whose a line is, and two pipes keep no order.
			if !r.console.parallel && r.launch.Stdout == r.launch.Stderr {
				e.Output = shown.output
			}
			r.widen(&e, c)
		case c.Skipped != nil && leftOut(e.Test.Selector):
			e.Status = event.Excluded
		case c.Skipped != nil:
			e.Status = event.Skipped
			if c.Skipped.Message == "TODO" {
				e.Label = event.Incomplete
			}
		default:
			e.Status, e.Flaky, e.Problems = event.Passed, c.Flaky != nil, r.problems(c.Flaky, "")
		}
		r.launch.Emit(e)
	}
}

// filter tells the tests that -t left out, which Bun lists as skipped.
func (r *run) filter() (leftOut func(title string) bool) {
	text, _ := r.Args.Value(dialect.NameFlags...)
	pattern, err := regexp.Compile(text)
	return func(title string) bool { return err != nil || !pattern.MatchString(title) }
}

// problems falls back on the console, since an older Bun has no errors in its file.
func (r *run) problems(faults []fault, shown string) (problems []event.Problem) {
	for _, f := range faults {
		text := f.Text
		switch {
		case text == "" && f.Type == "TimeoutError":
			problems = append(problems, event.Problem{Kind: event.Timeout, Message: "the test timed out"})
			continue
		case text == "" && f.Message != "":
			text = cmp.Or(f.Type, "error") + ": " + f.Message
		case text == "":
			text = cmp.Or(shown, "the test failed with no message")
		case excerpt().MatchString(text) && !strings.HasPrefix(text, f.Type):
			_, text = splitAtError(text)
		}
		problems = append(problems, js.Problem(clip.Colour(text), r.Dir))
	}
	return problems
}

var missingModule = lazy.Compile(`^Cannot find (?:module|package) ['"](.*?)['"] from ['"](.*)['"]`)

// widen turns what Bun lists among the tests, but is none, into a failure of its file.
func (r *run) widen(e *event.Event, c testCase) {
	if c.Line > 0 || !slices.Contains([]string{"(unnamed)", "(worker crashed)", unhandledName}, c.Name) {
		return
	}
	e.Type, e.Status, e.Test = event.Failure, "", r.fileTest(c.File)
	problem := &e.Problems[0]
	missing := missingModule().FindStringSubmatch(problem.Message)
	switch {
	case c.Name == "(unnamed)":
		problem.Kind = event.Setup
	case c.Name == "(worker crashed)":
		problem.Kind = event.Crash
	case missing != nil:
		problem.Kind, problem.File, problem.Line = event.Build, missing[2], importLine(missing[2], missing[1])
	case problem.Type == "SyntaxError" || c.Failures != nil && c.Failures[0].Type == "BuildMessage":
		*problem = js.AsBuild(*problem)
	}
}

func importLine(file, module string) int {
	content, _ := os.ReadFile(file)
	return 1 + slices.IndexFunc(strings.Split(string(content), "\n"), func(line string) bool {
		return strings.Contains(line, `"`+module+`"`) || strings.Contains(line, "'"+module+"'")
	})
}

var typeError = lazy.Compile(`(?m)^(.+)\((\d+),\d+\): error (TS\d+): (.*)$`)

// emitDiagnostics is for a run that ended before its first file, as one with --check does.
func (r *run) emitDiagnostics(ending runner.Ending) {
	found := typeError().FindAllStringSubmatch(r.console.text.String(), -1)
	for _, parts := range found {
		problem := js.Problem(parts[3]+": "+parts[4]+"\n    at "+parts[1]+":"+parts[2]+":1", r.Dir)
		r.launch.Emit(event.Event{Type: event.Failure, Problems: []event.Problem{js.AsBuild(problem)}})
	}
	if found == nil {
		r.launch.Emit(ranNothing(ending))
	}
}

func ranNothing(ending runner.Ending) event.Event {
	return event.Event{Type: event.Error, Text: "bun test ended (" + ending.Status + ") before it ran any test"}
}
