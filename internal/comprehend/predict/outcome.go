package predict

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
)

// outcome is how a call ends, or is said to.
type outcome struct {
	given, throws bool
	value         any
}

func outcomeOf(entry any) outcome {
	fields, _ := entry.(map[string]any)
	if throws, is := fields["throws"].(bool); is && throws {
		return outcome{given: true, throws: true}
	}
	value, given := fields["returns"]
	return outcome{given: given, value: value}
}

func (o outcome) String() string {
	switch {
	case !o.given:
		return "no answer"
	case o.throws:
		return "an error"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(o.value) // it came from JSON
	return strings.TrimSpace(text.String())
}

func (o outcome) matches(actual outcome) bool {
	return o.given && o.throws == actual.throws && equal(o.value, actual.value)
}

// equal takes a missing key for null, and lets a fraction be rounded to six digits.
func equal(predicted, actual any) bool {
	switch a := actual.(type) {
	case float64:
		p, is := predicted.(float64)
		return is && (p == a || a != math.Trunc(a) && math.Abs(p-a) <= 1e-5*math.Abs(a))
	case []any:
		p, is := predicted.([]any)
		return is && slices.EqualFunc(p, a, equal)
	case map[string]any:
		p, is := predicted.(map[string]any)
		for _, keys := range []map[string]any{a, p} {
			for key := range keys {
				is = is && equal(p[key], a[key])
			}
		}
		return is
	}
	return predicted == actual
}
