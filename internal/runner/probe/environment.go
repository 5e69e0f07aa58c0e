package probe

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/envfile"
	"fixloop/internal/lazy"
	"fixloop/internal/redact"
)

// baselineFile holds, in the run's folder, a digest of each variable that the script started with.
const baselineFile = "environment"

// mostVariables is how many of a script's variables still make a readable rerun command.
const mostVariables = 8

// bookkeeping matches the variables that shells, make, package managers and fixloop set for themselves.
var bookkeeping = lazy.Compile(`^(?:_|PATH|PWD|OLDPWD|SHLVL|MAKE\w*|MFLAGS|FIXLOOP_\w+|npm_.*|INIT_CWD|NODE|COLOR|EDITOR|COMPOSER_\w+|PYENV_\w+)=`)

// RecordEnvironment notes what a script starts with, so that SetByScript can tell what the script has set.
func RecordEnvironment(runFolder string, environ []string) error {
	var digests strings.Builder
	for _, variable := range environ {
		digests.WriteString(digest(variable))
	}
	return os.WriteFile(filepath.Join(runFolder, baselineFile), []byte(digests.String()), 0o600)
}

func digest(variable string) string {
	sum := sha256.Sum256([]byte(variable))
	return hex.EncodeToString(sum[:8]) + "\n"
}

// Script is what a script has added to a runner's environment, or changed in it.
type Script struct {
	// Env and Opaque are as in event.Invocation. An opaque script has no Env.
	Env    []string
	Opaque bool
	// Secrets are NAME=value pairs, each for an event.Variable.
	Secrets []string
}

// SetByScript compares a runner's environment with the recorded one, and leaves out
// fixloop's own additions. Without a record, the script is opaque. So is one that has loaded
// an env file of the folders: a copy of its values could be confidential, and would outlast an edit.
func SetByScript(runFolder string, environ []string, folders ...string) Script {
	baseline, err := os.ReadFile(filepath.Join(runFolder, baselineFile))
	var script Script
	for _, variable := range slices.Sorted(slices.Values(environ)) {
		name, value, _ := strings.Cut(variable, "=")
		if strings.Contains(string(baseline), digest(variable)) || bookkeeping.MatchString(variable) {
			continue
		}
		if redact.HoldsSecret(variable) {
			script.Secrets = append(script.Secrets, variable)
			continue
		}
		if strings.Contains(value, runFolder) {
			theirs := slices.DeleteFunc(filepath.SplitList(value), func(item string) bool { return strings.Contains(item, runFolder) })
			variable = name + "=" + strings.Join(theirs, string(os.PathListSeparator))
		}
		script.Env = append(script.Env, variable)
	}
	if err != nil || script.Secrets != nil || len(script.Env) > mostVariables ||
		len(script.Env) > 0 && envfile.AnyLoaded(envfile.In(folders...), script.Env, environ) {
		script.Env, script.Opaque = nil, true
	}
	return script
}
