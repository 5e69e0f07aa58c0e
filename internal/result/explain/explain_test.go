package explain

import (
	"reflect"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"fixloop/internal/base/redact"
	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/result/collect"
)

func explained(problem event.Problem) report.Failure {
	project := fstest.MapFS{
		"cart.js": {Data: []byte("\uFEFFone\r\ntwo\r\nthree\r\n")}, "testdata/Prices.csv": {}, "src/shop/__init__.py": {},
	}
	failure := collect.Failure{Event: event.Event{Test: event.Test{Name: "t"}, Problems: []event.Problem{problem}}}
	return New("/shop", project, redact.New(nil, project), 1).Failure(&failure)
}

func TestPlaceIsTheInnermostFrameOfTheProject(t *testing.T) {
	got := explained(event.Problem{Kind: event.Exception, Message: "no /shop/a.js in /shop or /shopping/b.js", Trace: []event.Frame{
		{File: "node:internal/x", Line: 9}, {File: "/shop/node_modules/x/y.js", Line: 9}, {File: "/shopping/z.js", Line: 9},
		{File: "/shop/cart.js", Line: 1}, {File: "/shop/cart.js", Line: 1}, {File: "/shop/cart.js", Line: 3},
	}})
	if got.Where() != "cart.js:1" || len(got.Trace) != 2 || !reflect.DeepEqual(got.Source, &report.Source{Start: 1, Lines: []string{"one", "two"}}) {
		t.Errorf("got %+v", got)
	}
	if got.Message != "no a.js in . or /shopping/b.js" {
		t.Errorf("got the message %q", got.Message)
	}
}

func TestComparedValuesAreNotAltered(t *testing.T) {
	got := explained(event.Problem{Kind: event.Assertion, Message: "got /shop/a", Comparison: &event.Comparison{Expected: "a", Actual: "/shop/a"}})
	if got.Message != "got /shop/a" || got.Actual != "/shop/a" {
		t.Errorf("got %+v", got)
	}
}

func TestValueHints(t *testing.T) {
	for _, tc := range [][3]string{
		{`"a\nb"`, `"a\r\nb"`, "line endings: actual has CRLF"},
		{`"a"`, `"a \n"`, "trailing white space"},
		{"a b", "a\u00a0b", "only in white space"},
		{"'Tea'", "'tea'", "letter case"},
		{"0.3", "0.30000000000000004", "rounding"},
		{"[1 2 3]", "[3 1 2]", "same items"},
		{`[]string{"a, b", "c"}`, `[]string{"c", "a, b"}`, "same items"},
		{"a\nb", "b\na", "same lines"},
		{`"5"`, "5", "only expected is a string"},
		{"5", "5", "print alike"},
		{"1", "2", ""},
		{"1000000001", "1000000002", ""},
		{"1234567.01", "1234567.02", ""},
		{"[1 1 2]", "[1 2 2]", ""},
	} {
		got := strings.Join(explained(event.Problem{Comparison: &event.Comparison{Expected: tc[0], Actual: tc[1]}}).Hints, "")
		if !strings.Contains(got, tc[2]) || tc[2] == "" && got != "" {
			t.Errorf("%s against %s: got the hint %q, want %q", tc[0], tc[1], got, tc[2])
		}
	}
}

func TestEnvironmentHints(t *testing.T) {
	for message, want := range map[string]string{
		"listen tcp 127.0.0.1:8080: bind: address already in use":  "port 8080 is held",
		"connect ECONNREFUSED ::1:6379":                            "port 6379, which is Redis's",
		"open prices.csv: no such file or directory":               "the project has testdata/Prices.csv",
		"ENOENT: no such file or directory, open '/shop/tax.json'": "no file named tax.json",
		"No module named 'requests'":                               "requests is not on the import path",
		"No module named 'shop'":                                   "shop is the project's own package",
		"Cannot find module './crat' from 'a.js'":                  "a file of this project",
	} {
		if got := explained(event.Problem{Message: message}).Hints; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%s: got %q, want %q", message, got, want)
		}
	}
}

func TestIDsAreUniqueAmongManyFailures(t *testing.T) {
	var failures []report.Failure
	for i := range 20_000 {
		failure := &report.Failure{Test: strconv.Itoa(i % 19_990)}
		failure.ID = idOf(failure)[:shortID]
		failures = append(failures, *failure)
	}
	arranged, _ := Arrange(report.ListOf(failures))
	seen := map[string]bool{}
	for _, failure := range arranged.All() {
		seen[failure.ID] = true
	}
	if len(seen) != len(failures) {
		t.Errorf("%d failures have %d ids", len(failures), len(seen))
	}
}
