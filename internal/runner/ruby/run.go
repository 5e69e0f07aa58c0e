package ruby

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"fixloop/internal/base/environ"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

// record is a line of the probe's. Its Type says which fields are meant.
type record struct {
	Type string `json:"type"`
	Run  string `json:"run"`

	Args    []string `json:"args"`
	Dir     string   `json:"dir"`
	Environ []string `json:"environ"`
	// Rake is a record in JSON of the Rake that started the process, whose Text is the task.
	Rake string `json:"rake"`

	Runner string `json:"runner"`
	Seed   string `json:"seed"`
	// Count is of the tests in a plan, and of the assertions in a result.
	Count int `json:"count"`

	Test    event.Test   `json:"test"`
	Status  event.Status `json:"status"`
	Seconds float64      `json:"seconds"`
	Text    string       `json:"text"`
	Pending bool         `json:"pending"`
	Errors  []thrown     `json:"errors"`
	Loading bool         `json:"loading"`

	Error    *thrown `json:"error"`
	Finished bool    `json:"finished"`
	FailFast bool    `json:"fail_fast"`
	// Checked says that a coverage threshold may follow the tests.
	Checked bool `json:"checked"`
	Code    int  `json:"code"`
}

// RunID implements probe.Record.
func (r record) RunID() string { return r.Run }

// run is one Ruby process, with the workers that it forks. Many, such as Rake, run no test.
type run struct {
	runner.Launch
	boot, exit record
	// name is the runner's, once that has begun.
	name, seed string
	// awaited counts the tests that were planned and have not ended, and running those that have started.
	awaited, running int
	// missing holds the message of each library that did not load.
	missing []string

	// open says that the runner has begun and not ended.
	open                                          bool
	started, executed, failed, bailed, hidesCheck bool
}

func newRun(launch runner.Launch, boot record) probe.Run[record] {
	return &run{Launch: launch, boot: boot}
}

// Add implements probe.Run.
func (r *run) Add(from record) {
	switch from.Type {
	case "begin":
		r.name = cmp.Or(r.name, from.Runner)
		r.open = true
	case "plan":
		r.seed = from.Seed
		r.awaited = from.Count
		r.start()
		r.failedToLoad(from.Error) // Minitest runs what has loaded, if a test file exits with 0
	case "focus":
		r.Emit(event.Event{Type: event.Note, Text: "RSpec ran only the examples that have :focus"})
	case "test":
		r.running++
		r.Emit(event.Event{Type: event.TestStarted, Test: from.Test})
	case "result":
		r.testEnded(from)
	case "outside":
		for _, thrown := range from.Errors {
			r.fail(event.Test{}, thrown, from.Loading)
		}
	case "end":
		r.ended(from)
	case "exit":
		r.exit = from
	}
}

func (r *run) start() {
	if !r.started {
		r.started = true
		how := r.invocation()
		r.Emit(event.Event{Type: event.RunStarted, Invocation: &how})
	}
}

// invocation tells how to repeat the run. Minitest under Rake is repeated by its task.
func (r *run) invocation() event.Invocation {
	how := event.Invocation{Args: r.Command.Args, Dir: r.Command.Dir, Env: r.Command.Env}
	name := cmp.Or(r.name, minitest)
	if !r.Direct {
		variables, bundled := withoutBundler(r.boot.Environ)
		how = event.Invocation{Args: typed(r.boot.Args, bundled), Dir: r.boot.Dir, Environ: variables}
		var rake record
		if name == minitest && json.Unmarshal([]byte(r.boot.Rake), &rake) == nil {
			line, _ := split(runner.Command{Args: typed(rake.Args, bundled)})
			how.Args = line.with(line.args.Without("").Words(), []string{rake.Text}).Args
			how.Dir = rake.Dir
		}
	}
	line, found := split(runner.Command{Args: how.Args})
	how.Opaque = !found || (line.program == rspec) != (name == rspec)
	how.Runner = name
	how.Seed = r.seed
	return how
}

