package stability

import (
	"fmt"
	"math"
	"strings"

	"fixloop/internal/comprehend/agent"
	"fixloop/internal/comprehend/meaning"
	"fixloop/internal/comprehend/words"
)

// Coverage holds side figures on the form of the descriptions, as means from 0 to 100.
type Coverage struct {
	// SchemaCoverage is the share of the five fields of facts that are filled.
	SchemaCoverage int `json:"schemaCoverage"`
	// Specificity rises with the numbers and flags in the prose, and falls with its hedges.
	Specificity int `json:"specificity"`
	// SpecificityModel is the ambiguity detector's figure.
	SpecificityModel *int `json:"specificityModel,omitempty"`
}

var hedges = words.Set("maybe perhaps probably possibly likely might may seems appears presumably roughly somehow various etc")

func coverageOf(descriptions []meaning.Description) Coverage {
	var filled, specific float64
	for _, d := range descriptions {
		for _, size := range []int{len(d.Defaults), len(d.Normalization), len(d.Limits), len(d.Constants), len(d.ErrorConditions)} {
			filled += float64(min(size, 1)) / 5
		}
		prose := strings.Join(d.Statements(), "\n")
		hedged := 0.0
		for _, w := range words.Split(prose) {
			if hedges[w] {
				hedged += 0.05
			}
		}
		details := float64(len(words.Numbers(prose)) + len(flagsIn(prose)))
		specific += max(0, math.Atan(details/3)/(math.Pi/2)-min(0.3, hedged))
	}
	n := float64(len(descriptions))
	return Coverage{SchemaCoverage: percent(filled / n), Specificity: percent(specific / n)}
}

// Ambiguity is how a model's view of the descriptions' vagueness is used.
type Ambiguity struct {
	// Hybrid takes the mean of the model's figure and Specificity.
	Hybrid bool
	// Weight is the figure's share of the consistency score.
	Weight float64
}

// maxLabelled bounds the ambiguity detector's prompt.
const maxLabelled = 40

// labelled takes the descriptions' statements in turns, so that each has its share.
func (r *Result) labelled() []string {
	var statements []string
	for turn := range maxLabelled {
		for _, d := range r.Responses {
			if all := d.Statements(); turn < len(all) && len(statements) < maxLabelled {
				statements = append(statements, fmt.Sprintf("%d. %.300q", len(statements)+1, all[turn]))
			}
		}
	}
	return statements
}

// AmbiguityQuestion asks a model, which does not see the code, which statements are specific.
func (r *Result) AmbiguityQuestion() agent.Question {
	return agent.Question{Prompt: "Label each of these statements about a program. One is specific if a test could show it to be false, " +
		"and vague if it hedges or would fit most programs.\n\n" + agent.Fence("text", strings.Join(r.labelled(), "\n")) +
		"\n\nAnswer with one JSON object that lists the numbers of the specific statements: {\"specific\": [numbers]}"}
}

// Weigh takes in the answer to AmbiguityQuestion.
func (r *Result) Weigh(answer string, ambiguity Ambiguity) {
	var reply struct{ Specific []int }
	// The detector's failure says nothing of the descriptions, so it gives no figure, and not one of 0.
	if agent.DecodeJSON(answer, &reply) != nil || reply.Specific == nil {
		r.Reasoning += "; the ambiguity detector's answer could not be read"
		return
	}
	asked := len(r.labelled())
	specific := map[int]bool{}
	for _, number := range reply.Specific {
		if number >= 1 && number <= asked {
			specific[number] = true
		}
	}
	share := float64(len(specific)) / float64(max(1, asked))
	if ambiguity.Hybrid {
		share = (share + float64(r.Coverage.Specificity)/100) / 2
	}
	r.Coverage.SpecificityModel = new(percent(share))
	r.grade(percent((1-ambiguity.Weight)*float64(r.ConsistencyScore)/100 + ambiguity.Weight*share))
}
