package suspects

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"

	"fixloop/internal/report"
)

// testWeight is the weight of one test. Its cases and its twins divide it, and integers keep sums the same in any order.
const testWeight = 1 << 24

// enoughLater is how many tests must have done without a step before it is taken for set-up.
const enoughLater = 10

// step is a line, and the one above it in its function that a test ran last. So a branch that was skipped counts too.
type step struct {
	report.Place
	// after is 0 for the first line that ran, and exit for the last one's way out.
	after int
}

const exit = -1

// tally counts twice: by whole tests, and by their cases.
type tally struct {
	tests, cases outcomes
	// later counts the tests that were not the first of their file.
	later int
}

// steps lists those of a test in the code under test, in order.
func (c *code) steps(test Test) (steps []step) {
	for _, file := range slices.Sorted(maps.Keys(test.Lines)) {
		last := map[int]int{} // by the start of the function
		for _, line := range test.Lines[file] {
			place := report.Place{File: file, Line: line}
			if function, isCode := c.functionAt(place); isCode {
				steps = append(steps, step{place, last[function.first]})
				last[function.first] = line
			}
		}
		for _, line := range slices.Sorted(maps.Values(last)) {
			steps = append(steps, step{report.Place{File: file, Line: line}, exit})
		}
	}
	return steps
}

// fitLines says of each line that a failing test ran, from 0 to 1, how well its best step goes with failing.
func (r *ranking) fitLines() map[report.Place]float64 {
	// Tests that ran just the same weigh as one.
	routes := make([][sha256.Size]byte, len(r.Spectrum.tests))
	twins := map[[sha256.Size]byte]int64{}
	for i, test := range r.Spectrum.tests {
		routes[i] = sha256.Sum256(fmt.Append(nil, test.Failed, r.code.steps(test)))
		twins[routes[i]]++
	}
	counts := tallies{of: map[step]*tally{}}
	for i, test := range r.Spectrum.tests {
		counts.add(test, testWeight/twins[routes[i]], r.code.steps)
	}
	fits := map[report.Place]float64{}
	for s, t := range counts.of {
		if fit := t.fit(&counts.all); fit > fits[s.Place] {
			fits[s.Place] = fit
		}
	}
	return fits
}

// tallies has a tally of all tests, and one of those that took each step.
type tallies struct {
	all tally
	of  map[step]*tally
}

func (ts *tallies) add(test Test, weight int64, stepsOf func(Test) []step) {
	for _, t := range ts.along(stepsOf(test)) {
		t.tests = t.tests.plus(test.Failed, weight)
		if !test.First {
			t.later++
		}
		if len(test.Cases) == 0 {
			t.cases = t.cases.plus(test.Failed, weight)
		}
	}
	alike := map[bool]int64{}
	for _, c := range test.Cases {
		alike[c.Failed]++
	}
	// A table of a hundred rows weighs as one failing and one passing test.
	for _, c := range test.Cases {
		for _, t := range ts.along(stepsOf(c)) {
			t.cases = t.cases.plus(c.Failed, weight/alike[c.Failed])
		}
	}
}

// along returns the tallies in which a test with these steps counts.
func (ts *tallies) along(steps []step) []*tally {
	along := []*tally{&ts.all}
	for _, s := range steps {
		if ts.of[s] == nil {
			ts.of[s] = &tally{}
		}
		along = append(along, ts.of[s])
	}
	return along
}

func (t *tally) fit(all *tally) float64 {
	if t.cases.failed == 0 {
		return 0
	}
	// What ran only on first use, for failing and passing tests alike, is set-up on which all depend.
	if t.later == 0 && t.tests.passed > 0 && all.later >= enoughLater {
		t = all
	}
	// A bug must run in order to fail, so a failure that missed the step counts against it once more.
	explained := float64(t.cases.failed) / float64(all.cases.failed)
	return (ochiai(t.tests, all.tests) + ochiai(t.cases, all.cases)) / 2 * math.Sqrt(explained)
}

func ochiai(ran, all outcomes) float64 {
	return float64(ran.failed) / math.Sqrt(float64(all.failed)*float64(max(ran.failed+ran.passed, 1)))
}
