package seen

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"fixloop/internal/base/redact"
)

// recorded keeps a test whose name, locator and page show a word. It returns what the folder holds at the run's end.
func recorded(t *testing.T, word string, before, after func(*redact.Redactor, Saved)) map[string]string {
	t.Helper()
	redactor := redact.New(nil, nil)
	folder := At(t.TempDir(), redactor.Text)
	draft := Draft{Test: Test{"a.js", "opens " + word}}
	draft.Add(Step{Locator: "getByText('" + word + "')"}, `<a href="/" data-fixloop-target>`+word+`</a><button>Go</button>`)
	draft.Add(Step{Locator: "go", Index: 1}, `<a href="/">`+word+`</a><button data-fixloop-target>Go</button>`)
	before(redactor, Saved{})
	saved, err := folder.Record(draft, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	after(redactor, saved)
	_ = folder.Revise(saved)
	files := map[string]string{}
	entries, _ := os.ReadDir(folder.path(""))
	for _, entry := range entries {
		content, _ := os.ReadFile(folder.path(entry.Name()))
		files[entry.Name()] = string(content)
	}
	return files
}

func nothing(*redact.Redactor, Saved) {}

func types(password string) func(*redact.Redactor, Saved) {
	return func(r *redact.Redactor, _ Saved) { r.Learn("password", password) }
}

func TestAPasswordThatIsTypedLaterIsHiddenAsIfItCameFirst(t *testing.T) {
	first := recorded(t, "admin", types("admin"), nothing)
	later := recorded(t, "sesame", nothing, types("sesame"))
	if len(later) != 1 || !reflect.DeepEqual(first, later) {
		t.Errorf("%q\n%q", first, later)
	}
}

func TestAnotherPasswordLeavesTheRecordAsItIs(t *testing.T) {
	plain := recorded(t, "admin", nothing, nothing)
	if got := recorded(t, "admin", nothing, types("sesame")); len(got) != 1 || !reflect.DeepEqual(got, plain) {
		t.Errorf("%q\n%q", got, plain)
	}
}

func TestARecordWhoseDraftIsLostIsRemoved(t *testing.T) {
	lose := func(_ *redact.Redactor, saved Saved) { _ = os.Remove(saved.draft) }
	if got := recorded(t, "admin", nothing, lose); len(got) > 0 {
		t.Errorf("%q", got)
	}
}

func TestADraftGivesTheRecordOfItsWholePage(t *testing.T) {
	const page = `<ul><li>Tea</li><li>Tea</li></ul><p>1 < 2</p><button data-fixloop-target>Go</button>`
	folder := At(t.TempDir(), strings.Clone)
	draft := Draft{Test: Test{"a.js", "buys"}}
	draft.Add(Step{Locator: "go"}, page)
	if _, err := folder.Record(draft, t.TempDir()); err != nil {
		t.Fatal(err)
	}
	want, err := folder.Describe(page)
	if got, _ := folder.Suite("a.js").Find(draft.Test, "go", 0); err != nil || !reflect.DeepEqual(got.Record.Element, want.Element) {
		t.Errorf("got %+v, want %+v: %v", got.Record, want, err)
	}
}
