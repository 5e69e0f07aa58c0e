package casetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"fixloop/internal/base/process"
)

// npmSets names the folder in which .ci/steps/node.sh has installed each set of .ci/npm.
const npmSets = "FIXLOOP_NPM_SETS"

// NodeModules returns the node_modules folder of a pinned set of packages, such as "js" or "browser".
func NodeModules(t testing.TB, set string) string {
	t.Helper()
	Need(t, "node", "npx")
	modules := filepath.Join(os.Getenv(npmSets), set, "node_modules")
	if _, err := os.Stat(modules); err != nil || !filepath.IsAbs(modules) {
		Missing(t, npmSets+" does not name a folder with the "+set+" set of npm packages")
	}
	return modules
}

// LinkNodeModules gives the project a pinned set of packages. The browser set comes with UseChromium.
func (p *Project) LinkNodeModules(set string) {
	p.t.Helper()
	modules := NodeModules(p.t, set)
	if err := os.Symlink(modules, filepath.Join(p.Root, "node_modules")); err != nil {
		p.t.Fatal(err)
	}
	path := filepath.Join(modules, ".bin") + string(os.PathListSeparator) + process.Getenv(p.Environ, "PATH")
	p.Environ = append(p.Environ, "PATH="+path, "npm_config_update_notifier=false")
	if set == "browser" {
		p.UseChromium()
	}
}

// UseChromium puts a browser's path in CHROMIUM.
func (p *Project) UseChromium() {
	p.t.Helper()
	Need(p.t, "chromium")
	path, _ := exec.LookPath("chromium")
	p.Environ = append(p.Environ, "CHROMIUM="+path)
}
