package grounding

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"fixloop/internal/comprehend/facts"
	"fixloop/internal/comprehend/ir"
	"fixloop/internal/comprehend/meaning"
	"fixloop/internal/comprehend/target"
	"fixloop/internal/comprehend/words"
)

// claim is one thing that a description says.
type claim struct {
	kind facts.Kind
	text string
	// closeness is how surely the claim is about a fact, going by names. It is 0 if it is not.
	closeness func(*fact) int
	// agrees compares the values.
	agrees func(*fact) bool
	// definite says that it is false if it disagrees with the fact that it is about.
	definite bool
	// harmless says that it costs nothing if it is about no fact, as syntax cannot decide it.
	harmless bool
}

func (c code) claimsOf(d meaning.Description) []claim {
	var all []claim
	for _, key := range slices.Sorted(maps.Keys(d.Defaults)) {
		all = append(all, c.defaultClaim(key, d.Defaults[key]))
	}
	for _, limit := range d.Limits {
		if limit.Min != nil {
			all = append(all, c.limitClaim(limit.Name, facts.Min, limit.Min))
		}
		if limit.Max != nil {
			all = append(all, c.limitClaim(limit.Name, facts.Max, limit.Max))
		}
	}
	for _, n := range d.Normalization {
		all = append(all, conversionClaim(n))
	}
	for _, text := range d.Constants {
		all = append(all, c.constantClaim(text))
	}
	for _, text := range d.ErrorConditions {
		all = append(all, errorClaim(text))
	}
	return all
}

// byName prefers a fact whose first name fits.
func byName(text string) func(*fact) int {
	claimed := newName(text)
	return func(f *fact) int {
		closest := 0
		for i, n := range f.names {
			if closeness := 2 * claimed.closeness(n); closeness > 0 {
				closest = max(closest, closeness-min(i, 1))
			}
		}
		return closest
	}
}

func (c code) defaultClaim(key string, value any) claim {
	_, isNumber := asNumber(value)
	_, isBool := value.(bool)
	return claim{
		kind: facts.Default, text: fmt.Sprintf("default %s = %s", key, spell(value)), definite: true,
		closeness: byName(key),
		agrees:    func(f *fact) bool { return equals(value, f.Value) },
		// Such as an empty list, or the current time.
		harmless: !isNumber && !isBool && newName(key).within(c.words),
	}
}

func (c code) limitClaim(key string, side facts.Side, bound any) claim {
	number, isNumber := asNumber(bound)
	return claim{
		kind: facts.Limit, text: fmt.Sprintf("limit %s (%s %s)", key, side, spell(bound)), definite: isNumber,
		closeness: byName(key),
		agrees: func(f *fact) bool {
			if f.Kind != facts.Limit {
				// The literal of a limit is also a constant, which must not excuse the wrong side.
				return equals(bound, f.Value) && !c.isLimit(f)
			}
			return (f.Side == side || f.Side == facts.Either) && (equals(bound, f.Value) || isNumber && slices.Contains(f.Also, number))
		},
		// Such as another variable.
		harmless: !isNumber,
	}
}

func (c code) isLimit(literal *fact) bool {
	return slices.ContainsFunc(c.facts, func(f fact) bool { return f.Kind == facts.Limit && f.Side != facts.Either && f.Value == literal.Value })
}

func conversionClaim(n meaning.Normalization) claim {
	measurable := facts.IsUnit(n.From) && facts.IsUnit(n.To)
	return claim{
		kind: facts.Conversion, text: fmt.Sprintf("conversion from %s to %s", n.From, n.To), definite: measurable,
		closeness: func(f *fact) int { return oneIf(f.Kind == facts.Conversion) },
		agrees:    func(f *fact) bool { return f.Converts(n.From, n.To) },
		// Such as lower-casing, or rounding to whole seconds.
		harmless: !measurable || facts.SameUnit(n.From, n.To),
	}
}

