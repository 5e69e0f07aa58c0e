package node

import (
	"strings"
	"testing"

	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// fuzzBrowserParsers is the browser runners' part of FuzzParsers.
func fuzzBrowserParsers(text string) {
	r := &run{launch: runner.Launch{Site: runner.Site{Root: "/shop"}}}
	errors := []playwrightError{{Message: text, Stack: text}, {Message: "expect(a).toBe(b)\n\n" + text}}
	playwrightFailure(r, errors, []playwrightStep{{Title: text, Error: text}}, "")
	codeceptLoadFailure(r, codeceptRecord{File: "/shop/a.js", Syntax: text}, text)
	playwrightArgs(append([]string{"test"}, strings.Fields(text)...))
}

func TestCallLogIsTheSameHoweverOftenItPolled(t *testing.T) {
	const head = "locator.click: Timeout 500ms exceeded.\nCall log:\n  - waiting for locator('#pay')\n    - locator resolved to <button disabled>\n  - attempting click action\n"
	const attempt = " waiting for element to be visible, enabled and stable\n      - element is not enabled\n    - retrying click action\n      - waiting 100ms\n"
	want := "locator.click: Timeout 500ms exceeded.\n  - waiting for locator('#pay')\n  - locator resolved to <button disabled>\n  - element is not enabled"
	for _, log := range []string{"    -" + attempt, "    2 ×" + attempt + "    7 ×" + attempt} {
		if got := stableCallLog(head + log); got != want {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestPlaywrightComparison(t *testing.T) {
	for message, want := range map[string]*event.Comparison{
		"Expected substring: \"a\"\nReceived string:    \"b\nc\"\nTimeout: 5000ms\n\nCall log:\n  - x": {Expected: `"a"`, Actual: "\"b\nc\""},
		"Expected: visible\nReceived: hidden\nTimeout:  5000ms\n":                                      {Expected: "visible", Actual: "hidden"},
		"- Expected  - 1\n+ Received  + 1\n\n@@ -7,2 +7,2 @@\n  a\n- b\n+ c":                           {Diff: "@@ -7,2 +7,2 @@\n a\n-b\n+c"},
		"Expected: not \"a\"\nReceived: \"a\"":                                                         nil,
		"Expected: visible\nTimeout: 5000ms\nError: element(s) not found":                              nil,
	} {
		_, got := playwrightComparison("expect(a).toBe(b)\n\n" + message)
		if (got == nil) != (want == nil) || got != nil && *got != *want {
			t.Errorf("%q gives %+v", message, got)
		}
	}
}

func TestRerunOfRunMultipleHoldsNoConfig(t *testing.T) {
	child := event.Invocation{Args: strings.Fields(`npx codeceptjs run --child 1.smoke:firefox --override {"key":"x"} --config e2e`)}
	if got := strings.Join(multipleCommand(child, "smoke:firefox"), " "); got != "npx codeceptjs run-multiple smoke:firefox --config e2e" {
		t.Error(got)
	}
}
