// Package suspects ranks the functions that may hold the bug behind a run's failures,
// by what the failing and passing tests ran, by their words and stacks, and by what has changed.
// It runs nothing, and reads source only through an fs.FS.
package suspects

import (
	"cmp"
	"io/fs"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"fixloop/internal/base/git"
	"fixloop/internal/report"
)

const mostSuspects = 5

const (
	// A function sums its lines' fits to this power, or to a higher one where more tests have failed.
	leastSharpness, mostSharpness = 3, 12
	// The lifts of a change are divided among the changed functions: the more there are, the less it says.
	uncommittedLift, sinceGreenLift = 200, 2000
	// A lift shrinks with the share of the failing tests that ran the changed line, but no further than this.
	unseenChange = 0.25
)

// Evidence is all that is known of a failed run. Files are named by their slashed path from the root.
type Evidence struct {
	Failures []report.Failure
	Spectrum Spectrum
	// Uncommitted differs from git's HEAD, and SinceGreen from the last run that passed.
	Uncommitted, SinceGreen git.Changes
	// TestFiles are known to hold tests, whatever their names.
	TestFiles map[string]bool
	// CodeFiles are the project's files that may be code under test.
	CodeFiles []string
}

// candidate is a function, a table, or all of a file that lies outside functions.
type candidate struct {
	file     string
	function function
	// fit is the sum over its lines, the best of which is likeliest.
	fit       float64
	likeliest mark
	// entry is the fit of the first line that ran.
	entry float64
	// frame is its innermost place on a stack, and change its most telling changed line.
	frame, change mark
	sinceGreen    bool
	// byText and byName say how like the failures it is, and byTitle how like their tests' names alone its text is.
	byText, byName, byTitle float64
	// reader is, for a table, the likeliest line that names it.
	reader report.Place
	weight float64
}

// mark is a line, and how much speaks for it.
type mark struct {
	line     int
	strength float64
}

func (m *mark) raise(line int, strength float64) bool {
	if strength <= m.strength {
		return false
	}
	*m = mark{line, strength}
	return true
}

type ranking struct {
	Evidence
	code       *code
	candidates []*candidate
	byStart    map[report.Place]*candidate
	// fits has the lines that a failing test ran, and folders their folders.
	fits    map[report.Place]float64
	folders map[string]bool
	told    account
	// onlyNamed is a file that no failing test ran, but that their files are named for.
	onlyNamed string
}

// gather finds the candidates, and what speaks for each.
func gather(evidence Evidence, project fs.FS) *ranking {
	r := &ranking{
		Evidence: evidence, code: newCode(project, evidence.TestFiles),
		byStart: map[report.Place]*candidate{}, folders: map[string]bool{},
	}
	r.told = r.account()
	r.addTables(r.addCoverage())
	for _, failure := range r.Failures {
		for _, stack := range stacksOf(failure) {
			r.addStack(stack)
		}
	}
	r.addChanges(r.SinceGreen, sinceGreenLift)
	r.addChanges(r.Uncommitted, uncommittedLift)
	r.dropHelpers()
	r.addLikeness()
	return r
}

// Rank returns the likeliest functions first. Their scores are shares of all the evidence.
func Rank(evidence Evidence, project fs.FS) []report.Suspect {
	r := gather(evidence, project)
	total := r.weigh()
	slices.SortFunc(r.candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(b.fit, a.fit), cmp.Compare(a.file, b.file), a.function.first-b.function.first)
	})
	var suspects []report.Suspect
	for _, c := range r.candidates[:min(len(r.candidates), mostSuspects)] {
		suspects = append(suspects, r.describe(c, total))
	}
	return suspects
}

// at returns the candidate that holds a line, or nil if that is not code under test.
func (r *ranking) at(place report.Place) *candidate {
	function, isCode := r.code.functionAt(place)
	if !isCode {
		return nil
	}
	start := report.Place{File: place.File, Line: function.first}
	if r.byStart[start] == nil {
		r.byStart[start] = &candidate{file: place.File, function: function}
		r.candidates = append(r.candidates, r.byStart[start])
	}
	return r.byStart[start]
}

// addCoverage returns the lines of the code under test that a failing test ran, in order.
func (r *ranking) addCoverage() (ran []report.Place) {
	r.fits = r.fitLines()
	inOrder := func(a, b report.Place) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) }
	for _, place := range slices.SortedFunc(maps.Keys(r.fits), inOrder) {
		if c := r.at(place); c != nil {
			c.fit += math.Pow(r.fits[place], r.sharpness())
			c.likeliest.raise(place.Line, r.fits[place])
			c.entry = cmp.Or(c.entry, r.fits[place])
			r.folders[path.Dir(place.File)] = true
			ran = append(ran, place)
		}
	}
	return ran
}

