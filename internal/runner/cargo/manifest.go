package cargo

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// manifestFile is what fixloop needs of a Cargo.toml, and cargo's JSON does not tell.
type manifestFile struct {
	Workspace struct {
		Exclude        []string
		DefaultMembers []string `toml:"default-members"`
	}
	Lib                       targetTable
	Bin, Test, Example, Bench []targetTable
}

type targetTable struct {
	Name    string
	Harness *bool
}

func readManifest(dir string) (parsed manifestFile) {
	content := strings.TrimPrefix(read(filepath.Join(dir, manifest)), "\uFEFF")
	_ = toml.Unmarshal([]byte(content), &parsed) // cargo says what is wrong with its file
	return parsed
}

func (t targetTable) custom() bool { return t.Harness != nil && !*t.Harness }

// hasCustomHarness reports whether this very target has a main of its own in place of libtest's.
func (t target) hasCustomHarness() bool {
	m := readManifest(t.dir)
	if t.kind == library {
		return m.Lib.custom()
	}
	tables := map[string][]targetTable{"bin": m.Bin, "test": m.Test, "example": m.Example, "bench": m.Bench}
	return slices.ContainsFunc(tables[t.kind], func(table targetTable) bool { return table.Name == t.name && table.custom() })
}
