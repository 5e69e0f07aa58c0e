package grounding

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/comprehend/facts"
	"fixloop/internal/comprehend/ir"
	"fixloop/internal/comprehend/meaning"
	"fixloop/internal/comprehend/sandbox"
	"fixloop/internal/comprehend/target"
)

// Runs holds how each expression ended.
type Runs map[string]sandbox.Evaluation

// mostRun bounds the expressions of one description.
const mostRun = 60

// Expressions lists the calls and the names of constants whose values would settle a claim.
// A call that visibly reaches outside the process is left out, as such a target is.
func Expressions(t *target.Target, descriptions []meaning.Description) []string {
	var all []string
	for _, d := range descriptions {
		var own []string
		for _, text := range d.Constants {
			if name, value := readConstant(text); isOutside(t, name) {
				own = append(own, name, equation(name, value))
			}
		}
		for _, e := range d.Examples {
			if t.With(e.Call).Effect == "" {
				own = append(own, e.Call)
			}
		}
		all = append(all, own[:min(len(own), mostRun)]...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Disputed lists the calls whose runs contradict a claim.
func Disputed(descriptions []meaning.Description, runs Runs) (calls []string) {
	for _, d := range descriptions {
		for _, e := range d.Examples {
			if compareEnding(e, runs[e.Call]) == Refuted && !slices.Contains(calls, e.Call) {
				calls = append(calls, e.Call)
			}
		}
	}
	return calls
}

// isOutside reports whether a name means the same at the end of the file as it does in the target.
func isOutside(t *target.Target, name string) bool {
	for _, u := range slices.Concat(t.Parts, t.Context) {
		for n := range u.Node.All() {
			if n.Is(ir.Assign, ir.Constant, ir.Declare) && n.Parent != nil && n.Child(0).Path() == name {
				return false
			}
		}
	}
	first, _, _ := strings.Cut(name, ".")
	return t.Find(first) != nil || t.File.Imports[first].From != ""
}

var constantForm = lazy.Compile(`(?s)^\W?([\pL_$][\w.$]*)\W?\s*(?:=|:|\bis\b)\s*(.+)$`)

// readConstant takes "NAME = value" apart. Both are empty for any other text.
func readConstant(text string) (name, value string) {
	if match := constantForm().FindStringSubmatch(text); match != nil {
		return match[1], strings.TrimSpace(match[2])
	}
	return "", ""
}

var arithmetic = lazy.Compile(`^\(*\d[\d_() +-]*(?:\*|<<)[\d_() +*<-]+$`)

// equation is an expression that is true if a constant has a value which is not worked out. For another, it is the name.
func equation(name, value string) string {
	if value = remark().ReplaceAllString(value, ""); arithmetic().MatchString(value) {
		return name + " == (" + value + ")"
	}
	return name
}

// runConstants returns the claims that no run has settled.
func (s *sheet) runConstants(d meaning.Description) (open []claim) {
	for _, text := range d.Constants {
		name, value := readConstant(text)
		c, expression := constantClaim(text), equation(name, value)
		run := s.runs[expression]
		if run.End != sandbox.Returned || !isOutside(s.Target, name) {
			open = append(open, c)
			continue
		}
		outcome := compareWritten(value, run.Value, run.Type == "time.Duration")
		if expression != name {
			outcome = compare(true, run.Value)
		}
		isShown := s.identifiers[name]
		if s.note(c, outcome, ending("a run of "+expression, run)) && outcome == Confirmed && isShown {
			s.earned++
		}
		for _, f := range s.facts {
			if f.Kind == facts.Constant && isSubject(name, f) {
				s.stated[f], s.contradicted[f] = outcome == Confirmed, outcome == Refuted
			}
		}
	}
	return open
}

// runExamples returns the claims on errors that no run has settled.
func (s *sheet) runExamples(d meaning.Description) (open []claim) {
	shown, endings := map[string]bool{}, map[string]int{}
	byErrors, byCalls := 0, 0
	for _, e := range d.Examples {
		run := s.runs[e.Call]
		outcome := compareEnding(e, run)
		shown[e.Claim] = true
		if outcome == Unchecked && e.Throws {
			open = append(open, s.errorClaim(e.Claim, e.Message))
			continue
		}
		c := claim{text: e.Claim + ": " + said(e), parts: func(*facts.Fact) (string, string) { return said(e), e.Claim }}
		if !s.note(c, outcome, ending("the run", run)) || outcome != Confirmed {
			continue
		}
		if s.exercises(e.Call) {
			endings[ending("", run)]++
		}
		if f := s.agreeing(s.errorClaim("", run.Message)); f != nil && !s.stated[f] {
			s.stated[f] = true
			byErrors++
		}
	}
	// One guess for every call shows nothing, and a third call that ends alike nothing more.
	for _, calls := range endings {
		if len(endings) > 1 {
			byCalls += min(calls, 2)
		}
	}
	s.earned += max(byErrors, byCalls)
	for _, text := range d.KeyBehaviors {
		if !shown[text] {
			s.note(claim{text: text}, Unchecked, "")
		}
	}
	for _, text := range d.ErrorConditions {
		if !shown[text] {
			open = append(open, s.errorClaim(splitError(text)))
		}
	}
	return open
}

func said(e meaning.Example) string {
	if e.Throws {
		return strings.TrimSuffix(fmt.Sprintf("%s throws %q", e.Call, e.Message), ` ""`)
	}
	return e.Call + " gives " + spell(e.Returns)
}

func ending(what string, run sandbox.Evaluation) string {
	switch run.End {
	case sandbox.Returned:
		return what + " gives " + spell(run.Value)
	case sandbox.Failed, sandbox.Panicked:
		return fmt.Sprintf("%s throws %q", what, run.Message)
	case sandbox.Refused:
		return "it cannot be run: " + run.Message
	default:
		return ""
	}
}

func spell(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return strings.TrimSpace(text.String())
}
