package node

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/envfile"
	"fixloop/internal/event"
	"fixloop/internal/lazy"
	"fixloop/internal/process"
	"fixloop/internal/redact"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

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

func (s startup) envFile(name string) envfile.File {
	folder, base := filepath.Split(runner.Abs(s.Dir, name))
	return envfile.Read(os.DirFS(folder), base)
}

// hasLoaded reports whether a script has taken added variables from an env file.
// A copy of them could be confidential, and would outlast an edit of the file.
func (s startup) hasLoaded(added []string, launch runner.Launch) bool {
	script := launch.Command.Shell(launch.Command.Dir) + " " + s.Env["npm_lifecycle_script"]
	added = slices.DeleteFunc(slices.Clone(added), func(variable string) bool { return assigns(script, variable) })
	if len(added) == 0 {
		return false
	}
	files := envfile.In(s.Dir, launch.Command.Dir, launch.Root)
	for word := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune(` ="';`, r) }) {
		if strings.Contains(word, "env") {
			files = append(files, s.envFile(word))
		}
	}
	return envfile.AnyLoaded(files, added, s.environ())
}

// assigns reports whether the text of a script sets the variable of a NAME=value.
func assigns(script, variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return strings.Contains(script, name+"=")
}

func (s startup) environ() []string {
	var environ []string
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		environ = append(environ, name+"="+s.Env[name])
	}
	return environ
}

// secrets returns the runner's secret variables, among them those of a script or an --env-file.
func (s startup) secrets() []string {
	return slices.DeleteFunc(s.environ(), func(variable string) bool {
		// Yarn 1 makes a variable of each field of package.json.
		return !redact.HoldsSecret(variable) || strings.HasPrefix(variable, "npm_package_")
	})
}

// withoutSecrets takes the secrets from an invocation's variables. A rerun command is printed
// as it is, so it is the script's own where it needs one, unless Narrow has spelled that script out.
func (s startup) withoutSecrets(invocation event.Invocation, launch runner.Launch) event.Invocation {
	if len(invocation.Env) == 0 {
		return invocation
	}
	known := launch.Redactor()
	for _, secret := range s.secrets() {
		known.LearnVariable(secret)
	}
	command := launch.Command.Shell(launch.Command.Dir)
	variables, spelledOut := invocation.Env, false
	invocation.Env = nil
	for _, variable := range variables {
		if !redact.HoldsSecret(variable) && known.Text(variable) == variable {
			invocation.Env = append(invocation.Env, variable)
			continue
		}
		spelledOut = spelledOut || assigns(command, variable)
	}
	if len(invocation.Env) < len(variables) && !spelledOut {
		invocation.Env, invocation.Opaque = nil, true
	}
	return invocation
}
