//go:build go1.21

package traceprobe

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/runner/gotest/traceprobe/sites"
)

// The types of this file are written as those of package event are.

type savedCall struct {
	Function      string         `json:"function,omitempty"`
	File          string         `json:"file,omitempty"`
	Line          int            `json:"line,omitempty"`
	Number        int            `json:"number,omitempty"`
	Args          []namedValue   `json:"args,omitempty"`
	Reads         []sites.Place  `json:"reads,omitempty"`
	Result        string         `json:"result,omitempty"`
	Error         string         `json:"error,omitempty"`
	Caught        []string       `json:"caught,omitempty"`
	Unfinished    bool           `json:"unfinished,omitempty"`
	BeforeFailure bool           `json:"before_failure,omitempty"`
	Odd           bool           `json:"odd,omitempty"`
	Concurrent    bool           `json:"concurrent,omitempty"`
	Steps         []savedVisit   `json:"steps,omitempty"`
	Calls         []savedCall    `json:"calls,omitempty"`
	Folded        map[string]int `json:"folded,omitempty"`
}

type savedVisit struct {
	Line   int          `json:"line"`
	Number int          `json:"number"`
	Values []namedValue `json:"values,omitempty"`
}

type namedValue struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

func (s *scope) saveInCase() {
	if s.saves++; s.saves <= mostSaves {
		s.save()
	}
}

func (s *scope) save() {
	s.prune()
	var visits []savedVisit
	for _, v := range s.visits.kept() {
		left := v.after
		if left.point == nil {
			left = v.before
		}
		visits = append(visits, savedVisit{v.before.point.Line, v.number, left.named()})
	}
	calls, folded := s.root.savedCalls()
	// The test must not fail for its trace, and fixloop says so if there is none.
	content, _ := json.Marshal(map[string]any{"calls": calls, "folded": folded, "visits": visits, "all_visits": s.visits.all})
	file := filepath.Join(settings.Folder, strconv.Itoa(os.Getpid()))
	if os.WriteFile(file, content, 0o600) == nil {
		_ = os.Rename(file, file+".trace.json")
	}
}

func (c *Call) savedCalls() (calls []savedCall, folded map[string]int) {
	var kept []*Call
	c.each(func(made *Call) { kept = append(kept, made) })
	slices.SortFunc(kept, func(a, b *Call) int { return a.started - b.started })
	for _, made := range kept {
		calls = append(calls, made.saved())
	}
	folded = map[string]int{}
	for _, g := range c.groups {
		if g.made > g.kept {
			folded[settings.Functions[g.function].Name] += g.made - g.kept
		}
	}
	return calls, folded
}

func (c *Call) saved() savedCall {
	function := settings.Functions[c.among.function]
	saved := savedCall{
		Function: function.Name, File: function.File, Line: function.Line, Reads: function.Reads, Number: c.number,
		Caught: c.caught, Unfinished: c.ended == 0, Concurrent: c.concurrent,
		Odd:           slices.Contains(c.among.odd, c) || c.failed && c.among.made > 1,
		BeforeFailure: c == c.scope.beforeFailure && !c.concurrent,
	}
	saved.Calls, saved.Folded = c.savedCalls()
	for i, arg := range c.args {
		saved.Args = append(saved.Args, namedValue{function.Parameters[i], arg.String()})
	}
	var results []string
	for _, result := range c.results {
		results = append(results, result.String())
	}
	if saved.Result = strings.Join(results, ", "); len(results) > 1 {
		saved.Result = "(" + saved.Result + ")"
	}
	if c.failure != nil {
		saved.Error = c.failure.text
	}
	if c.steps != nil {
		for _, step := range c.steps.kept() {
			saved.Steps = append(saved.Steps, savedVisit{step.before.point.Line, step.number, step.changes()})
		}
	}
	return saved
}
