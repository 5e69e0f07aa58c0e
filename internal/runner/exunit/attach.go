package exunit

import (
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

const (
	longestRefusal = 2000
	unmatchedPaths = `Paths given to "mix test" did not match`
)

// decoder turns the records of one command, which may start Elixir many times, into events.
type decoder struct {
	launch   runner.Launch
	machines []*machine
	// files are the test files that Mix chose, when it was asked only for those.
	files []string
	// heard says that an event has been emitted.
	heard bool
}

func newDecoder(launch runner.Launch) *decoder {
	d := &decoder{launch: launch}
	d.launch.Emit = func(e event.Event) {
		d.heard = true
		launch.Emit(e)
	}
	return d
}

func (d *decoder) add(from record) {
	at := slices.IndexFunc(d.machines, func(m *machine) bool { return m.boot.Run == from.Run })
	switch {
	case from.Type == "unsupported":
		d.launch.Emit(event.Event{Type: event.Error, Text: "fixloop cannot listen to this Elixir's ExUnit: " + from.Text})
	case from.Type == "files":
		d.files = append(append([]string{}, d.files...), from.Files...)
	case from.Type == "boot":
		d.machines = append(d.machines, newMachine(d.launch, from, len(d.machines) > 0))
	case at >= 0:
		d.machines[at].add(from)
	}
}

func (d *decoder) commandEnded(ending runner.Ending) {
	if ending.Stopped {
		return
	}
	log := clip.Colour(ending.Log)
	for _, m := range d.machines {
		m.end(ending, log)
	}
	switch {
	case d.heard || !d.launch.Direct:
	case ending.Code == 0 && len(d.machines) > 0 && d.machines[0].exited: // "There are no tests to run"
		d.machines[0].start()
		d.machines[0].emit(event.Event{Type: event.RunEnded})
	default:
		d.launch.Emit(event.Event{Type: event.Error, Text: "mix ran no test (" + ending.Status + "): " + lastWords(log)})
	}
}

// lastWords is Mix's last error, or else the end of its output.
func lastWords(log string) string {
	if at := strings.LastIndex("\n"+log, "\n** (Mix) "); at > 0 && !strings.Contains(log, "Unchecked dependencies") {
		log = log[at:]
	}
	log, _, _ = strings.Cut(log, "\nSupported options:")
	return clip.Tail(strings.TrimSpace(log), longestRefusal)
}
