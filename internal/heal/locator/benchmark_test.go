package locator

import (
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"github.com/rogpeppe/go-internal/txtar"
)

// change is one line of a benchmark.
type change struct {
	page             *Page
	kind, step, want string
}

func readChanges(t testing.TB, path string) []change {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var changes []change
	var page *Page
	for _, file := range archive.Files {
		if strings.HasSuffix(file.Name, ".html") {
			page = mustRead(t, string(file.Data))
			continue
		}
		for line := range strings.Lines(string(file.Data)) {
			fields := strings.Split(strings.TrimSpace(line), " | ")
			changes = append(changes, change{page, fields[0], fields[1], fields[2]})
		}
	}
	return changes
}

func mustRead(t testing.TB, html string) *Page {
	t.Helper()
	page, err := ReadPage(strings.NewReader(html))
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func mustParse(t testing.TB, step string) Lookup {
	t.Helper()
	lookup, err := Parse(step)
	if err != nil {
		t.Fatalf("%s: %v", step, err)
	}
	return lookup
}

func (c change) meant(t testing.TB) *element {
	t.Helper()
	selector := cascadia.MustCompile(c.want)
	found := keep(c.page.elements, func(e *element) bool { return selector.Match(e.node) })
	if len(found) != 1 {
		t.Fatalf("%s: the label %s finds %d elements", c.step, c.want, len(found))
	}
	return found[0]
}

// TestPageChanges holds the bar on each set. With -v it lists every outcome.
func TestPageChanges(t *testing.T) {
	for _, set := range []string{"tuning", "second", "third", "fourth", "fifth"} {
		t.Run(set, func(t *testing.T) {
			var healable, healed, refusable, wrong int
			for _, c := range readChanges(t, "testdata/"+set+".txtar") {
				mend, err := c.page.Mend(mustParse(t, c.step))
				if c.want == "refuse" {
					refusable++
				} else {
					healable++
				}
				switch {
				case err != nil && c.want == "refuse":
					t.Logf("refused %s: %v", c.step, err)
				case err != nil:
					t.Logf("MISSED  %s: %v", c.step, err)
				case c.want != "refuse" && c.page.leadsTo(strings.Replace(c.step, mend.OldCode, mend.NewCode, 1), c.meant(t)):
					healed++
					t.Logf("healed  %s: %s", c.step, mend.NewCode)
				default:
					wrong++
					t.Errorf("WRONG   %s (%s): %s, since %s", c.step, c.kind, mend.NewCode, mend.Why)
				}
			}
			t.Logf("%d of %d healed, %d to refuse, %d wrong", healed, healable, refusable, wrong)
			if healed*100 < healable*85 {
				t.Errorf("%d of %d were healed, which is under 85%%", healed, healable)
			}
		})
	}
}
