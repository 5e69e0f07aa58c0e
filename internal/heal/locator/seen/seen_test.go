package seen

import (
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"fixloop/internal/base/redact"
	"fixloop/internal/heal/locator"
)

func stepOn(t *testing.T, code string, index int, caption string) Step {
	t.Helper()
	page, err := locator.ReadPage(strings.NewReader("<a href=/help>Help</a><button data-fixloop-target>" + caption + "</button>"))
	if err != nil {
		t.Fatal(err)
	}
	record, err := page.Record()
	if err != nil {
		t.Fatal(err)
	}
	return Step{Locator: code, Index: index, Waited: time.Second, Record: record}
}

func keep(t *testing.T, folder Folder, test Test, steps ...Step) {
	t.Helper()
	content, err := folder.encode(steps, read(folder.fileOf(test)))
	if err := errors.Join(err, os.MkdirAll(folder.path(""), 0o755), os.WriteFile(folder.fileOf(test), content, 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestFind(t *testing.T) {
	folder := At(t.TempDir(), redact.New(nil, nil))
	buys, leaves, renamed := Test{"a.js", "buys"}, Test{"a.js", "leaves"}, Test{"a.js", "renamed"}
	first, second, pay := stepOn(t, "next", 0, "Address"), stepOn(t, "next", 5, "Payment"), stepOn(t, "pay", 6, "Pay")
	edited, other := stepOn(t, "edited", 6, "Pay"), stepOn(t, "next", 0, "Away")
	for _, run := range []struct {
		test  Test
		steps []Step
	}{{buys, []Step{other, pay}}, {leaves, []Step{other}}, {buys, []Step{first, second, edited}}} {
		keep(t, folder, run.test, run.steps...)
	}
	for name, c := range map[string]struct {
		test    Test
		locator string
		index   int
		want    Step
	}{
		"first use":                      {buys, "next", 1, first},
		"nearest use":                    {buys, "next", 4, second},
		"a test that did not run again":  {leaves, "next", 0, other},
		"a locator that was edited away": {buys, "pay", 0, pay},
		"another test of the file":       {renamed, "pay", 0, pay},
		"other tests that disagree":      {renamed, "next", 0, Step{}},
		"another file":                   {Test{"b.js", "buys"}, "pay", 0, Step{}},
	} {
		got, found := folder.Suite(c.test.Suite).Find(c.test, c.locator, c.index)
		if found != (c.want.Locator != "") || got.Index != c.want.Index || got.Waited != c.want.Waited ||
			!reflect.DeepEqual(got.Record.Element, c.want.Record.Element) || len(got.Record.Controls) != len(c.want.Record.Controls) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestADamagedFileIsReplacedAndALongTestCut(t *testing.T) {
	folder, test := At(t.TempDir(), redact.New(nil, nil)), Test{"a.js", "buys"}
	steps := make([]Step, mostSteps+1)
	for i := range steps {
		steps[i] = stepOn(t, "pay", i, "Pay")
	}
	keep(t, folder, test, steps[:1]...)
	if err := os.WriteFile(folder.fileOf(test), []byte("damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, found := folder.Suite(test.Suite).Find(test, "pay", 0); found {
		t.Error("a damaged file has a step")
	}
	keep(t, folder, test, steps...)
	if kept := read(folder.fileOf(test)); len(kept.Steps) != mostSteps || len(kept.Pages) != 1 {
		t.Errorf("%d steps and %d pages are kept", len(kept.Steps), len(kept.Pages))
	}
}
