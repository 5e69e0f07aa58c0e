package seen

import (
	"os"
	"reflect"
	"testing"

	"fixloop/internal/base/redact"
)

// run records a test whose name, locator and page show a word, while the passwords early and late become known.
// It returns what the folder then holds.
func run(t *testing.T, root, word, early, late string) map[string]string {
	t.Helper()
	secrets := redact.New(nil, nil)
	folder := At(root, secrets)
	var draft Draft
	draft.Add(Step{Locator: "getByText('" + word + "')"}, `<a href="/" data-fixloop-target>`+word+`</a> <button>Go</button>`)
	draft.Add(Step{Locator: "go", Index: 1}, `<a href="/`+word+`">Home</a><button data-fixloop-target>Go</button>`)
	secrets.Learn("password", early)
	recorder := folder.Recorder(t.TempDir())
	if err := recorder.Add(Test{"a.js", "opens " + word}, draft); err != nil {
		t.Fatal(err)
	}
	secrets.Learn("password", late)
	if err := recorder.Finish(); err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	entries, _ := os.ReadDir(folder.path(""))
	for _, entry := range entries {
		content, _ := os.ReadFile(folder.path(entry.Name()))
		files[entry.Name()] = string(content)
	}
	return files
}

func TestWhatIsStoredIsTheSameWhateverTheSecretAndWheneverItIsLearnt(t *testing.T) {
	first, usedBefore := run(t, t.TempDir(), "admin", "admin", ""), t.TempDir()
	run(t, usedBefore, "tulip", "", "")
	for _, later := range []map[string]string{run(t, t.TempDir(), "sesame", "", "sesame"), run(t, usedBefore, "tulip", "", "tulip")} {
		if len(later) != 1 || !reflect.DeepEqual(first, later) {
			t.Errorf("%q\n%q", first, later)
		}
	}
}

func TestALaterPassword(t *testing.T) {
	secrets, test := redact.New(nil, nil), Test{"a.js", "buys"}
	folder := At(t.TempDir(), secrets)
	keep(t, folder, test, stepOn(t, "retired", 0, "Pay"), stepOn(t, "getByText('sesame')", 0, "sesame"))
	var draft Draft
	draft.Add(Step{Locator: "getByText('sesame')"}, `<a data-fixloop-target>sesame</a>`)
	draft.Add(Step{Locator: "split"}, `<a data-fixloop-target><mark>ses</mark>ame</a>`)
	recorder := folder.Recorder(t.TempDir())
	if err := recorder.Add(test, draft); err != nil {
		t.Fatal(err)
	}
	// The run may be killed before it learns the password.
	if steps := read(folder.fileOf(test)).Steps; len(steps) != 2 {
		t.Errorf("%d steps are stored before the end", len(steps))
	}
	secrets.Learn("password", "sesame")
	if err := recorder.Finish(); err != nil {
		t.Fatal(err)
	}
	for code, want := range map[string]int{"retired": 1, "getByText('[redacted password]')": 1, "getByText('sesame')": 0, "split": 0} {
		if got := len(read(folder.fileOf(test)).uses(hash(code))); got != want {
			t.Errorf("%s is stored %d times", code, got)
		}
	}
}

func TestADraftIsReadOnlyForANewSecret(t *testing.T) {
	for password, want := range map[string]bool{"known": true, "new one": false} {
		secrets, test := redact.New(nil, nil), Test{"a.js", "buys"}
		secrets.Learn("password", "known")
		folder := At(t.TempDir(), secrets)
		var draft Draft
		draft.Add(Step{Locator: "pay"}, `<a data-fixloop-target>Pay</a>`)
		recorder := folder.Recorder(t.TempDir())
		_ = recorder.Add(test, draft)
		_ = os.Remove(recorder.tests[test].drafts[0])
		secrets.Learn("password", password)
		_ = recorder.Finish()
		if _, found := folder.Suite(test.Suite).Find(test, "pay", 0); found != want {
			t.Errorf("%s: stored is %v", password, found)
		}
	}
}
