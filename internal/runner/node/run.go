package node

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/heal/locator/seen"
	"fixloop/internal/runner"
)

// The types of record that every probe writes, beside those of events.
const (
	// launched carries in Data how the runner's process was started.
	launched event.Type = "launched"
	// exited carries the process's status in Exit, and in Errors the call of process.exit.
	exited event.Type = "exited"
)

// record is one line from a probe: an event, or a type that only one runner's listener knows.
type record struct {
	event.Event
	// Errors are for the listener to turn into Problems.
	Errors []thrown `json:"errors"`
	// Data is whatever else a probe has to tell its listener.
	Data json.RawMessage `json:"data"`
}

func (r record) RunID() string { return r.Run }

// run is one process of a runner, with its workers.
type run struct {
	tool   *tool
	launch runner.Launch
	// invocation is known before the listener gets any record.
	invocation event.Invocation
	listener   listener
	tasks      []task
	// deaths holds back what may only be the effect of an orchestrator's signal, until the command has ended.
	deaths []event.Event

	pages savedPages
	seen  seenElements
	// statuses holds the latest status that was emitted for each test.
	statuses map[event.Identity]event.Status

	started, distrusted bool
	// cancelled says that an orchestrator ended the run because another task had failed.
	cancelled bool
	// failed says that a failure has been emitted, though a later pass may have replaced it.
	failed bool
	// checksLater says that a check may follow the tests, whose failure the status of a failed run does not show.
	checksLater bool
	// lastFailure is the message of the latest Failure, whose error may go on to end the process.
	lastFailure string
	// end is the RunEnded, which is held back until the status is known.
	end *event.Event
	// exit is the "exited" record. A process that was killed has none.
	exit *record
}

func newRun(t *tool, launch runner.Launch) *run {
	r := &run{tool: t, launch: launch, statuses: map[event.Identity]event.Status{}}
	secrets := launch.Redactor()
	launch.LearnCommand(secrets, launch.Command, launch.Script)
	r.launch.Emit = func(e event.Event) {
		launch.LearnEvent(secrets, &e)
		launch.Emit(e)
	}
	r.pages = savedPages{run: r, redactor: secrets, pages: map[string]int{}}
	r.seen = seenElements{run: r, byAttempt: map[string][]reachedElement{}, recorder: seen.At(launch.Root, secrets).Recorder(launch.Scratch)}
	r.invocation = event.Invocation{Runner: t.name, Tool: t.title, Dir: launch.Command.Dir}
	r.listener = t.listen(r)
	return r
}

// Add implements probe.Run.
func (r *run) Add(rec record) {
	switch rec.Type {
	case launched:
		var how startup
		if r.decode(rec, &how) {
			for _, secret := range how.secrets() {
				r.launch.Emit(event.Event{Type: event.Variable, Text: secret})
			}
			r.invocation = how.invocation(r.tool, r.launch)
			r.checksLater = how.measuresCoverage()
			r.tasks = tasksOf(how)
		}
	case exited:
		if r.exit != nil && len(r.exit.Errors) > 0 {
			rec.Errors = r.exit.Errors // the runner had started itself again, and that process ended first
		}
		r.exit = &rec
	case event.Secret:
		r.pages.hide(rec.Text)
	case reached:
		r.seen.add(rec)
	default:
		r.listener.handle(rec)
	}
}

// decode reads a record's Data. If it cannot, the run is an error.
func (r *run) decode(rec record, into any) bool {
	err := json.Unmarshal(rec.Data, into)
	if err != nil {
		r.distrust(fmt.Sprintf("a %s record of the probe cannot be read: %v", rec.Type, err))
	}
	return err == nil
}

