package redact

import (
	"slices"
	"testing"
)

func TestOnlyAParameterThatIsNoOrdinaryDataIsASecret(t *testing.T) {
	got := New(nil, nil).Values().Parameters(
		`(password='hunter2x', key='sha256', secret='invalid', token=b'7Qm2Zx9L', user='8Qm2Zx9L', pin='1a',` +
			` key='2024-01-01T10:00:00Z', password='hunter2x', token='7Qm2$Zx9L+k')`)
	if want := []string{"password=hunter2x", "token=7Qm2Zx9L", "token=7Qm2$Zx9L+k"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
