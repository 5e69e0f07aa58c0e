package testrun

import (
	"context"
	"time"

	"fixloop/internal/event"
	"fixloop/internal/history"
	"fixloop/internal/report"
)

// suspectSearch is not implemented yet.
type suspectSearch struct{ plan Plan }

func (s *suspectSearch) observe(*event.Event) {}

func (s *suspectSearch) find(context.Context, []*Finding, time.Duration, history.Green) (_ []report.Suspect, notes []string) {
	return nil, []string{"--suspects is not implemented yet"}
}
