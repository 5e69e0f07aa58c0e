package suspects

import (
	"cmp"
	"math"

	"fixloop/internal/base/lazy"
)

const (
	// leastFit is what any candidate has, where the best line has 1.
	leastFit = 0.02
	// The innermost function of a stack has 1+stackLift, and each caller less.
	stackLift, callerDecay = 20, 0.2
	// floor is added to the share that a change multiplies, so that it can lift a candidate with no other evidence.
	floor = 0.01
)

// patternSyntax matches what hardly any text but a regular expression holds.
var patternSyntax = lazy.Compile(`\\[dswbDSW]|\(\?[:=!P<]|\[\^|\[[^\]\s]*(?:a-[zf]|A-[ZF]|0-9)`)

// clue is one thing that speaks for a candidate.
type clue struct{ strength, weight float64 }

// clues gives all that is known of a candidate but its changes. The weights were fitted to real bugs,
// as docs/suspects.md says.
func (r *ranking) clues(c *candidate, bestFit float64) []clue {
	// Words say as much as there is to choose from, and the first that are shared say most.
	choice := math.Log(float64(len(r.candidates)))
	return []clue{
		{math.Log(c.fit/math.Pow(bestFit, r.sharpness()) + leastFit), 0.9},
		// A function that only failing tests enter is often an error path, and the fault lies where they parted.
		{c.entry / bestFit, -0.4},
		{math.Log(1 + stackLift*c.frame.strength), 1},
		{choice * math.Sqrt(c.byText), 0.48},
		// A test's name says what is special about it, while its source and message are much like any other's.
		{choice * math.Sqrt(c.byTitle), 0.61},
		{choice * math.Sqrt(c.byName), 0.44},
		// Coverage does not see the branches within a regular expression.
		{oneIf(patternSyntax().MatchString(r.code.ownCode(c.file, c.function))), 1.48},
		// No line that ran names this table.
		{oneIf(c.function.table != "" && c.reader.Line == 0), -1.47},
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// weigh gives each candidate its weight, and returns their sum.
func (r *ranking) weigh() (total float64) {
	bestFit := 0.0
	for _, c := range r.candidates {
		bestFit = max(bestFit, c.likeliest.strength)
	}
	unchanged := 0.0
	for _, c := range r.candidates {
		sum := 0.0
		for _, clue := range r.clues(c, cmp.Or(bestFit, 1)) {
			sum += clue.strength * clue.weight
		}
		c.weight = math.Exp(sum)
		unchanged += c.weight
	}
	for _, c := range r.candidates {
		c.weight /= unchanged
		c.weight += (c.weight + floor) * c.change.strength
		total += c.weight
	}
	return total
}
