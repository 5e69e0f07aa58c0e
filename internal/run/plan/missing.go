package plan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
)

// Remedy says what to install, for a command that has run no test. It is empty if nothing is seen to be missing.
func (p Plan) Remedy(command runner.Command) string {
	install := func(manager string) string {
		line := runner.Command{Args: []string{manager, "install"}, Dir: p.Root}.Shell(p.Workdir)
		return "the project's packages are not installed: " + line
	}
	program := runner.Program(command.Args[0])
	_, notFound := process.LookPath(command.Args[0], command.Dir, p.Environ)
	switch {
	case slices.Contains([]string{"phpunit", "codecept"}, program) && notFound != nil && p.lacksComposerPackages():
		return install("composer")
	case notFound != nil && p.detected != "":
		return "the project was detected as " + p.detected + ", to be tested with `" + command.Shell(p.Workdir) +
			"`; install " + program + ", or give another command: fixloop test -- COMMAND"
	case notFound != nil:
	case program == "composer" && p.lacksComposerPackages():
		return install(program)
	case (program == "pnpm" || program == "yarn") && p.lacksNodePackages():
		return install(program)
	case (program == "npm" || program == "npx") && p.lacksNodePackages():
		return install(known.NodeManager(p.Root))
	}
	return ""
}

func (p Plan) lacksComposerPackages() bool {
	return p.mentions("composer.json", `"require-dev"`) && !project.Holds(p.Root, "vendor")
}

func (p Plan) lacksNodePackages() bool {
	installed := project.Nearest(p.Root, "node_modules") != "" || project.Holds(p.Root, ".pnp.cjs")
	return !installed && p.mentions("package.json", `ependencies"`)
}

func (p Plan) mentions(manifest, text string) bool {
	content, _ := os.ReadFile(filepath.Join(p.Root, manifest))
	return strings.Contains(string(content), text)
}
