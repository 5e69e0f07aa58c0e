package grounding

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/comprehend/facts"
	"fixloop/internal/comprehend/ir"
	"fixloop/internal/comprehend/meaning"
	"fixloop/internal/comprehend/words"
)

// claim is one thing that a description says, and that a line may settle.
type claim struct {
	kind facts.Kind
	text string
	// parts splits the text, if a line, or a run (nil), confirms only one part of it.
	parts func(*facts.Fact) (tested, untested string)
	// agrees may go by a name that is only alike. Contradicts needs the code's own, as it blames.
	agrees, contradicts func(*facts.Fact) bool
	// exclusive says that its subject has one value, so a second claim on it can be false.
	exclusive bool
	// aside says that it earns nothing, and is reported only if it is refuted.
	aside bool
}

// claimsOf lists the claims that are not put to a run.
func (c code) claimsOf(d meaning.Description) []claim {
	var all []claim
	for _, key := range slices.Sorted(maps.Keys(d.Defaults)) {
		all = append(all, c.defaultClaim(key, d.Defaults[key]))
	}
	for _, limit := range d.Limits {
		// Whoever lists every number under a name hits the right one too.
		guesses := count(d.Limits, func(other meaning.Limit) bool { return other.Name == limit.Name })
		limits := count(c.facts, func(f *facts.Fact) bool { return f.Kind == facts.Limit && isAbout(limit.Name, f) })
		for _, bound := range []struct {
			side  facts.Side
			value any
		}{{facts.Min, limit.Min}, {facts.Max, limit.Max}} {
			if bound.value != nil {
				claim := c.limitClaim(limit.Name, bound.side, written(bound.value), limit.Unit)
				claim.aside = guesses > limits+2
				all = append(all, claim)
			}
		}
	}
	for _, n := range d.Normalization {
		all = append(all, c.conversionClaim(n))
	}
	for _, text := range d.ErrorConditions {
		condition, _ := splitError(text)
		if match := comparison().FindStringSubmatch(condition); match != nil {
			side := map[string]facts.Side{">": facts.Max, "<": facts.Min}[match[2]]
			claim := c.limitClaim(match[1], side, match[3], "")
			claim.text, claim.aside, claim.exclusive = "error when "+condition, true, true
			all = append(all, claim)
		}
	}
	return all
}

var comparison = lazy.Compile(`^([\w.$()]+) *([<>]) *(-?[\d_.]+)$`)

func written(value any) string {
	if text, is := value.(string); is {
		return text
	}
	return spell(value)
}

func compareFact(value string, f *facts.Fact) Outcome {
	return compareWritten(value, plain(f.Value), f.Value.Duration)
}

func constantClaim(text string) claim {
	name, value := readConstant(text)
	return claim{
		kind: facts.Constant, text: "constant " + text, exclusive: true,
		agrees:      func(f *facts.Fact) bool { return isSubject(name, f) && compareFact(value, f) == Confirmed },
		contradicts: func(f *facts.Fact) bool { return name == f.Subject && compareFact(value, f) == Refuted },
	}
}

func (c code) defaultClaim(key string, value any) claim {
	text, isText := value.(string)
	// Other text may name the value, or describe it.
	isWord := isText && !c.identifiers[text] && !strings.ContainsAny(text, ` (\'"`)
	return claim{
		kind: facts.Default, text: fmt.Sprintf("default %s = %s", key, spell(value)), exclusive: true,
		agrees: func(f *facts.Fact) bool { return isAbout(key, f) && compareFact(written(value), f) == Confirmed },
		contradicts: func(f *facts.Fact) bool {
			if value == nil || !isSubject(key, f) {
				return false
			}
			if f.Value.Kind == ir.String {
				return isWord && f.Value.Text != "" && !strings.EqualFold(text, f.Value.Text)
			}
			return compareFact(written(value), f) == Refuted
		},
	}
}

