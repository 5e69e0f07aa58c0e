package agent

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestDecodeJSON(t *testing.T) {
	for answer, want := range map[string]string{
		`{"a":"x"}`: "x",
		"\ufeff```json\r\n{\"a\":\"x\"}\r\n```\r\n":          "x",
		`Of {this} and {}: {"a":"} ` + "```" + `"} Done {`:   "} ```",
		"Like {\"a\":\n```\n{\"a\":\"x\"}\n```":              "x",
		`<think>{"a":"a longer draft"}</think> {"a":"x"}`:    "x",
		`{"b":{"a":"inside an object that was cut off"}, "c`: "",
		`{"b":{"a":"inside a broken object"} "c":1}`:         "",
		"": "",
	} {
		var got struct{ A string }
		if err := DecodeJSON(answer, &got); got.A != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", answer, got.A, err)
		}
	}
}

func TestCode(t *testing.T) {
	for _, answer := range []string{"a()\nb()", "Run:\n```sh\ngo\n```\nThis:\n```go\na()\nb()\n```\nBye", "```\na()\nb()\n"} {
		if got := Code(answer); got != "a()\nb()" {
			t.Errorf("%q: got %q", answer, got)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add("```json\n{\"a\":[1,{}]}\n```\n{{")
	f.Fuzz(func(t *testing.T, answer string) {
		var object json.RawMessage
		if DecodeJSON(answer, &object) == nil && (object[0] != '{' || !strings.Contains(answer, string(object))) {
			t.Errorf("invented %s", object)
		}
		if got := Code(Fence("go", answer)); got != strings.TrimSpace(answer) {
			t.Errorf("the fence did not hold: %q", got)
		}
	})
}
