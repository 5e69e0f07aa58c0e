package node

import (
	"cmp"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/runner"
	"fixloop/internal/runner/js"
)

func marks(dir string) runner.Mark {
	if !project.Holds(dir, "package.json", "pnpm-workspace.yaml") {
		return runner.Unmarked
	}
	if m, _ := readManifest(dir); m.isWorkspace() {
		return runner.Workspace
	}
	return runner.Project
}

// detect takes, in a workspace, the nearest package that has tests.
func detect(at runner.Site) []runner.Choice {
	for dir := range project.Upwards(at.Workdir) {
		if choices := choicesIn(dir, at.Environ); len(choices) > 0 || dir == at.Root {
			return choices
		}
	}
	return nil
}

// choicesIn puts the package's test script first, and then each runner that it does not start.
func choicesIn(dir string, environ []string) []runner.Choice {
	if !project.Holds(dir, "package.json", "pnpm-workspace.yaml") {
		return nil
	}
	m, err := readManifest(dir)
	used := slices.DeleteFunc(tools(), func(t *tool) bool { return !t.usedBy(m) })
	npm := Manager(dir)
	if _, err := process.LookPath(npm, dir, environ); err != nil {
		npm = "npm" // which can run any package's scripts
	}
	script := runner.Command{Args: []string{npm, "test"}, Dir: dir}

	var choices []runner.Choice
	switch {
	case m.hasTestScript():
		steps := stepsOf(script, environ)
		for _, s := range steps {
			if s.isRunner() {
				choices = append(choices, runner.Choice{Runner: s.call.tool.name, Command: script})
			}
		}
		if len(choices) == 0 {
			choices = []runner.Choice{{Runner: likelyRunner(m, used), Command: script}}
		}
		if slices.ContainsFunc(steps, step.handsOn) {
			choices = append(choices, inAnyPackage(used, script)...)
		}
	case err != nil && !os.IsNotExist(err):
		return []runner.Choice{{Runner: likelyRunner(m, used), Command: script}} // which names the fault
	case m.isWorkspace() && !slices.ContainsFunc(used, func(t *tool) bool { return t.configuredBy(m) }):
		choices = workspaceChoices(m, npm, used, environ)
	}
	for _, t := range used {
		if !slices.ContainsFunc(choices, func(c runner.Choice) bool { return c.Runner == t.name }) {
			choices = append(choices, runner.Choice{Runner: t.name, Command: t.commandIn(dir, environ)})
		}
	}
	if len(choices) == 0 && importsNodeTest(dir) {
		choices = []runner.Choice{{Runner: "nodetest", Command: nodeTest().commandIn(dir, environ)}}
	}
	return choices
}

// workspaceChoices tests every package of a workspace whose root has no script for that.
func workspaceChoices(m manifest, npm string, used []*tool, environ []string) []runner.Choice {
	all := runner.Command{Args: orchestratedTests(m.dir), Dir: m.dir}
	for member := range members(m.dir) {
		if !member.hasTestScript() {
			continue
		}
		if all.Args == nil {
			all.Args = everyMember(npm, m.dir)
		}
		first := runner.Choice{Runner: choicesIn(member.dir, environ)[0].Runner, Command: all}
		return append([]runner.Choice{first}, inAnyPackage(used, all)...)
	}
	if all.Args == nil {
		return nil
	}
	return append([]runner.Choice{{Runner: likelyRunner(m, used), Command: all}}, inAnyPackage(used, all)...)
}

// inAnyPackage offers a workspace's command for each runner of its root. Those for browsers tend to have a task of their own.
func inAnyPackage(used []*tool, all runner.Command) (choices []runner.Choice) {
	for _, t := range used {
		if slices.Contains([]string{"jest", "vitest", "mocha"}, t.name) {
			choices = append(choices, runner.Choice{Runner: t.name, Command: all})
		}
	}
	return choices
}

