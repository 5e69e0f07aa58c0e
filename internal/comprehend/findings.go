package comprehend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/comprehend/grounding"
	"fixloop/internal/comprehend/naming"
	"fixloop/internal/comprehend/predict"
	"fixloop/internal/comprehend/results"
	"fixloop/internal/comprehend/stability"
	"fixloop/internal/comprehend/target"
	"fixloop/internal/comprehend/testgen"
	"fixloop/internal/comprehend/words"
)

// blameAgent is the advice where the answer says nothing about the code.
const blameAgent = "The fault is the agent's and not the code's: try a more capable one with --agent or --model."

// verdict builds a scored result. The first finding's advice is the one that counts.
type verdict struct{ results.Result }

func scored(score int, data any) *verdict { return &verdict{results.Result{Score: &score, Data: data}} }

func (v *verdict) find(advice, format string, values ...any) {
	v.Findings = append(v.Findings, fmt.Sprintf(format, values...))
	v.Recommendation = cmp.Or(v.Recommendation, advice)
}

func namingResult(t *target.Target, r naming.Result) results.Result {
	v := scored(r.Score(), r)
	switch {
	case !r.Readable:
		v.find(blameAgent, "the agent gave no opinion that could be read")
	case !r.DecoyRejected:
		v.find(blameAgent, "the agent approved the unrelated name %s too, so its opinion tells nothing", r.Decoy)
	default:
		v.Misnamed = *v.Score < results.PassMark
		advice := fmt.Sprintf("Rename %s for what it does, or make it do what its name says.", t.Name)
		if len(r.Suggestions) > 0 {
			advice = fmt.Sprintf("Rename %s; the agent suggests %s.", t.Name, strings.Join(r.Suggestions[:min(3, len(r.Suggestions))], ", "))
		}
		for _, issue := range r.Issues {
			v.find(advice, "%s", issue)
		}
		if len(r.Issues) == 0 && v.Misnamed {
			v.find(advice, "%s", cmp.Or(r.Reasoning, "the name does not fit"))
		}
	}
	return v.Result
}

func groundednessResult(t *target.Target, r grounding.Result) results.Result {
	if !r.Informative() {
		return results.Result{Skipped: "it has no default, limit, conversion, constant or error to state, and no run showed a claim", Data: r}
	}
	v := scored(r.Score, r)
	if r.Unreadable > 0 {
		v.find(blameAgent, "%s could not be read", words.Count(r.Unreadable, "description"))
	}
	for _, m := range r.Mismatches {
		place := fmt.Sprintf("%s:%d", m.File, m.Line)
		if m.Outcome == grounding.Refuted {
			v.find(fmt.Sprintf("Look for a name or comment in %s that suggests what the agent said, and correct it.", t.Name),
				"%s: said %s, but %s", place, m.Claim, m.Fact)
			v.Refuted++
		} else if r.Score < 100 && r.FalseClaims == 0 {
			v.find(fmt.Sprintf("Make the %s at %s plain: name it, and state it in the comment on %s.", m.Fact, place, t.Name),
				"%s: no claim could be matched to the %s", place, m.Fact)
		}
	}
	v.Unproven = r.FalseClaims == 0 && r.Unreadable == 0
	if len(v.Findings) == 0 && r.Score < results.PassMark {
		v.find(blameAgent, "too few claims could be checked")
	}
	return v.Result
}

// evidence is the score of a check that the code itself decides.
type evidence struct {
	check results.Check
	score int
	// unproven says that the score is low for no wrong answer.
	unproven bool
}

// stabilityResult lets agreement count only as far as there is evidence that the agent is right.
// Without any, agreement earns no score. Against it, neither does disagreement, which is then one of words.
func stabilityResult(t *target.Target, r stability.Result, grounded grounding.Result, truth *evidence) results.Result {
	score := r.ConsistencyScore
	if truth != nil {
		score = min(score, truth.score)
	}
	isWrong := truth != nil && truth.score < results.PassMark && !truth.unproven
	if isWrong {
		r.Refute()
	}
	data := struct {
		stability.Result
		Groundedness grounding.Result `json:"groundedness"`
	}{r, grounded}
	if truth == nil && score >= results.PassMark {
		return results.Result{Skipped: fmt.Sprintf("the descriptions agree (%d), but nothing shows that they are true", score), Data: data}
	}
	if truth != nil && truth.score >= results.PassMark && score < results.PassMark && grounded.FalseClaims+grounded.Unreadable == 0 {
		return results.Result{Skipped: fmt.Sprintf("the descriptions differ in their words (%d), but none is refuted", score), Data: data}
	}
	v := scored(score, data)
	v.Unproven = !isWrong && grounded.Unreadable == 0
	if score < results.PassMark && r.ConsistencyScore >= results.PassMark {
		v.find(fmt.Sprintf("Check the name and comments of %s against its body: the agent took it for %q.", t.Name, r.MainIdea),
			"the descriptions agree (%d), but count only as far as they were shown true (%s %d)",
			r.ConsistencyScore, truth.check, truth.score)
	}
	for _, variation := range r.Variations {
		aspect := strings.Join(words.Split(variation.Aspect), " ")
		v.find(fmt.Sprintf("State the %s of %s in its comment, or split it so that each part has one job.", aspect, t.Name),
			"%s differs: %.120q against %.120q", variation.Aspect, variation.Values[0], variation.Values[1])
	}
	if len(v.Findings) == 0 && score < results.PassMark {
		v.find(blameAgent, "%s", r.Reasoning)
	}
	return v.Result
}

func testsResult(t *target.Target, r testgen.Result) results.Result {
	if !r.Informative() {
		return results.Result{Skipped: "none of its mutants is known to behave otherwise", Data: r}
	}
	v := scored(r.Score(), r)
	v.Unproven = len(r.Wrong) == 0 && r.ErrorAnalysis == ""
	for _, wrong := range r.Wrong {
		v.find(fmt.Sprintf("See whether %s or the agent is wrong about %q. If the code is right, say why in a comment.", t.Name, wrong.Name),
			"the test %q fails on the real code: %s", wrong.Name, wrong.Message)
	}
	if r.ErrorAnalysis != "" {
		v.find(fmt.Sprintf("Read the agent's tests: if they could not set %s up, give it plainer parameters; "+
			"if not, try a more capable agent.", t.Name), "%s", r.ErrorAnalysis)
	}
	for _, m := range r.Survived {
		v.find(fmt.Sprintf("Make the purpose of `%s` at %s:%d plain, with a name or a comment.", m.From, t.Path(), m.Line),
			"%s:%d: no test noticed `%s` becoming `%s`, by which %s gives %s and not %s",
			t.Path(), m.Line, m.From, m.To, m.Input, m.Mutated, m.Real)
	}
	return v.Result
}

func predictionResult(t *target.Target, r predict.Result) results.Result {
	if !r.Informative() {
		return results.Result{Skipped: "the calls that reach it, and run only code that is shown, all end alike", Data: r}
	}
	v := scored(r.Score(), r)
	if !slices.ContainsFunc(r.Cases, predict.Case.Answered) {
		v.find(blameAgent, "the agent gave no prediction that could be read")
		return v.Result
	}
	for _, c := range r.Cases {
		if !c.Correct {
			v.find(fmt.Sprintf("If %s should give %s, make that path through %s plain; if not, the agent has found a bug.",
				c.Call, c.Actual, t.Name),
				"%s gives %s, but the agent predicted %s", c.Call, c.Actual, c.Predicted)
		}
	}
	return v.Result
}
