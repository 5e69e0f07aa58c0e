package node

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/project"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// manifest is a package.json.
type manifest struct {
	Scripts                       map[string]any
	Dependencies, DevDependencies map[string]any
	Name, PackageManager          string
	Workspaces, Jest, Mocha       json.RawMessage

	dir string
}

// readManifest fails where dir has no package.json, or one that is not JSON.
func readManifest(dir string) (manifest, error) {
	m := manifest{dir: dir}
	content, err := os.ReadFile(filepath.Join(dir, "package.json"))
	if err == nil {
		content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	}
	if err == nil {
		err = json.Unmarshal(content, &m)
	}
	return m, err
}

// nearestManifest is the package.json whose scripts a package manager in dir runs.
func nearestManifest(dir string) manifest {
	m, _ := readManifest(cmp.Or(project.Nearest(dir, "package.json"), dir)) // the package manager will name any fault
	return m
}

func (m manifest) script(name string) string {
	text, _ := m.Scripts[name].(string)
	return text
}

// scriptsLike returns, in the order of the file, the scripts that a pattern such as "test:*" names.
func (m manifest) scriptsLike(pattern string) (names []string) {
	for name := range m.Scripts {
		if matches, _ := path.Match(strings.ReplaceAll(pattern, ":", "/"), strings.ReplaceAll(name, ":", "/")); matches {
			names = append(names, name)
		}
	}
	_, text, _ := strings.Cut(readSource(filepath.Join(m.dir, "package.json")), `"scripts"`)
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(strings.Index(text, `"`+a+`"`)-strings.Index(text, `"`+b+`"`), cmp.Compare(a, b))
	})
	return names
}

// hasTestScript is false for the script that `npm init` writes.
func (m manifest) hasTestScript() bool {
	return m.script("test") != "" && !strings.Contains(m.script("test"), "no test specified")
}

func (m manifest) depends(name string) bool {
	return m.Dependencies[name] != nil || m.DevDependencies[name] != nil
}

func (m manifest) isWorkspace() bool {
	return len(m.Workspaces) > 0 || project.Holds(m.dir, "pnpm-workspace.yaml", "nx.json", "lerna.json")
}

// Manager returns the package manager of the project in dir.
func Manager(dir string) string {
	for folder := range project.Upwards(dir) {
		m, _ := readManifest(folder)
		switch name, _, _ := strings.Cut(m.PackageManager, "@"); {
		case isManager(name):
			return name
		case project.Holds(folder, "pnpm-lock.yaml", "pnpm-workspace.yaml"):
			return "pnpm"
		case project.Holds(folder, "package-lock.json"):
			return "npm"
		case project.Holds(folder, "yarn.lock"):
			return "yarn"
		}
	}
	return "npm"
}

// usesPnP reports whether the packages of the project in dir load only under Yarn.
func usesPnP(dir string) bool { return project.Nearest(dir, ".pnp.cjs") != "" }
