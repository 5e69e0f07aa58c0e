package meaning

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"fixloop/internal/comprehend/sample"
)

func TestDescriptionFitsTheSchema(t *testing.T) {
	var parsed jsonschema.Schema
	if err := json.Unmarshal([]byte(schema), &parsed); err != nil || len(parsed.Required) != 12 {
		t.Fatal(err, parsed.Required)
	}
	resolved, err := parsed.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	written, _ := json.Marshal(Read(example))
	for _, text := range []string{example, string(written)} {
		var value any
		if err := json.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		if err := resolved.Validate(value); err != nil {
			t.Error(err)
		}
	}
}

func TestStyles(t *testing.T) {
	subject := sample.Target(t, "a.go", "package a\nfunc subject() {}")
	plain, other := Question(subject, Style{}), Question(subject, Style{Gamified: true, NoSchema: true})
	if !strings.Contains(plain.Prompt, "kiln") || strings.Contains(plain.Prompt, marks) || plain.Schema == nil {
		t.Error(plain.Prompt)
	}
	if strings.Contains(other.Prompt, "kiln") || !strings.Contains(other.Prompt, marks) || other.Schema != nil {
		t.Error(other.Prompt)
	}
}
