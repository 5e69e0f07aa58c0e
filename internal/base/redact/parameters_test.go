package redact

import (
	"fmt"
	"slices"
	"testing"
)

func TestOnlyAParameterThatIsNoOrdinaryDataIsHiddenEverywhere(t *testing.T) {
	everywhere, inName := New(nil, nil).Values().Parameters(
		`(password='hunter2x', key='sha256', secret='invalid', token=b'7Qm2Zx9L', user='8Qm2Zx9L', pin='1a',` +
			` key='2024-01-01T10:00:00Z', password='hunter2x', token='7Qm2$Zx9L+k', token='lexeme')`)
	if want := []string{"password=hunter2x", "token=7Qm2Zx9L", "token=7Qm2$Zx9L+k"}; !slices.Equal(everywhere, want) {
		t.Errorf("got %q", everywhere)
	}
	if !slices.Equal(inName, []string{"secret=invalid"}) {
		t.Errorf("got %q", inName)
	}
}

func TestEveryParameterIsHiddenHoweverManyThereAre(t *testing.T) {
	v := New(nil, nil).Values()
	for i := range 2 * mostLearnt {
		if everywhere, inName := v.Parameters(fmt.Sprintf("token='7Qm2Zx9L%d'", i)); len(everywhere)+len(inName) != 1 {
			t.Fatalf("parameter %d gave %q and %q", i, everywhere, inName)
		}
	}
}

func TestAWordIsHiddenInItsTestsNameAlone(t *testing.T) {
	r := New(nil, nil)
	r.LearnInName(`[invalid-s\xe9same-3]`, "password=invalid")
	r.LearnInName(`[invalid-s\xe9same-3]`, "secret=sésame")
	got := r.Text(`test_login[invalid-s\xe9same-3]: invalid literal, as in test_size[invalid]`)
	if want := `test_login[[redacted password]-[redacted secret]-3]: invalid literal, as in test_size[invalid]`; got != want {
		t.Errorf("got %s", got)
	}
}
