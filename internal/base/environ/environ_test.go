package environ

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestChangesTurnOneIntoTheOther(t *testing.T) {
	before, after := []string{"A=1", "B=2", "C=3", "D="}, []string{"A=0", "A=1", "B=", "D=", "E=x=y"}
	changes := Changes(before, after)
	if want := []string{"B=", "C", "E=x=y"}; !slices.Equal(changes, want) {
		t.Errorf("got %q, want %q", changes, want)
	}
	if left := Changes(slices.Concat(before, changes), after); left != nil {
		t.Errorf("%q is left", left)
	}
}

func TestUnwrapLeavesWhatTheScriptDid(t *testing.T) {
	list := func(items ...string) string { return strings.Join(items, string(os.PathListSeparator)) }
	folder := t.TempDir()
	loader := Loader{Variable: "OPTIONS", Text: "--require " + filepath.Join(folder, "probe"), Separator: " "}
	bare := []string{"PATH=bin", "MODE=old"}
	wrapped := append(slices.Clone(bare), "RUN="+folder, "MODE=cover", loader.AddedTo(bare))
	w := NewWrapping(folder, bare, wrapped, []Loader{loader})
	for byScript, want := range map[string][]string{
		"MODE=cover":                            nil,
		"MODE=new":                              {"MODE=new"},
		"OPTIONS=--trace " + loader.Text:        {"OPTIONS=--trace"},
		"NODE=" + filepath.Join(folder, "node"): nil,
		"PATH=" + list("tools", filepath.Join(folder, "0"), "bin"): {"PATH=" + list("tools", "bin")},
	} {
		if got := Changes(bare, w.Unwrap(append(slices.Clone(wrapped), byScript))); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", byScript, got, want)
		}
	}
}
