package node

import (
	"strings"
	"testing"

	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// FuzzParsers gives one text to all that reads what runners print and what people type.
func FuzzParsers(f *testing.F) {
	for _, seed := range []string{
		"Error: x\n    at async f (file:///a%20b/c.js:1:2)\n    at /d (e)/f.js:3:4 {\n",
		"expect(received).toEqual(expected)\n\n- Expected  - 1\n+ Received  + 1\n\n@@ -1,2 +1,2 @@\n  a\n- b\n+ c\n\nmore",
		"expect(received).toBe(expected)\n\nExpected: 1\nReceived: 2",
		"file:///a.mjs:2\nconst a = ;\n          ^\n\nSyntaxError: Unexpected token\n\nNode.js v20",
		"Cannot find module '/a/b.js' imported from /a/c.js",
		"  console.log\n    text\n\n      at f (a.js:1:1)\n",
		"A=1 cross-env B=2 npm exec jest -- --bail 2 -t x && node --test a || true",
	} {
		f.Add(seed)
	}
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		fuzzBrowserParsers(text)
		_, frames := splitStack(text)
		for _, frame := range frames {
			if frame.File == "" {
				t.Errorf("a frame of %q has no file", text)
			}
		}
		launch := runner.Launch{Site: runner.Site{Root: root}, Command: runner.Command{Dir: root}, Emit: func(event.Event) {}}
		l := &unitListener{run: newRun(jest(), launch)}
		fatal, _, _ := fatalError(text)
		errors := []thrown{fatal, {Message: text, Stack: text, During: duringLoad}, {Message: text, Code: "JEST_MATCHER"}, {Diff: text}}
		for _, p := range l.interpret(record{Event: event.Event{Output: text}, Errors: errors}).Problems {
			if p.Kind == "" {
				t.Errorf("a problem of %q has no kind", text)
			}
		}
		if !strings.ContainsAny(text, "*?[{") { // which would search this machine, or multiply
			scripts{}.text(text, launch.Command)
		}
		if call, _ := parse(runner.Command{Args: strings.Fields(text), Dir: root}); call.Rerun != nil {
			call.Rerun(root, []event.Test{{File: "a.js", Name: text}})
		}
	})
}
