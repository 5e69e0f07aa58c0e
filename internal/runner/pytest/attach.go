package pytest

import (
	"cmp"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

const longestRefusal = 2000

var (
	usage = lazy.Compile(`(?m)^(?:ERROR: )?usage: .*\n`)
	// locations are the lines that follow a usage error and say nothing about it.
	locations = lazy.Compile(`(?m)^\s+(?:inifile|rootdir): .*\n?`)
)

// decoder turns the records of one command, which may start pytest many times, into events.
type decoder struct {
	launch runner.Launch
	runs   map[string]*run
	order  []*run
}

func newDecoder(launch runner.Launch) *decoder {
	return &decoder{launch: launch, runs: map[string]*run{}}
}

func (d *decoder) add(from record) {
	if from.Type == "start" {
		r := newRun(d.launch, from)
		d.runs[from.Run], d.order = r, append(d.order, r)
		r.emit(event.Event{Type: event.RunStarted, Invocation: d.invocation(from)})
	} else if r := d.runs[from.Run]; r != nil && !r.ended {
		r.add(from)
	}
}

func (d *decoder) commandEnded(ending runner.Ending) {
	if ending.Stopped {
		return
	}
	for _, r := range d.order {
		if !r.ended {
			r.died(ending)
		}
	}
	if !d.launch.Direct || len(d.order) > 0 {
		return
	}
	text := "pytest did not start: " + cmp.Or(refusal(ending.Log), ending.Status)
	if strings.Contains(ending.Log, "test session starts") || ending.Code == 0 {
		text = "pytest ran without fixloop's plugin, which needs Python 3.8 and pytest 7 or later, and PYTHONPATH left in place"
	}
	d.launch.Emit(event.Event{Type: event.Error, Text: text})
}

// refusal keeps the words in which pytest says why it will not run.
func refusal(text string) string {
	text = locations().ReplaceAllString(usage().ReplaceAllString(clip.Colour(text), ""), "")
	return clip.Tail(strings.TrimSpace(text), longestRefusal)
}
