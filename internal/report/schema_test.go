package report_test

import (
	"encoding/json"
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
