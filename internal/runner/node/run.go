package node

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// run is one process of a runner, with its workers.
type run struct {
	tool   *tool
	launch runner.Launch
	// invocation is known before the listener hears anything.
	invocation event.Invocation
	listener   listener

	started, distrusted bool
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
	r := &run{tool: t, launch: launch}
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
		}
	case exited:
		if r.exit != nil && len(r.exit.Errors) > 0 {
			rec.Errors = r.exit.Errors // the runner had started itself again, and that process ended first
		}
		r.exit = &rec
	default:
		r.listener.hear(rec)
	}
}

// decode reads a record's Data. If it cannot, the run is an error.
func (r *run) decode(rec record, into any) bool {
	err := json.Unmarshal(rec.Data, into)
	if err != nil {
		r.emit(event.Event{Type: event.Error, Text: fmt.Sprintf("a %s record of the probe cannot be read: %v", rec.Type, err)})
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
	r.listener.finish(ending)
	switch {
	case r.distrusted && r.end == nil:
	case !r.started && r.exit != nil && r.exit.Exit == 0:
		r.emit(event.Event{Type: event.Error, Text: r.title() + " ran no test, or is of a version that fixloop cannot follow: " + ownWords(ending.Log)})
	case !r.started:
		r.emit(event.Event{Type: event.Error, Text: r.title() + " stopped before it ran any test: " + ownWords(ending.Log)})
	case r.end == nil && r.exit != nil && len(r.exit.Errors) > 0:
		r.emit(event.Event{Type: event.Crashed, Problems: []event.Problem{r.exit.Errors[0].crash()}})
		r.emit(event.Event{Type: event.RunEnded})
	case r.exit != nil && len(r.exit.Errors) > 0 && r.exit.Errors[0].Name != "" && r.exit.Errors[0].Message != r.lastFailure:
		r.emit(event.Event{Type: event.Failure, Problems: []event.Problem{r.exit.Errors[0].crash()}}) // thrown after the last test
	}
	if r.end == nil {
		return
	}
	if r.exit != nil {
		r.end.Exit = cmp.Or(r.end.Exit, r.exit.Exit)
	} else if ending.Code != 0 {
		r.end.Exit = cmp.Or(r.end.Exit, ending.Code)
	}
	r.end.Bailed = r.end.Bailed || r.checksLater && r.end.Exit != 0
	r.launch.Emit(*r.end)
}

func (r *run) title() string { return cmp.Or(r.tool.title, r.tool.name) }

// ownWords returns the end of what a runner printed, less stacks and npm's echo of the script.
func ownWords(log string) string {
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
