package stability

import (
	"context"
	"strings"
	"testing"

	"fixloop/internal/comprehend/meaning"
)

func judge(t *testing.T, measure Measure, answers ...string) Result {
	t.Helper()
	var descriptions []meaning.Description
	for _, answer := range answers {
		descriptions = append(descriptions, meaning.Read(answer))
	}
	r, err := Judge(t.Context(), descriptions, measure)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func saying(purpose, behaviour string) string {
	return `{"primaryPurpose": "` + purpose + `", "keyBehaviors": ["` + behaviour + `"], "inputs": ["` + purpose + `"], "outputs": ["` + behaviour + `"]}`
}

func TestConsistency(t *testing.T) {
	retries := saying("Retries a failed request", "waits longer each time, at most 5 times")
	for name, c := range map[string]struct {
		answers []string
		score   int
		clarity string
	}{
		"reworded":          {[]string{retries, saying("Retrying requests that fail", "the wait is longer every time")}, 100, "CLEAR"},
		"another number":    {[]string{retries, strings.ReplaceAll(retries, "5", "9")}, 94, "CLEAR"},
		"another matter":    {[]string{retries, saying("Sorts users", "orders by name")}, 15, "MISLEADING"},
		"another script":    {[]string{saying("重试请求", "等待"), saying("排序用户", "名字")}, 15, "MISLEADING"},
		"empty objects":     {[]string{"{}", "{}", "{}"}, 0, "MISLEADING"},
		"one that is sound": {[]string{retries, "no", ""}, 0, "MISLEADING"},
		"two of three":      {[]string{retries, retries, "no"}, 33, "MISLEADING"},
	} {
		if r := judge(t, TFIDF(), c.answers...); r.ConsistencyScore != c.score || r.CodeClarity != c.clarity {
			t.Errorf("%s: got %d, %s", name, r.ConsistencyScore, r.CodeClarity)
		}
	}
}

func TestMainIdeaAndVariations(t *testing.T) {
	r := judge(t, TFIDF(), saying("Sorts users", "by name"), saying("Retries a request", "by name"), saying("Retries a request", "by name"))
	if v := r.Variations[0]; r.MainIdea != "Retries a request" || v.Aspect != "primaryPurpose" || len(v.Values) != 2 || v.Frequency[1] != 2 {
		t.Errorf("got %q and %v", r.MainIdea, r.Variations)
	}
}

// byLength calls texts of one length synonyms.
type byLength struct{}

func (byLength) Embed(_ context.Context, texts []string) (vectors [][]float64, _ error) {
	for _, text := range texts {
		vectors = append(vectors, append(make([]float64, len(text)), 1))
	}
	return vectors, nil
}

func TestEmbedding(t *testing.T) {
	alike := judge(t, Embedding(byLength{}), saying("big", "fast"), saying("fat", "zoom"))
	unlike := judge(t, Embedding(byLength{}), saying("big", "fast"), `{"primaryPurpose": "tiny", "sideEffects": ["a"], "invariants": ["b"]}`)
	if alike.ConsistencyScore != 100 || unlike.ConsistencyScore != 0 {
		t.Errorf("got %d and %d", alike.ConsistencyScore, unlike.ConsistencyScore)
	}
}

func TestAmbiguity(t *testing.T) {
	answer := `{"primaryPurpose": "Caps at 5, 6 or 7", "keyBehaviors": ["probably works"], "constants": ["A = 5"]}`
	for ambiguity, want := range map[Ambiguity][2]int{{}: {25, 100}, {Weight: 0.4}: {25, 70}, {Hybrid: true, Weight: 0.2}: {35, 87}} {
		r := judge(t, TFIDF(), answer, answer)
		r.Weigh(`{"specific": [1, 1, 99]}`, ambiguity)
		if got := [2]int{*r.Coverage.SpecificityModel, r.ConsistencyScore}; got != want || r.Coverage.Specificity != 45 || r.Coverage.SchemaCoverage != 20 {
			t.Errorf("%+v: got %v and %+v", ambiguity, got, r.Coverage)
		}
	}
}

func TestUnreadableDetectorChangesNoScore(t *testing.T) {
	for _, answer := range []string{"", "{}", `{"specific": "all"}`} {
		r := Result{ConsistencyScore: 80}
		if r.Weigh(answer, Ambiguity{Weight: 0.5}); r.ConsistencyScore != 80 || r.Coverage.SpecificityModel != nil || r.Reasoning == "" {
			t.Errorf("%q: got %+v", answer, r)
		}
	}
}
