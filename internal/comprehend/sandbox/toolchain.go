package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/comprehend/ir"
	"fixloop/internal/comprehend/target"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
)

// The runners that tests are written for.
const (
	GoTest = "go"
	Jest   = "jest"
	Vitest = "vitest"
)

// Toolchain is the way to run tests on one target.
type Toolchain struct {
	Target *target.Target
	Runner string

	// subject is the target's file, dir that of its go.mod or package.json, and root what is copied.
	subject, dir, root string
	// entry is the runner's script, and config the project's file for it, if there is one.
	entry, config string
}

// Runnable reports whether a test may call the target.
func Runnable(root string, t *target.Target) bool {
	if !t.Global || t.Effect != "" || t.Body.End == 0 {
		return false
	}
	if t.File.IsGo() {
		return ir.IsBuilt(root, t.Path()) && t.Name != "main"
	}
	return t.Plain
}

// Find looks for the programs and packages that a target's tests need, and runs nothing.
func Find(root string, t *target.Target, environ []string) (Toolchain, error) {
	tools := Toolchain{Target: t, subject: filepath.Join(root, t.Path())}
	program := "node"
	manifest := "package.json"
	family := Jest
	if t.File.IsGo() {
		program = "go"
		manifest = "go.mod"
		family = GoTest
		tools.Runner = GoTest
	}
	if _, err := process.LookPath(program, root, environ); err != nil {
		return tools, err
	}
	tools.dir = project.Nearest(filepath.Dir(tools.subject), manifest)
	if tools.dir == "" {
		return tools, fmt.Errorf("there is no %s above the code", manifest)
	}
	tools.root = tools.dir
	if adapter, found := known.Named(family); found {
		if root, found := runner.FindRoot(adapter.Marks, tools.dir); found {
			tools.root = root
		}
	}
	if t.File.IsGo() {
		return tools, nil
	}
	return tools, tools.chooseScriptRunner()
}

// scriptRunners has Vitest first, as it needs no configuration for any dialect.
var scriptRunners = []struct{ name, entry string }{
	{Vitest, "node_modules/vitest/vitest.mjs"},
	{Jest, "node_modules/jest/bin/jest.js"},
}

// chooseScriptRunner takes, of those installed, one that is configured, else one that package.json names.
func (tools *Toolchain) chooseScriptRunner() error {
	manifest, _ := os.ReadFile(filepath.Join(tools.dir, "package.json")) // the runner will say what is wrong with it
	best, home := -1, ""
	for _, candidate := range scriptRunners {
		installed := project.Nearest(tools.dir, candidate.entry)
		config := configIn(tools.dir, candidate.name)
		rank := 0
		if config != "" {
			rank = 2
		} else if strings.Contains(string(manifest), `"`+candidate.name) {
			rank = 1
		}
		if installed != "" && rank > best {
			best, home = rank, installed
			tools.Runner = candidate.name
			tools.entry = filepath.Join(installed, candidate.entry)
			tools.config = config
		}
	}
	if best < 0 {
		return errors.New("neither Jest nor Vitest is installed in the project")
	}
	if len(home) < len(tools.root) && project.Holds(home, "package.json") {
		tools.root = home
	}
	if tools.Runner == Vitest && tools.config == "" {
		tools.config = configIn(tools.dir, "vite")
	}
	return nil
}

func configIn(dir, tool string) string {
	for _, extension := range []string{".ts", ".mts", ".cts", ".js", ".mjs", ".cjs", ".json"} {
		if name := tool + ".config" + extension; project.Holds(dir, name) {
			return name
		}
	}
	return ""
}