// withoutBundler undoes `bundle exec`, which notes the value of each variable that it changes.
func withoutBundler(variables []string) (bare []string, bundled bool) {
	bare = slices.Clone(variables)
	for _, variable := range variables {
		if original, noted := strings.CutPrefix(variable, "BUNDLER_ORIG_"); noted {
			name, _, _ := strings.Cut(variable, "=")
			bare = append(bare, name, strings.TrimSuffix(original, "=BUNDLER_ENVIRONMENT_PRESERVER_INTENTIONALLY_NIL"))
			bundled = true
		}
	}
	return environ.Resolve(bare), bundled
}

func (r *run) testEnded(from record) {
	ended := event.Event{
		Type: event.TestEnded, Test: from.Test, Status: from.Status, Seconds: from.Seconds, Assertions: from.Count,
	}
	if from.Status != event.Excluded {
		r.awaited--
		r.running = max(0, r.running-1) // Rails' workers tell of no start
		r.executed = true
	}
	for _, thrown := range from.Errors {
		if from.Status == event.NotRun { // RSpec fails every example of a group with its hook's error
			r.fail(from.Test.Unit(), thrown, false)
		}
		if from.Status == event.Failed {
			r.failed = true
			ended.Problems = append(ended.Problems, r.problem(thrown))
		}
	}
	if from.Status == event.Skipped {
		ended.Text = from.Text
		if from.Pending {
			ended.Label = event.Incomplete
		}
	}
	r.Emit(ended)
}

// fail reports an error outside the tests.
func (r *run) fail(scope event.Test, from thrown, loading bool) {
	r.start()
	r.failed = true
	problem := r.problem(from)
	problem.Kind = event.Setup
	if loading {
		problem.Kind = event.Build
		r.bailed = true
	}
	if from.is("LoadError") {
		if slices.Contains(r.missing, from.Message) {
			return
		}
		r.missing = append(r.missing, from.Message)
	}
	r.Emit(event.Event{Type: event.Failure, Test: scope, Problems: []event.Problem{problem}})
}

// failedToLoad reports an error that came through a test file. Rake and Bundler exit with such an error as the cause.
func (r *run) failedToLoad(from *thrown) {
	for ; from != nil; from = from.Cause {
		if r.passesTestFile(*from) {
			r.fail(event.Test{}, *from, true)
			return
		}
	}
}

// ended accounts for a run that left tests out. Both runners may then print a green summary.
func (r *run) ended(from record) {
	r.start()
	r.open = false
	interrupted := from.Error != nil && from.Error.is("Interrupt")
	cut := r.awaited > 0 || interrupted
	explained := r.failed && r.running == 0 && (from.Finished || !r.executed)
	r.bailed = r.bailed || cut || r.failed && from.FailFast
	r.hidesCheck = r.failed && from.Checked
	if explained || from.Finished && !cut && r.running == 0 {
		return
	}
	switch {
	case from.Error != nil:
		r.crash(r.problem(*from.Error))
	case from.Finished:
		r.crash(event.Problem{Message: r.name + " ended before the run was complete"})
	default:
		r.open = true // the runner itself has raised, which only its output tells of
	}
}

func (r *run) crash(problem event.Problem) {
	problem.Kind = event.Crash
	r.bailed = true
	r.Emit(event.Event{Type: event.Crashed, Problems: []event.Problem{problem}, NotRun: max(0, r.awaited-r.running)})
}

// Finish implements probe.Run.
func (r *run) Finish(ending runner.Ending) {
	switch unparsed := r.syntaxError(ending.Log); {
	case ending.Stopped:
		return
	case r.open && r.running == 0:
		r.start()
		return // with no end, the report quotes the output
	case r.open:
		r.crash(probe.Death("Ruby", r.Launch, ending))
	case !r.started && unparsed != nil:
		r.failedToLoad(unparsed)
	case !r.started && (r.exit.Code != 0 || !testFile().MatchString(r.boot.Args[0])): // a plain script may exit with 0
		r.failedToLoad(r.exit.Error)
	}
	if !r.started && r.exit.Type != "" && ownTests().MatchString(r.boot.Args[0]) {
		r.start()
		r.Emit(event.Event{Type: event.Note, Text: "Ruby loaded test files, but ran neither RSpec nor Minitest"})
	}
	if r.started {
		empty := r.name != "" && !r.executed
		r.Emit(event.Event{Type: event.RunEnded, Exit: r.exit.Code, Empty: empty, Bailed: r.bailed, HidesCheck: r.hidesCheck})
	}
}
