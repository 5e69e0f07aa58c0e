package grounding

import (
	"slices"
	"testing"

	"fixloop/internal/comprehend/meaning"
	"fixloop/internal/comprehend/sample"
)

// The code has six facts.
const retrying = `package a
import ("errors"; "time")
const maxAttempts = 5
func subject(attempt, delaySeconds int, timeout time.Duration) (int, error) {
	if timeout == 0 {
		timeout = 30 * time.Second
	}
	if attempt > maxAttempts {
		return 0, errors.New("gave up")
	}
	delay := delaySeconds * 1000
	return min(delay, 8000) + 250, nil
}`

func judge(t *testing.T, fields string) Result {
	return Judge(sample.Target(t, "a.go", retrying), []meaning.Description{meaning.Read(`{"primaryPurpose": "Waits.", ` + fields + "}")})
}

func TestOneClaim(t *testing.T) {
	const earns, passes, costs = 1, 0, -1
	for fields, want := range map[string]int{
		`"defaults": {"timeout": 30}`:                                        earns,
		`"defaults": {"default_timeout_ms": 30000}`:                          earns,
		`"defaults": {"timeout": "30 * time.Second"}`:                        earns,
		`"defaults": {"timeout": 31}`:                                        costs,
		`"defaults": {"timeout": null}`:                                      costs,
		`"defaults": {"attempt": 30}`:                                        costs,
		`"defaults": {"n1": 30}`:                                             costs,
		`"defaults": {"attempt delay timeout subject seconds": 30}`:          costs,
		`"defaults": {"attempt": null}`:                                      passes,
		`"limits": [{"name": "delay", "max": 8000}]`:                         earns,
		`"limits": [{"name": "attempts", "max": 5}]`:                         earns,
		`"limits": [{"name": "delay", "min": 8000}]`:                         costs,
		`"limits": [{"name": "delay", "max": 5}]`:                            costs,
		`"limits": [{"name": "size", "max": 8000}]`:                          costs,
		`"normalization": [{"from": "seconds", "to": "ms"}]`:                 earns,
		`"normalization": [{"from": "ms", "to": "seconds"}]`:                 costs,
		`"normalization": [{"from": "kg", "to": "g"}]`:                       costs,
		`"normalization": [{"from": "zero timeout", "to": "a default"}]`:     passes,
		`"constants": ["maxAttempts = 5"]`:                                   earns,
		`"constants": ["maxAttempts = 8000"]`:                                costs,
		`"constants": ["maxAttempts = 5 30 1000 8000 250"]`:                  costs,
		`"constants": ["JITTER = 250"]`:                                      costs,
		`"constants": ["250 is added"]`:                                      passes,
		`"errorConditions": ["attempt > maxAttempts"]`:                       earns,
		`"errorConditions": ["it gives up after more than 5 attempts"]`:      earns,
		`"errorConditions": ["it gives up after more than 30 attempts"]`:     costs,
		`"errorConditions": ["the network is down"]`:                         costs,
		`"errorConditions": ["attempt is invalid"]`:                          costs,
		`"errorConditions": ["None."], "constants": "none", "limits": "n/a"`: passes,
	} {
		r := judge(t, fields)
		if got := min(r.FactCoverage, 1) - r.FalseClaims; got != want || r.Facts != 6 {
			t.Errorf("%s: got %d of %d facts, want %d", fields, got, r.Facts, want)
		}
	}
}

func TestFalseClaimCostsAsMuchAsOmission(t *testing.T) {
	const five = `"defaults": {"timeout": 30}, "limits": [{"name": "delay", "max": 8000}, {"name": "attempt", "max": 5}],
		"normalization": [{"from": "s", "to": "ms"}], "errorConditions": ["attempt > 5"]`
	whole, omitting, inventing := judge(t, five+`, "constants": ["maxAttempts = 5"]`), judge(t, five), judge(t, five+`, "constants": ["maxAttempts = 5", "X = 9"]`)
	if whole.Score != 100 || omitting.Score != 83 || inventing.Score != 83 {
		t.Errorf("got %d, %d and %d", whole.Score, omitting.Score, inventing.Score)
	}
	got := slices.Concat(omitting.Mismatches, inventing.Mismatches, judge(t, `"defaults": {"timeout": 3}`).Mismatches[:1])
	want := []Mismatch{
		{"constant maxAttempts = 5", "", "a.go", 3, 1},
		{"", "constant X = 9", "a.go", 4, 1},
		{"default timeout = 30s", "default timeout = 3", "a.go", 6, 1},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
