package suspects

import (
	"fmt"

	"fixloop/internal/report"
)

// Test is what one test ran.
type Test struct {
	Failed bool
	// Lines holds, by each file's path from the root, lines in order and without repeats.
	Lines map[string][]int
	// Cases, if known, are the parts of a failing test that passed or failed apart.
	Cases []Test
	// Group says that this is several tests which the runner cannot tell apart.
	Group bool
	// First says that it ran before the others of its file, and so did any set-up that is done on first use.
	First bool
}

// Spectrum holds tests, and counts the failing and passing ones that ran each line. Its zero value is empty.
type Spectrum struct {
	tests   []Test
	all     outcomes
	lines   map[report.Place]outcomes
	grouped bool
}

type outcomes struct{ failed, passed int64 }

func (o outcomes) plus(failed bool, weight int64) outcomes {
	if failed {
		o.failed += weight
	} else {
		o.passed += weight
	}
	return o
}

// Add counts one test.
func (s *Spectrum) Add(test Test) {
	if s.lines == nil {
		s.lines = map[report.Place]outcomes{}
	}
	s.tests = append(s.tests, test)
	s.grouped = s.grouped || test.Group
	s.all = s.all.plus(test.Failed, 1)
	for file, lines := range test.Lines {
		for _, line := range lines {
			place := report.Place{File: file, Line: line}
			s.lines[place] = s.lines[place].plus(test.Failed, 1)
		}
	}
}

// Failed returns how many failing tests were counted.
func (s *Spectrum) Failed() int { return int(s.all.failed) }

// explains returns the share of the failing tests that ran a line.
func (s *Spectrum) explains(place report.Place) float64 {
	return float64(s.lines[place].failed) / float64(max(s.all.failed, 1))
}

// describe says who ran a line, if a failing test did.
func (s *Spectrum) describe(place report.Place) string {
	ran := s.lines[place]
	if ran.failed == 0 {
		return ""
	}
	unit := "tests"
	if s.grouped {
		unit = "groups of tests"
	}
	return fmt.Sprintf("run by %d/%d failing and %d/%d passing %s", ran.failed, s.all.failed, ran.passed, s.all.passed, unit)
}
