package node

import (
	"encoding/json"

	"fixloop/internal/event"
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
