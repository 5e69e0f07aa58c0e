package deno

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/js"
)

// decoder turns the reports of one command into events.
type decoder struct {
	launch runner.Launch
	// steps holds the calls of `deno test` that the command makes.
	steps   []runner.Step
	hasMore bool

	report *report
	// ended counts the reports that are complete, and failed says that the last of them had failures.
	ended  int
	failed bool
	// rest is what has been printed since.
	rest clip.Buffer
}

func (d *decoder) hear(line string) {
	if d.report == nil {
		d.report = &report{retried: map[[2]string]string{}}
		d.rest = clip.Buffer{Limit: keptOutput}
	}
	_, _ = d.rest.Write([]byte(line + "\n"))
	if d.report.hear(line) {
		d.failed = len(d.report.errors) > 0
		d.emitReport()
		d.emit(event.Event{Type: event.RunEnded, Bailed: d.failed && d.hasMore})
		d.report = nil
		d.rest.Reset()
		d.ended++
	}
}

func (d *decoder) emit(e event.Event) {
	e.Run = name + ":" + strconv.Itoa(d.ended)
	d.launch.Emit(e)
}

func (d *decoder) step() runner.Step { return d.steps[min(d.ended, len(d.steps)-1)] }

func (d *decoder) start() {
	own := js.Alone(d.step(), d.launch.Environ)
	d.emit(event.Event{Type: event.RunStarted, Invocation: &event.Invocation{
		Runner: name, Tool: "deno test", Args: own.Args, Dir: own.Dir, Env: own.Env, Opaque: d.step().Opaque,
	}})
}

func (d *decoder) finish(ending runner.Ending) {
	r := cmp.Or(d.report, &report{})
	rest := d.rest.String()
	switch problems := diagnostics(rest, d.step().Dir); {
	case r.file != "" || r.results != nil || r.inErrors:
		d.emitUnfinished(ending)
	case ending.Stopped:
	case problems != nil && (ending.Code != 0 || d.ended < len(d.steps)):
		d.start()
		for _, problem := range problems {
			d.emit(event.Event{Type: event.Failure, Problems: []event.Problem{problem}})
		}
		d.emit(event.Event{Type: event.RunEnded, Bailed: true})
	case d.ended >= len(d.steps) || d.failed:
	case strings.Contains(rest, "error: No test modules found"):
		d.start()
		d.emit(event.Event{Type: event.RunEnded, Empty: true})
	case ending.Code == 0 || d.ended == 0 && d.launch.Direct:
		text := "the command ended (" + ending.Status + ") with no report from `" + d.step().Shell(d.step().Dir) + "`"
		d.emit(event.Event{Type: event.Error, Text: text})
	}
}

func (d *decoder) emitUnfinished(ending runner.Ending) {
	r := d.report
	if r.sawTotals && !ending.Stopped {
		d.emit(event.Event{Type: event.Error, Text: "the tests that deno test has listed do not add up to its totals"})
	}
	d.emitReport()
	output := ""
	if len(r.open) > 0 {
		running := r.open[len(r.open)-1]
		running.top = r.open[0].path
		d.emit(event.Event{Type: event.TestStarted, Test: d.testOf(running)})
		output = running.output.String()
	}
	message := "deno test ended (" + ending.Status + ") before its run was complete"
	death := event.Problem{Kind: event.Crash, Message: message}
	d.emit(event.Event{Type: event.Crashed, Problems: []event.Problem{death}, Output: output})
	d.emit(event.Event{Type: event.RunEnded, Bailed: true})
}

// example matches what Deno adds to the name of a file for an example in its documentation.
var example = lazy.Compile(`[$#]\d+-\d+\.\w+$`)

func (d *decoder) fileTest(module string) event.Test {
	file := js.Path(example().ReplaceAllString(module, ""), d.step().Dir)
	if file == "" {
		return event.Test{Suite: module}
	}
	return event.Test{Suite: project.PathArg(d.launch.Root, file), File: file}
}

func (d *decoder) testOf(r *result) event.Test {
	test := d.fileTest(r.file)
	test.Name, test.Selector = strings.ReplaceAll(r.path, joint, " > "), r.top
	if example().MatchString(r.file) {
		test.Name, test.Selector = filepath.Base(r.file), "" // Deno's name for it holds an absolute path
	}
	return test
}

