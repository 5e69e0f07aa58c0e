package grounding

import (
	"strings"
	"testing"

	"fixloop/internal/comprehend/sample"
	"fixloop/internal/comprehend/sandbox"
)

func TestASentenceIsNoPartOfAConfirmedClaim(t *testing.T) {
	runs := Runs{"subject(0, 1, 0)": {End: sandbox.Returned, Value: 1250.0}}
	for _, fields := range []string{
		`"keyBehaviors": [{"claim": "it is Friday", "call": "subject(0, 1, 0)", "returns": 1250}]`,
		`"errorConditions": ["it is Friday: throws \"gave up\""]`,
		`"errorConditions": ["attempt exceeds 5: throws \"it is Friday\""]`,
	} {
		got := Judge(sample.Target(t, "a.go", retrying), describe(fields), runs).Claims[0]
		isApart := !strings.Contains(got.Claim, "Friday") && strings.Contains(got.Unchecked, "Friday")
		if got.Outcome != Confirmed || !isApart {
			t.Errorf("%s: got %+v", fields, got)
		}
	}
}