// commandIn runs all the tests of the package in dir.
func (t *tool) commandIn(dir string, environ []string) runner.Command {
	if t.name == "nodetest" {
		return runner.Command{Args: []string{"node", "--test"}, Dir: dir}
	}
	return runner.Command{Args: slices.Concat(inPackages(dir, t.programs[0], environ), t.start), Dir: dir}
}

func (t *tool) usedBy(m manifest) bool {
	return slices.ContainsFunc(t.packages, m.depends) || t.configuredBy(m)
}

// likelyRunner names the runner of a script that cannot be seen into.
func likelyRunner(m manifest, used []*tool) string {
	if own := js.BuiltInRunner(m.dir); own != "" {
		return own
	}
	for _, t := range used {
		if strings.Contains(m.script("test"), t.name) {
			return t.name
		}
	}
	if len(used) > 0 {
		return used[0].name
	}
	return "nodetest"
}

// members yields the packages below a workspace's root.
func members(workspace string) iter.Seq[manifest] {
	const deepest = 3
	return func(yield func(manifest) bool) {
		_ = fs.WalkDir(os.DirFS(workspace), ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() || path == "." {
				return nil
			}
			if project.IsForeignFolder(entry.Name()) || strings.Count(path, "/") >= deepest {
				return fs.SkipDir
			}
			if m, err := readManifest(filepath.Join(workspace, path)); err == nil && !yield(m) {
				return fs.SkipAll
			}
			return nil
		})
	}
}

// everyMember runs the test script of each package of a workspace that has one.
func everyMember(manager, workspace string) []string {
	switch {
	case manager == "pnpm":
		return []string{"pnpm", "--recursive", "--no-bail", "test"}
	case manager == "yarn" && project.Holds(workspace, ".yarnrc.yml"):
		return []string{"yarn", "workspaces", "foreach", "--all", "run", "test"}
	}
	return []string{"npm", "test", "--workspaces", "--if-present"} // Yarn 1 fails on a package with no such script
}

// importsNodeTest looks where node:test's files usually are, since it leaves no other trace.
func importsNodeTest(dir string) bool {
	const most = 20
	var paths []string
	for _, pattern := range []string{"*test*.*[jt]s", "test/*.*[jt]s", "tests/*.test.*[jt]s", "src/*.test.*[jt]s", "lib/*.test.*[jt]s"} {
		found, _ := fs.Glob(os.DirFS(dir), pattern)
		paths = append(paths, found[:min(len(found), most)]...)
	}
	return slices.ContainsFunc(paths, func(path string) bool { return runnerOf(readSource(filepath.Join(dir, path))) == "nodetest" })
}

var (
	scriptFile   = lazy.Compile(`\.(?:[cm]?[jt]sx?|coffee|feature)$`)
	runnerImport = lazy.Compile(`(?m)^(?:import|const|let|var|\})[^'"\n]*['"](vitest|@jest/globals|mocha|node:test|@playwright/test)['"]|^(Feature)\(`)
)

// runnerOf names the runner that a test file is written for, if it says.
func runnerOf(source string) string {
	found := runnerImport().FindStringSubmatch(source)
	if found == nil {
		return ""
	}
	names := map[string]string{"@jest/globals": "jest", "node:test": "nodetest", "@playwright/test": "playwright", "Feature": "codeceptjs"}
	return cmp.Or(names[found[1]+found[2]], found[1])
}

// owns refuses a file in another language, or one written for another runner.
func (t *tool) owns(places []runner.Place) error {
	for _, place := range places {
		if isFolder(place.Path) {
			continue
		}
		// Other runners' tests borrow the mocks of node:test.
		meant := runnerOf(readSource(place.Path))
		if !scriptFile().MatchString(place.Path) || meant != "" && meant != t.name && meant != "nodetest" {
			return fmt.Errorf("%s is not a test file of %s", filepath.Base(place.Path), cmp.Or(t.title, t.name))
		}
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// readSource returns a file's text, or none: what is read from it only adds to a report.
func readSource(path string) string {
	const largest = 8 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return ""
	}
	content, _ := os.ReadFile(path)
	return strings.TrimPrefix(string(content), "\ufeff")
}
