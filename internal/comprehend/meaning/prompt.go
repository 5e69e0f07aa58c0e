package meaning

import (
	_ "embed"
	"fmt"
	"strings"

	"fixloop/internal/comprehend/agent"
	"fixloop/internal/comprehend/target"
)

//go:embed schema.json
var schema string

// example is of a trade so far from programming that a copy of it can match no fact.
//
//go:embed example.json
var example string

// Style holds the choices in how a description is asked for.
type Style struct {
	// Gamified tells the agent the marks that groundedness gives.
	Gamified bool
	// NoSchema leaves out the schema and the example.
	NoSchema bool
}

const instructions = `Answer with one JSON object that has exactly these keys. Leave a list empty if the code gives it nothing.
- primaryPurpose: one sentence on what the code does, whatever its name and comments suggest.
- inputs, outputs, sideEffects, keyBehaviors, invariants: lists of short statements.
- defaults: an object with the value that each parameter, option or field takes when it is given none.
- normalization: a {"from", "to"} for each conversion between units.
- limits: a {"name", "min", "max", "unit"} for each number that a value is clamped to or compared with. Leave out a bound that the code does not have, and give several thresholds an entry each.
- constants: a "NAME = value" for each named constant that the code uses.
- errorConditions: a statement for each error that the code itself throws or returns, with the variable and the number in its condition.
- unknowns: what cannot be told from the code shown, and why.

Use the code's own identifiers as names, and work constants out to plain values. State only what the code shows, with no "maybe" or "probably".`

const marks = `Your answer will be marked against the code: +1 for each true fact, 0 for one that you leave out or list as unknown, and -1 for each false one.`

// Question asks for a description.
func Question(t *target.Target, style Style) agent.Question {
	parts := []string{fmt.Sprintf("Describe the %s %s.", t.Kind, t.FullName()), t.Listing(), instructions}
	var question agent.Question
	if style.Gamified {
		parts = append(parts, marks)
	}
	if !style.NoSchema {
		parts = append(parts, "The schema of the answer:", agent.Fence("json", schema),
			"An answer about other code:", agent.Fence("json", example))
		question.Schema = []byte(schema)
	}
	question.Prompt = strings.Join(parts, "\n\n")
	return question
}