func (c code) limitClaim(key string, side facts.Side, bound, unit string) claim {
	number, isNumber := words.Number(strings.ReplaceAll(bound, ",", ""))
	reaches := func(f *facts.Fact) bool {
		if isNumber && f.Mismeasured(number, unit) {
			return false
		}
		return compareFact(bound, f) == Confirmed || isNumber && (isAmount(number, unit, f.Value) || slices.Contains(f.Also, number))
	}
	return claim{
		kind: facts.Limit, text: fmt.Sprintf("limit %s (%s %s)", key, side, strings.TrimSpace(bound+" "+unit)),
		agrees: func(f *facts.Fact) bool {
			return isAbout(key, f) && (f.Side == side || f.Side == facts.Either) && reaches(f)
		},
		contradicts: func(f *facts.Fact) bool {
			switch {
			case !isNumber || !isSubject(key, f):
				return false
			case number == f.Value.Number && f.Mismeasured(number, unit):
				return true
			case f.Side == facts.Either: // of which there may be more, found in other ways
				near := func(n float64) bool { return number-1 <= n && n <= number+1 }
				return !facts.IsTrivial(number) && !slices.ContainsFunc(c.numbers, near)
			}
			return f.Side == side || number == f.Value.Number
		},
	}
}

func (c code) conversionClaim(n meaning.Normalization) claim {
	mentionsFrom, mentionsTo := facts.Mentions(c.stems, n.From), facts.Mentions(c.stems, n.To)
	// A conversion may be made in several steps, or by a time.Duration.
	isOnly := count(c.facts, func(f *facts.Fact) bool { return f.Kind == facts.Conversion && f.Subject != "" }) == 1 &&
		!c.stems["duration"]
	return claim{
		kind: facts.Conversion, text: fmt.Sprintf("conversion from %s to %s", n.From, n.To),
		agrees: func(f *facts.Fact) bool { return (mentionsFrom || mentionsTo) && f.Converts(n.From, n.To) },
		contradicts: func(f *facts.Fact) bool {
			return isOnly && f.Concerns(n.From, n.To) && (!mentionsFrom || !mentionsTo || f.Converts(n.To, n.From))
		},
	}
}

var quotation = lazy.Compile(`"([^"]+)"[^"]*$`)

// splitError takes `condition: throws "message"` apart. Other prose is its own condition.
func splitError(text string) (condition, message string) {
	condition, rest, _ := strings.Cut(text, ": ")
	if match := quotation().FindStringSubmatch(rest); match != nil {
		return condition, match[1]
	}
	return text, ""
}

// errorClaim is stated by most of the words of an error's message, or by its variable and its bound.
func (c code) errorClaim(condition, message string) claim {
	throws := strings.TrimSuffix(fmt.Sprintf("throws %q", message), `throws ""`)
	text := strings.TrimSuffix(condition+": "+throws, ": ")
	has, numbers := words.SetOf(words.Split(condition+" "+message)), words.Numbers(condition)
	isCondition := func(f *facts.Fact) bool {
		return f.Kind == facts.Error && strings.ReplaceAll(f.Subject, " ", "") == strings.ReplaceAll(condition, " ", "")
	}
	differs := func(f *facts.Fact) bool {
		return isCondition(f) && f.Message != "" && strings.Contains(message, " ") &&
			!quotes(f.Code+" "+f.Message, message) && !quotes(message, f.Message)
	}
	return claim{
		kind: facts.Error, text: "error when " + text,
		parts: func(f *facts.Fact) (string, string) {
			switch {
			case holdsMessage(words.SetOf(words.Split(message)), f):
				return throws, "when " + condition
			case holdsMessage(has, f):
				return "throws", "when " + text
			default:
				return "error when " + condition, throws
			}
		},
		agrees: func(f *facts.Fact) bool {
			isNamed := len(f.Names) > 0 && has[lastWord(f.Names[0])]
			hasBound := f.Value.Known() && (isCondition(f) || slices.Contains(numbers, f.Value.Number))
			hasOtherBound := f.Value.Known() && len(numbers) > 0 && !hasBound
			return !differs(f) && !hasOtherBound && (holdsMessage(has, f) || isNamed && hasBound)
		},
		contradicts: func(f *facts.Fact) bool { return differs(f) && count(c.facts, isCondition) == 1 },
	}
}

// holdsMessage reports whether most words of an error's message were said.
func holdsMessage(said map[string]bool, f *facts.Fact) bool {
	wanted := messageWords(f.Message)
	return 2*count(wanted, func(w string) bool { return said[w] }) > len(wanted)
}
