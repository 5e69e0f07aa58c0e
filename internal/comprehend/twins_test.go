package comprehend

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"fixloop/internal/casetest"
)

// recorded holds a model's answers on one function.
type recorded struct {
	Name         json.RawMessage
	Decoy        map[string]json.RawMessage
	Descriptions []json.RawMessage
	Predictions  map[string]json.RawMessage
}

func replay(t *testing.T) script {
	text, err := os.ReadFile("testdata/twins_answers.json")
	var answers struct{ Functions map[string]recorded }
	if err != nil || json.Unmarshal(text, &answers) != nil {
		t.Fatal("cannot read the answers", err)
	}
	opinions, predictions := map[string]json.RawMessage{}, map[string]json.RawMessage{}
	for name, function := range answers.Functions {
		opinions[name] = function.Name
		for decoy, opinion := range function.Decoy {
			opinions[decoy] = opinion // every one of which is a rejection
		}
		for call, outcome := range function.Predictions {
			predictions[call] = outcome
		}
	}
	from := func(recording map[string]json.RawMessage) func(string) string {
		return func(key string) string {
			if recording[key] == nil {
				t.Errorf("no answer on %s was recorded", key)
			}
			return string(recording[key])
		}
	}
	return script{name: from(opinions), predict: from(predictions), describe: func(prompt string, nth int) string {
		return string(answers.Functions[askedName.FindStringSubmatch(prompt)[1]].Descriptions[nth])
	}}
}

func TestClearFunctionsOutscoreTheirTwins(t *testing.T) {
	casetest.Need(t, "go")
	p := casetest.Unpack(t, "testdata/twins.txtar")
	r := replay(t).measure(t, p.Root, p.Environ, "LIMIT=0", "STABILITY_ITER=2", "TYPES=static-analysis,stability,groundedness,prediction")
	t.Log(r.Console(0, false))
	clearByLine := map[int]int{}
	for _, target := range r.Targets {
		if strings.HasPrefix(target.File, "clear/") {
			clearByLine[target.Line] = *target.Score
		}
	}
	for _, target := range r.Targets {
		if strings.HasPrefix(target.File, "misleading/") && *target.Score >= clearByLine[target.Line] {
			t.Errorf("%s scores %d, and its clear twin %d", target.Element, *target.Score, clearByLine[target.Line])
		}
	}
	if len(r.Targets) != 20 || len(clearByLine) != 10 || r.Summary.Errors > 0 {
		t.Errorf("%d targets, %d errors", len(r.Targets), r.Summary.Errors)
	}
}
