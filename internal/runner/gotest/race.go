package gotest

import (
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

const (
	raceHeading = "WARNING: DATA RACE"
	raceFence   = "==================\n"
)

var raceAccess = lazy.Compile(`^(?:Previous )?(.*) at 0x[0-9a-f]+ by .*:$`)

// race is the two accesses of one report of the race detector.
type race []access

type access struct {
	kind  string
	stack []event.Frame
}

func isRaceNotice(m message) bool {
	return m.line > 0 && strings.HasPrefix(m.text, "race detected during execution of")
}

// cutRaces takes the race detector's reports out of a test's output.
func cutRaces(printed string) (rest string, races []race) {
	var kept strings.Builder
	for {
		before, report, found := strings.Cut(printed, raceFence+raceHeading+"\n")
		kept.WriteString(before)
		if !found {
			return kept.String(), races
		}
		report, printed, _ = strings.Cut(report, raceFence)
		if r := parseRace(report); len(r) > 0 {
			races = append(races, r)
		}
	}
}

func parseRace(report string) race {
	var r race
	for paragraph := range strings.SplitSeq(report, "\n\n") {
		lines := strings.Split(paragraph, "\n")
		if heading := raceAccess().FindStringSubmatch(lines[0]); heading != nil {
			a := access{kind: strings.ToLower(heading[1])}
			for i := 1; i < len(lines); i++ {
				if frame, found := parseFrame(lines[i-1], lines[i]); found {
					a.stack = append(a.stack, frame)
				}
			}
			r = append(r, a)
		}
	}
	return r
}

// raceProblem explains why the detector failed t. It fails every test that was
// running, and its report is filed under just one of them.
func (p *packageRun) raceProblem(t *testRun, own []race) event.Problem {
	candidates := slices.Concat(own, p.races)
	for _, other := range p.running() {
		_, races := cutRaces(other.output.String())
		candidates = append(candidates, races...)
	}
	involved := slices.IndexFunc(candidates, func(r race) bool {
		return slices.ContainsFunc(r, func(a access) bool { return mentions(a.stack, t.top().name) })
	})
	if len(candidates) == 0 {
		return event.Problem{Kind: event.Race, Message: "DATA RACE while this test was running"}
	}
	return p.explainRace(candidates[max(involved, 0)])
}

// explainRace orders the accesses by place, because which one came first is chance.
func (p *packageRun) explainRace(r race) event.Problem {
	var sides []event.Problem
	for _, a := range r {
		sides = append(sides, event.Problem{Message: a.kind, Trace: p.frames(a.stack)})
	}
	key := func(side event.Problem) (places string) {
		for _, frame := range side.Trace {
			places += frame.File + ":" + strconv.Itoa(1e6+frame.Line) + " "
		}
		if places == "" {
			return "~"
		}
		return places + side.Message
	}
	slices.SortFunc(sides, func(a, b event.Problem) int { return strings.Compare(key(a), key(b)) })
	message := "DATA RACE: this " + sides[0].Message + " is not synchronised with another goroutine"
	problem := event.Problem{Kind: event.Race, Message: message, Trace: sides[0].Trace}
	for _, other := range sides[1:] {
		problem.Causes = append(problem.Causes, event.Problem{Message: "the other goroutine's " + other.Message, Trace: other.Trace})
	}
	return problem
}