// emit sends an event of this run. The first but an Error starts the run, so
// a RunStarted needs no Invocation; a RunEnded needs no Exit.
func (r *run) emit(e event.Event) {
	if !r.started && e.Type != event.Error {
		r.started = true
		invocation := r.invocation
		r.launch.Emit(event.Event{Type: event.RunStarted, Invocation: &invocation})
	}
	isDeath := e.Type == event.Error || len(e.Problems) > 0 && e.Problems[0].Kind == event.Crash
	if isDeath && (r.tasks != nil || r.cancelled) {
		r.deaths = append(r.deaths, e)
		return
	}
	r.failed = r.failed || e.Type == event.Failure || e.Status == event.Failed
	switch e.Type {
	case event.RunStarted:
		return
	case event.RunEnded:
		r.end = &e
		return
	case event.Error:
		r.distrusted = true
	case event.Failure:
		if len(e.Problems) > 0 {
			r.lastFailure = e.Problems[0].Message
		}
	}
	r.launch.Emit(e)
}

// Finish implements probe.Run.
func (r *run) Finish(ending runner.Ending) {
	r.settleTask(ending)
	r.listener.finish(ending)
	r.pages.finish()
	_ = r.seen.recorder.Finish() // a record that cannot be written is no fault of the run
	if r.cancelled {
		r.launch.Emit(event.Event{Type: event.RunEnded, Bailed: true})
		return
	}
	status := ending.Code
	var causes []thrown
	if r.exit != nil {
		status = r.exit.Exit
		causes = r.exit.Errors
	}
	switch {
	case r.distrusted && r.end == nil:
	case !r.started && r.exit != nil && status == 0:
		r.distrust(r.title() + " ran no test, or is of a version that fixloop cannot follow: " + logExcerpt(ending.Log))
	case !r.started:
		r.distrust(r.title() + " stopped before it ran any test: " + logExcerpt(ending.Log))
	case len(causes) == 0:
	case r.end == nil:
		r.emit(event.Event{Type: event.Crashed, Problems: []event.Problem{causes[0].crash()}})
		r.emit(event.Event{Type: event.RunEnded})
	case causes[0].Name != "" && causes[0].Message != r.lastFailure:
		r.fail(causes[0].crash()) // thrown after the last test
	}
	if r.end == nil {
		return
	}
	r.end.Exit = cmp.Or(r.end.Exit, status)
	r.end.HidesCheck = r.checksLater && r.end.Exit != 0
	r.launch.Emit(*r.end)
}

// endTest emits a TestEnded, which replaces any earlier result of that test.
func (r *run) endTest(e event.Event) {
	id := e.Test.Identity()
	e.Replaces = r.statuses[id]
	r.statuses[id] = e.Status
	r.emit(e)
}

// count says how many of the tests given to endTest now have a status.
func (r *run) count(status event.Status) int {
	n := 0
	for _, its := range r.statuses {
		if its == status {
			n++
		}
	}
	return n
}

// distrust makes the run an error.
func (r *run) distrust(why string) { r.emit(event.Event{Type: event.Error, Text: why}) }

func (r *run) note(text string) { r.emit(event.Event{Type: event.Note, Text: text}) }

// fail reports a problem that is of no test or file.
func (r *run) fail(p event.Problem) {
	r.emit(event.Event{Type: event.Failure, Problems: []event.Problem{p}})
}

// fileTest stands for a whole test file.
func (r *run) fileTest(file string) event.Test {
	return event.Test{Suite: project.PathArg(r.launch.Root, file), File: file}
}

func (r *run) title() string { return cmp.Or(r.tool.title, r.tool.name) }

// logExcerpt returns the end of what a runner printed, less stacks and npm's echo of the script.
func logExcerpt(log string) string {
	const limit = 600
	var kept []string
	for line := range strings.Lines(clip.Colour(clip.Tail(log, 64<<10))) {
		text := strings.TrimSpace(line)
		if text != "" && !isFrame(line) && !strings.HasPrefix(text, "> ") && (len(kept) == 0 || !strings.HasPrefix(text, "npm ")) {
			kept = append(kept, text)
		}
	}
	return cmp.Or(clip.Ends(strings.Join(kept, "\n"), limit), "it printed nothing")
}