func (d *decoder) emitReport() {
	d.start()
	// Errors come in the order of their files.
	results := d.report.results
	slices.SortStableFunc(results, func(a, b *result) int { return cmp.Compare(a.file, b.file) })
	d.matchErrors(results)
	seen := map[event.Identity]int{}
	for _, r := range results {
		e := d.ending(r)
		identity := e.Test.Identity()
		e.Test.Occurrence = seen[identity]
		seen[identity]++
		d.emit(e)
	}
	for _, failure := range d.report.errors {
		if failure.path == "" {
			d.emit(event.Event{Type: event.Failure, Test: d.fileTest(failure.file), Problems: d.problems(failure)})
		}
	}
	for _, file := range d.report.exited {
		problem := event.Problem{Kind: event.Crash, Message: "the file called Deno.exit outside any test"}
		d.emit(event.Event{Type: event.Failure, Test: d.fileTest(file), Problems: []event.Problem{problem}})
	}
}

// matchErrors gives each error to a failed test of its name. An error's heading has the place of the declaration,
// which may be in a library, so its stack is asked next, and then the order.
func (d *decoder) matchErrors(results []*result) {
	byPath := map[string][]*entry{}
	for _, failure := range d.report.errors {
		byPath[failure.path] = append(byPath[failure.path], failure)
	}
	for _, fits := range []func(*result, *entry) bool{
		func(r *result, e *entry) bool { return e.file == r.file },
		func(r *result, e *entry) bool {
			file := url.URL{Path: filepath.ToSlash(d.fileTest(r.file).File)}
			return strings.Contains(e.text.String(), file.EscapedPath()+":")
		},
		func(*result, *entry) bool { return true },
	} {
		for _, r := range results {
			for _, e := range byPath[r.path] {
				if (r.status == "FAILED" || r.status == "INCOMPLETE") && r.entry == nil && !e.taken && fits(r, e) {
					r.entry, e.taken = e, true
				}
			}
		}
	}
}

func (d *decoder) ending(r *result) event.Event {
	e := event.Event{Type: event.TestEnded, Test: d.testOf(r), Seconds: r.seconds}
	switch {
	case r.firstError != "" && r.status == "ok":
		e.Status, e.Flaky, e.Problems = event.Passed, true, []event.Problem{js.Problem(r.firstError, "")}
		if r.hasSteps {
			e.Status = event.Group
		}
	case r.hasSteps && r.entry == nil:
		e.Status = event.Group
	case r.status == "ok":
		e.Status = event.Passed
	case r.status == "ignored":
		e.Status = event.Skipped
	case r.status == "cancelled":
		e.Status = event.NotRun
	default:
		e.Status, e.Output = event.Failed, r.output.String()
		e.Problems = []event.Problem{{Kind: event.Exception, Message: "the test failed, and Deno ended before it said why"}}
		if r.entry != nil {
			e.Problems = d.problems(r.entry)
		}
		if r.entry != nil && r.entry.file == r.file && e.Test.Selector != "" {
			e.Test.Line = r.entry.line
		}
	}
	return e
}

func (d *decoder) problems(of *entry) []event.Problem {
	text, _, _ := strings.Cut(of.text.String(), "\nThis error was not caught from a test")
	text = strings.TrimPrefix(strings.TrimPrefix(text, "error: "), "(in promise) ")
	return []event.Problem{js.Problem(text, d.step().Dir)}
}

var (
	// diagnostic matches an error of types, syntax or imports, or one of `deno lint`, with its place.
	diagnostic = lazy.Compile(`(?m)^(?:error: )?(?:(TS\d+) \[ERROR\]: |error: |error\[([\w-]+)\]: )` +
		`(.*(?:\n.+)*?)\n+ +(?:at|-->) (\S.*):(\d+):\d+$`)
	// quotedSource matches the line of source in such an error, and what points at it.
	quotedSource = lazy.Compile(`(?s)\n(?: +\|\n.*|[^\n]*\n\s*[~^]+\s*)$`)
)

// diagnostics finds the errors that kept tests from starting.
func diagnostics(output, dir string) (problems []event.Problem) {
	for _, parts := range diagnostic().FindAllStringSubmatch(output, -1) {
		line, _ := strconv.Atoi(parts[5])
		problems = append(problems, event.Problem{
			Kind: event.Build, Type: parts[1] + parts[2], Message: quotedSource().ReplaceAllString(parts[3], ""),
			File: js.Path(parts[4], dir), Line: line,
		})
	}
	if strings.Contains(output, `error: Test failed because the "only" option was used`) {
		message := `a test is marked "only", so others were left out`
		problems = append(problems, event.Problem{Kind: event.Setup, Message: message})
	}
	return problems
}
