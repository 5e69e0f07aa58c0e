package seen

import (
	"os"
	"path/filepath"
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

func TestFind(t *testing.T) {
	folder := At(t.TempDir(), strings.Clone)
	buys, leaves, renamed := Test{"a.js", "buys"}, Test{"a.js", "leaves"}, Test{"a.js", "renamed"}
	first, second, pay := stepOn(t, "next", 0, "Address"), stepOn(t, "next", 5, "Payment"), stepOn(t, "pay", 6, "Pay")
	edited, other := stepOn(t, "edited", 6, "Pay"), stepOn(t, "next", 0, "Away")
	for _, run := range []struct {
		test  Test
		steps []Step
	}{{buys, []Step{other, pay}}, {leaves, []Step{other}}, {buys, []Step{first, second, edited}}} {
		if err := folder.Keep(run.test, run.steps); err != nil {
			t.Fatal(err)
		}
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
	folder, test := At(t.TempDir(), strings.Clone), Test{"a.js", "buys"}
	steps := make([]Step, mostSteps+1)
	for i := range steps {
		steps[i] = stepOn(t, "pay", i, "Pay")
	}
	if err := folder.Keep(test, steps[:1]); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(folder.fileOf(test), []byte("damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, found := folder.Suite(test.Suite).Find(test, "pay", 0); found {
		t.Error("a damaged file has a step")
	}
	if err := folder.Keep(test, steps); err != nil {
		t.Fatal(err)
	}
	if kept := read(folder.fileOf(test)); len(kept.Steps) != mostSteps || len(kept.Pages) != 1 {
		t.Errorf("%d steps and %d pages are kept", len(kept.Steps), len(kept.Pages))
	}
}

func TestWhatIsStoredIsTheSameWhateverTheSecret(t *testing.T) {
	storedWith := func(secret string) (name, content string) {
		folder := At(t.TempDir(), redact.New([]string{"API_TOKEN=" + secret}, nil).Text)
		test, code := Test{"a.js", "revokes " + secret}, "getByText('"+secret+"')"
		record, err := folder.Describe(`<a href="/keys/` + secret + `" data-fixloop-target>` + secret + `</a>`)
		if err == nil {
			err = folder.Keep(test, []Step{{Locator: code, Record: record}})
		}
		if err != nil {
			t.Fatal(err)
		}
		if _, found := folder.Suite(test.Suite).Find(test, code, 0); !found {
			t.Error("the step is not found again")
		}
		if _, err := folder.Describe(`<a data-fixloop-target><mark>` + secret[:4] + `</mark>` + secret[4:] + `</a>`); err == nil {
			t.Error("a page whose markup splits the secret is recorded")
		}
		bytes, err := os.ReadFile(folder.fileOf(test))
		if err != nil {
			t.Fatal(err)
		}
		return filepath.Base(folder.fileOf(test)), string(bytes)
	}
	name, content := storedWith("tulip-wharf")
	if otherName, otherContent := storedWith("maple-harbour"); name != otherName || content != otherContent {
		t.Errorf("%s and %s differ by the secret", name, otherName)
	}
}
