package cargo

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The kinds of target that are not named by their own flag.
const (
	library  = "lib"
	doctests = "doc"
)

// target is one test binary, or the doctests of one library.
type target struct {
	pkg, kind, name string
	// dir is the package's folder, and source the target's root file.
	dir, source string
	executable  string
}

// targetInfo is how cargo's JSON describes a target.
type targetInfo struct {
	Kind          []string
	Name          string
	Source        string `json:"src_path"`
	Test, Doctest bool
}

func newTarget(pkg, manifestPath string, info targetInfo) target {
	t := target{pkg: pkg, kind: library, name: info.Name, dir: filepath.Dir(manifestPath), source: info.Source}
	if len(info.Kind) > 0 && slices.Contains([]string{"bin", "test", "example", "bench"}, info.Kind[0]) {
		t.kind = info.Kind[0]
	}
	return t
}

// packageName reads "URL#name@1.0", "URL/name#1.0" and the older "name 1.0 (URL)".
func packageName(id string) string {
	if name, _, old := strings.Cut(id, " "); old {
		return name
	}
	url, fragment, _ := strings.Cut(id, "#")
	if name, _, named := strings.Cut(fragment, "@"); named {
		return name
	}
	return path.Base(url)
}

// suite is "shop" for a library, and else "shop::doc", "shop::test/orders" or "shop::bin/server".
func (t target) suite() string {
	switch t.kind {
	case library:
		return t.pkg
	case doctests:
		return t.pkg + "::" + doctests
	}
	return t.pkg + "::" + t.kind + "/" + t.name
}

func parseSuite(suite string) target {
	pkg, rest, found := strings.Cut(suite, "::")
	if !found {
		return target{pkg: pkg, kind: library}
	}
	kind, name, _ := strings.Cut(rest, "/")
	return target{pkg: pkg, kind: kind, name: name}
}

func (t target) flags() []string {
	if t.kind == library || t.kind == doctests {
		return []string{"--" + t.kind}
	}
	return []string{"--" + t.kind, t.name}
}

// crateName spells a library's name in the one way on which all versions of cargo agree.
func crateName(name string) string { return strings.ReplaceAll(name, "-", "_") }
