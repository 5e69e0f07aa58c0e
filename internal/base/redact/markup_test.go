package redact

import (
	"strings"
	"testing"
)

func TestMarkupKeepsItsNames(t *testing.T) {
	r := New(nil, nil)
	for _, password := range []string{"test", "button", `"ab"`, "tok-7qm2zx9l"} {
		r.Learn("p", password)
	}
	const page = `<button data-test="go" title="a test" id="ab" tok-7qm2zx9l="">test</button> test`
	const want = `<button data-test="go" title="a #" id="#" #="">#</button> #`
	if got := strings.ReplaceAll(r.Markup(page), "[redacted p]", "#"); got != want {
		t.Errorf("got %s", got)
	}
}
