package heal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"fixloop/internal/base/clip"
	"fixloop/internal/comprehend/words"
	"fixloop/internal/report"
)

// Result is the account of one Run.
type Result struct {
	Version int `json:"version"`
	// Result is passed only if the files on disk pass, without run-time healing.
	Result report.Result `json:"result"`
	Error  string        `json:"error,omitempty"`
	Root   string        `json:"root,omitempty"`
	// Patch holds all the Heals, and Applied says that it is written.
	Patch   string `json:"patch,omitempty"`
	Applied bool   `json:"applied"`
	Heals   []Heal `json:"heals,omitempty"`
	// Left holds the failures that remain with the patch in place, and Summary counts the tests then.
	Left    []Left         `json:"left,omitempty"`
	Summary report.Summary `json:"summary,omitzero"`
	// Runs is how often tests were started.
	Runs int `json:"runs"`
}

// Heal is one proved edit. Its place is the edit's, which may be far from the step.
type Heal struct {
	report.Place
	Before string `json:"before"`
	After  string `json:"after"`
	// By is locator, recipe or agent.
	By  string `json:"by"`
	Why string `json:"why"`
	// Step is the one that was stale, and Test the one that the edit was tried on.
	Step report.Step `json:"step"`
	Test string      `json:"test"`
}

// Left is a failure that is not mended.
type Left struct {
	ID   string `json:"id"`
	Test string `json:"test"`
	report.Place
	Message string `json:"message,omitempty"`
	Reason  string `json:"reason"`
	Rerun   string `json:"rerun,omitempty"`
}

// Refusal is the result of a Run that could not begin.
func Refusal(cause error) Result {
	return Result{Version: report.Version, Result: report.Error, Error: cause.Error()}
}

const longestReason = 1500

// show makes text from a page, a recipe or an agent fit to print: no secret, no control character, and not too long.
func (s *session) show(text string) string {
	return clip.Ends(printable(s.reports.Text(text)), longestReason)
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text)
}

func (s *session) describeRepairs() []Heal {
	var heals []Heal
	for _, r := range s.proved {
		for _, m := range r.mends {
			top := m.failure.stack[0]
			heals = append(heals, Heal{
				Place:  report.Place{File: m.File.Path, Line: m.Line()},
				Before: s.reports.Text(m.Before()),
				After:  s.reports.Text(m.Text),
				By:     m.by,
				Why:    s.show(m.why),
				Step:   report.Step{Step: s.show(m.failure.step), Place: report.Place{File: top.File, Line: top.Line}},
				Test:   s.show(m.failure.title()),
			})
		}
	}
	slices.SortStableFunc(heals, func(a, b Heal) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return heals
}

func (s *session) describeLeft(last *observation) []Left {
	var left []Left
	for _, finding := range s.reports.Findings(last.Failures) {
		reason := cmp.Or(s.reasons[keyOf(finding.Origin)], "it did not fail in the runs before this one")
		left = append(left, Left{
			ID: finding.ID, Test: s.reports.Text(finding.Title()), Place: finding.Place,
			Message: s.show(finding.FirstLine()), Reason: s.show(reason), Rerun: finding.Rerun,
		})
	}
	return left
}

// Account says why each heal was made or refused, and ends with a line on the outcome.
func (r Result) Account() string {
	var text strings.Builder
	for _, h := range r.Heals {
		fmt.Fprintf(&text, "healed %s  %s -> %s\n  %s\n  proved by: %s\n",
			h.Where(), printable(h.Before), printable(h.After), h.Why, printable(h.Test))
	}
	for _, l := range r.Left {
		fmt.Fprintf(&text, "left   %s  %s\n  %s\n  not healed: %s\n", l.Where(), printable(l.Test), l.Message, l.Reason)
	}
	edits := words.Count(len(r.Heals), "edit")
	left := ""
	if len(r.Left) > 0 {
		left = "; " + words.Count(len(r.Left), "failure") + " left"
	}
	switch {
	case r.Result == report.Error:
		fmt.Fprintf(&text, "ERROR  %s\n", r.Error)
	case r.Result == report.Passed && r.Applied:
		fmt.Fprintf(&text, "PASSED  %s written, and %d passed on disk\n", edits, r.Summary.Passed)
	case r.Result == report.Passed:
		fmt.Fprintf(&text, "PASSED  %d passed without run-time healing, so there is nothing to heal\n", r.Summary.Passed)
	case r.Applied:
		fmt.Fprintf(&text, "FAILED  %s written%s\n", edits, left)
	case len(r.Heals) > 0:
		fmt.Fprintf(&text, "PENDING  %s proved and not written (use --apply, or git apply)%s\n", edits, left)
	default:
		fmt.Fprintf(&text, "FAILED  nothing healed%s\n", left)
	}
	return text.String()
}