func (c code) constantClaim(text string) claim {
	stems := words.SetOf(words.Content(text))
	numbers := words.Numbers(text)
	unknownNumbers := count(numbers, func(n float64) bool { return !slices.Contains(c.numbers, n) })
	return claim{
		kind: facts.Constant, text: "constant " + text, definite: len(numbers) > 0 || strings.Contains(text, "="),
		closeness: func(f *fact) int {
			if f.Kind != facts.Constant || f.Optional || !f.names[0].within(stems) {
				return 0
			}
			// MIN_SIZE and MAX_SIZE differ only in a word that names do without.
			return 1 + len(f.Names[0])*oneIf(strings.Contains(text, f.Names[0]))
		},
		agrees: func(f *fact) bool {
			if !f.Value.IsNumber() {
				return strings.Contains(strings.Replace(text, f.Names[0], "", 1), f.Value.Text)
			}
			others := count(numbers, func(n float64) bool { return !sameNumber(n, f.Value) && !slices.Contains(f.Also, n) })
			spelledOut := len(numbers) > 1 && others == 0
			return spelledOut || others <= 1 && slices.ContainsFunc(numbers, func(n float64) bool { return sameNumber(n, f.Value) })
		},
		// Such as a literal without a name, or a table.
		harmless: unknownNumbers == 0 && c.namesNothingNew(text) &&
			(len(numbers) > 0 || count(words.Content(text), func(w string) bool { return c.words[w] }) > 0),
	}
}

// namesNothingNew is false for "NAME = value" with a name that the code does not have.
func (c code) namesNothingNew(text string) bool {
	left, _, assigns := strings.Cut(text, "=")
	return !assigns || len(strings.Fields(left)) != 1 || newName(left).within(c.words)
}

// longestError is the most distinct words of a statement about one error.
const longestError = 25

func errorClaim(text string) claim {
	stems := words.SetOf(words.Content(text))
	numbers := words.Numbers(text)
	return claim{
		kind: facts.Error, text: fmt.Sprintf("error %q", text), definite: len(numbers) > 0,
		closeness: func(f *fact) int {
			if f.Kind != facts.Error {
				return 0
			}
			closeness := count(f.names, func(n name) bool { return n.within(stems) })
			if quoted := count(f.message, func(w string) bool { return stems[w] }); 2*quoted >= len(f.message) {
				closeness += quoted
			}
			return closeness
		},
		agrees: func(f *fact) bool {
			fits := func(n float64) bool {
				return n == 0 || n == 1 || sameNumber(n, f.Value) ||
					slices.ContainsFunc(f.Also, func(also float64) bool { return math.Abs(also-n) <= 1 })
			}
			if len(stems) > longestError+len(f.message) || count(numbers, fits) < len(numbers) {
				return false
			}
			return f.Optional || !f.Value.Known() || f.Bound != "" && strings.Contains(text, f.Bound) ||
				slices.ContainsFunc(numbers, func(n float64) bool { return sameNumber(n, f.Value) || math.Abs(n-f.Value.Number) == 1 })
		},
	}
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func spell(value any) string {
	switch value := value.(type) {
	case float64:
		return words.Format(value)
	case string:
		return fmt.Sprintf("%q", value)
	case nil:
		return "null"
	}
	return fmt.Sprint(value)
}

// asNumber also takes a text with one number in it, such as "30s".
func asNumber(value any) (float64, bool) {
	if text, is := value.(string); is {
		if numbers := words.Numbers(text); len(numbers) == 1 {
			return numbers[0], true
		}
	}
	number, is := value.(float64)
	return number, is
}

func equals(claimed any, actual target.Value) bool {
	switch actual.Kind {
	case ir.Number:
		number, is := asNumber(claimed)
		return is && sameNumber(number, actual)
	case ir.String, ir.Bool:
		return claimed != nil && strings.Trim(fmt.Sprint(claimed), `"'`) == strings.Trim(actual.Text, `"'`)
	default:
		return false
	}
}

// sameNumber lets a reader give a time.Duration in the unit of their choice.
func sameNumber(claimed float64, actual target.Value) bool {
	scales := []time.Duration{1}
	if actual.Duration {
		scales = append(scales, time.Microsecond, time.Millisecond, time.Second, time.Minute, time.Hour)
	}
	return actual.IsNumber() && slices.ContainsFunc(scales, func(scale time.Duration) bool {
		return math.Abs(claimed*float64(scale)-actual.Number) <= 1e-12*math.Abs(actual.Number)
	})
}
