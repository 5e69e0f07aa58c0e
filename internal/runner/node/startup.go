package node

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/event"
	"fixloop/internal/lazy"
	"fixloop/internal/process"
	"fixloop/internal/redact"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

// startup is how a runner's process was started, as its probe saw it.
type startup struct {
	Program string
	// Flags are node's own.
	Flags, Args []string
	Dir         string
	Env         map[string]string
}

// invocation returns a command that starts the runner in the same way, with no script around it.
func (s startup) invocation(t *tool, launch runner.Launch) event.Invocation {
	invocation := event.Invocation{Runner: t.name, Tool: t.title, Dir: s.Dir}
	if c, direct := parseCall(launch.Command.Args, launch.Command.Dir); direct && c.tool.name == t.name && c.dir == s.Dir && c.endsWith(s.Args) {
		invocation.Args, invocation.Env = launch.Command.Args, launch.Command.Env
		return invocation
	}
	invocation.Args = slices.Concat(s.launcher(t, launch.Environ), s.Args)
	invocation.Env = slices.Concat(launch.Command.Env, s.addedEnv(launch))
	return invocation
}

// endsWith is false where "yarn jest" was a script of that name, with arguments of its own.
func (c call) endsWith(args []string) bool {
	return len(args) <= len(c.args) && slices.Equal(c.args[len(c.args)-len(args):], args)
}

func (s startup) launcher(t *tool, environ []string) []string {
	node := []string{"node"}
	var flags []string
	for _, arg := range runner.ParseArgs(s.Flags, nodeValued) {
		if strings.Contains(filepath.ToSlash(arg.Value), "/tsx/dist/") {
			node = inPackages(s.Dir, "tsx", environ) // which gives node these flags, with absolute paths
		} else {
			flags = append(flags, arg.Words...)
		}
	}
	switch {
	case t.name == "nodetest" && slices.Contains(flags, "--test"):
		return slices.Concat(node, flags)
	case t.name == "nodetest":
		return slices.Concat(node, flags, []string{"--test"})
	case len(s.Flags) > 0:
		return slices.Concat(node, flags, []string{runner.PathArg(s.Dir, s.Program)})
	}
	for _, wrapper := range jestWrappers {
		if strings.Contains(s.Program, wrapper) && strings.HasSuffix(s.Program, "test.js") {
			return append(inPackages(s.Dir, wrapper, environ), "test")
		}
	}
	return inPackages(s.Dir, t.programs[0], environ)
}

// inPackages returns the words that start a program of the project's packages, or else of PATH, and never download it.
func inPackages(dir, program string, environ []string) []string {
	for folder := range runner.Upwards(dir) {
		if runner.Holds(folder, filepath.Join("node_modules", ".bin", program)) {
			return []string{"npx", program}
		}
		if runner.Holds(folder, ".pnp.cjs") {
			return []string{"yarn", program}
		}
	}
	if _, err := process.LookPath(program, dir, environ); err == nil {
		return []string{program}
	}
	return []string{"npx", "--no-install", program}
}

var (
	// passing matches the variables that shells, package managers and task runners set on their way.
	passing = lazy.Compile(`^(?:(?i:npm|pnpm|yarn|berry|corepack|fixloop|turbo|nx|nyc|lerna|pytest|make|volta|asdf|tsx|__)\w*|` +
		`PATH|Path|_|PWD|OLDPWD|SHLVL|COLOR|FORCE_COLOR|EDITOR|INIT_CWD|PROJECT_CWD|MFLAGS|XDEBUG_MODE|NODE|NODE_V8_COVERAGE|NODE_TEST_\w+|NODE_PRELOAD_\w+)$`)
	// addedOption matches what fixloop, Yarn and nyc add to NODE_OPTIONS.
	addedOption = lazy.Compile(`--require "[^"]*fixloop-\d[^"]*preload\.cjs"|--\S+ "?\S*(?:\.pnp\.(?:cjs|loader\.mjs)|node-preload\S*)"?`)
)

// addedEnv returns what a script has set for the runner.
func (s startup) addedEnv(launch runner.Launch) []string {
	var added []string
	scratch := process.Getenv(launch.Environ, probe.RunVariable)
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		value, before := s.Env[name], process.Getenv(launch.Environ, name)
		if name == "NODE_OPTIONS" {
			value, before = strings.TrimSpace(addedOption.ReplaceAllString(value, "")), strings.TrimSpace(addedOption.ReplaceAllString(before, ""))
		}
		byManager := passing.MatchString(name) || name == "NODE_PATH" && strings.Contains(value, "node_modules")
		byFixloop := scratch != "" && strings.Contains(value, scratch) || strings.Contains(value, "FIXLOOP_") // for another language's runner
		if value != before && !byManager && !byFixloop {
			added = append(added, name+"="+value)
		}
	}
	return added
}

// secrets returns the runner's secret variables, among them those of a script or an --env-file.
func (s startup) secrets() []string {
	var secrets []string
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		// Yarn 1 makes a variable of each field of package.json.
		if variable := name + "=" + s.Env[name]; redact.HoldsSecret(variable) && !strings.HasPrefix(name, "npm_package_") {
			secrets = append(secrets, variable)
		}
	}
	return secrets
}

// withoutSecrets takes the secrets from an invocation's variables. A rerun command is printed
// as it is, so it is the script's own where it needs one, unless Narrow has spelled that script out.
func withoutSecrets(invocation event.Invocation, launch runner.Launch) event.Invocation {
	if len(invocation.Env) == 0 {
		return invocation
	}
	known := redact.New(launch.Environ, os.DirFS(launch.Root))
	command := launch.Command.Shell(launch.Command.Dir)
	variables, spelledOut := invocation.Env, false
	invocation.Env = nil
	for _, variable := range variables {
		if !redact.HoldsSecret(variable) && known.Text(variable) == variable {
			invocation.Env = append(invocation.Env, variable)
			continue
		}
		name, _, _ := strings.Cut(variable, "=")
		spelledOut = spelledOut || strings.Contains(command, name+"=")
	}
	if len(invocation.Env) < len(variables) && !spelledOut {
		invocation.Env, invocation.Opaque = nil, true
	}
	return invocation
}
