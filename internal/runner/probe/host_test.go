package probe_test

import (
	"fmt"
	"slices"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

type record struct{ Run, Text string }

func (r record) RunID() string { return r.Run }

// joiner notes the texts of its records once the command has ended.
type joiner struct {
	emit func(event.Event)
	text string
}

func (j *joiner) Add(from record)      { j.text += from.Text }
func (j *joiner) Finish(runner.Ending) { j.emit(event.Event{Type: event.Note, Text: j.text}) }

// hear lists a shell script that stands for a probe, and returns each event's run and text.
func hear(t *testing.T, script string) []string {
	attach := func(launch runner.Launch) (runner.Session, error) {
		session, err := probe.Attach(launch, probe.Probe[record]{
			Settings: map[string]string{"own": "x", "empty": ""},
			NewRun: func(launch runner.Launch, first record) probe.Run[record] {
				if first.Text == "unwanted" {
					return nil
				}
				return &joiner{emit: launch.Emit}
			},
			Silent: func(ending runner.Ending) { launch.Emit(event.Event{Type: event.Error, Text: ending.Log}) },
		})
		session.Env = []string{"HERE=" + launch.Scratch}
		return session, err
	}
	p := casetest.New(t, "")
	command := runner.Command{Args: []string{"sh", "-c", `cd "$HERE";` + script}, Dir: p.Root}
	listing, err := probe.List(t.Context(), runner.Site{Root: p.Root, Environ: p.Environ}, command, attach)
	if err != nil {
		t.Fatal(err)
	}
	var heard []string
	for _, e := range listing.Events {
		heard = append(heard, fmt.Sprint(e.Run, ":", e.Text))
	}
	return heard
}

func TestRecordsAreSortedByRun(t *testing.T) {
	got := hear(t, `printf '{"run":"%s","text":"%s"}\n' b 1 a unwanted a 2 b 3 >>events.jsonl`)
	if want := []string{"b:13", "a:2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestASilentProbeHasItsSettings(t *testing.T) {
	got := hear(t, `cd settings; echo *; cat own`)
	if want := []string{":listing own root\nx"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