// sharpness grows with the failures, as it gets less likely that a line fits them by chance.
func (r *ranking) sharpness() float64 {
	return min(leastSharpness*math.Sqrt(float64(r.Spectrum.Failed())), mostSharpness)
}

// stacksOf returns the stacks of a failure and of its causes, each innermost first.
func stacksOf(failure report.Failure) (stacks [][]report.Frame) {
	for _, problem := range failure.Problems() {
		stacks = append(stacks, slices.Concat(problem.Trace, []report.Frame{{Place: problem.Place}}))
		for _, cause := range problem.Causes {
			stacks = append(stacks, slices.Concat(cause.Trace, []report.Frame{{Place: cause.Place}}))
		}
	}
	return stacks
}

func (r *ranking) addStack(stack []report.Frame) {
	strength := 1.0
	seen := map[*candidate]bool{}
	for _, frame := range stack {
		if c := r.at(frame.Place); c != nil && !seen[c] {
			c.frame.raise(frame.Line, strength)
			strength *= callerDecay
			seen[c] = true
		}
	}
}

func (r *ranking) addChanges(changes git.Changes, lift float64) {
	changed := map[*candidate]mark{}
	for _, file := range slices.Sorted(maps.Keys(changes)) {
		for _, line := range r.code.linesWithCode(file, changes[file]) {
			if place := (report.Place{File: file, Line: line}); r.mayMatter(place) {
				c := r.at(place)
				best := changed[c]
				best.raise(line, 1+r.fits[place])
				if line == c.frame.line {
					best.raise(line, math.Inf(1))
				}
				changed[c] = best
			}
		}
	}
	for c, best := range changed {
		ran := r.Spectrum.explains(report.Place{File: c.file, Line: best.line})
		strength := lift / float64(len(changed)) * max(ran, unseenChange)
		if c.change.raise(best.line, strength) {
			c.sinceGreen = lift == sinceGreenLift
		}
	}
}

// mayMatter reports whether a change can be what made a test fail. Coverage rules out a
// function that no failing test ran, but does not see constants and tables.
func (r *ranking) mayMatter(place report.Place) bool {
	function, isCode := r.code.functionAt(place)
	switch {
	case !isCode:
		return false
	case len(r.folders) == 0:
		return true
	case function.name == "":
		return r.folders[path.Dir(place.File)]
	}
	return r.byStart[report.Place{File: place.File, Line: function.first}] != nil
}

func (r *ranking) describe(c *candidate, total float64) report.Suspect {
	place := report.Place{File: c.file, Line: c.line()}
	var reasons []string
	switch {
	case c.sinceGreen:
		reasons = append(reasons, "changed since the last green run")
	case c.change.line > 0:
		reasons = append(reasons, "changed since git's HEAD")
	}
	switch {
	case c.frame.strength == 1:
		reasons = append(reasons, "innermost on a failure's stack")
	case c.frame.line > 0:
		reasons = append(reasons, "on a failure's stack")
	case c.reader.Line > 0:
		reasons = append(reasons, c.function.table+" is read at "+c.reader.Where())
	case c.function.table != "" && c.change.line == 0 && c.file == r.onlyNamed:
		reasons = append(reasons, c.function.table+" is set in the file that a failing test is named for")
	case c.function.table != "" && c.change.line == 0:
		reasons = append(reasons, c.function.table+" is set in a file that a failing test used")
	case c.byText == 1 || c.byName == 1:
		reasons = append(reasons, "has the words of a failure")
	}
	for _, line := range []report.Place{place, {File: c.file, Line: c.likeliest.line}, c.reader} {
		if ran := r.Spectrum.describe(line); ran != "" {
			reasons = append(reasons, ran)
			break
		}
	}
	return report.Suspect{Place: place, Function: c.function.name, Score: math.Round(c.weight/total*100) / 100, Why: strings.Join(reasons, "; ")}
}

// line prefers a change, unless so much has changed that it says less than the stack.
func (c *candidate) line() int {
	if c.change.strength > stackLift*c.frame.strength {
		return c.change.line
	}
	return cmp.Or(c.frame.line, c.likeliest.line)
}
