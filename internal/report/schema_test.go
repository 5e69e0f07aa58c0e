package report_test

import (
	"encoding/json"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
)

func TestCommittedSchemaIsTheGeneratedOne(t *testing.T) {
	schema, err := report.Schema()
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	casetest.Golden(t, "../../docs/report.schema.json", string(encoded)+"\n")
}

func TestEncodeAgreesWithTheLibrary(t *testing.T) {
	r := &report.Report{Version: 1, Notes: []string{`{"id":"","kind":""}`}, Output: "end"}
	for range 3 {
		var got strings.Builder
		want, err := json.Marshal(r)
		if err != nil || report.Encode(&got, r) != nil || got.String() != string(want)+"\n" {
			t.Errorf("got %s, want %s (%v)", got.String(), want, err)
		}
		r.Failures = append(r.Failures, report.Failure{ID: "a", Kind: report.Crash})
	}
}
