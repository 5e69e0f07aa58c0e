package shim

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fixloop/internal/redact"
)

// baselineFile holds, in the run's folder, a digest of each variable that the script started with.
const baselineFile = "environment"

// mostVariables is how many of a script's variables still make a readable rerun command.
const mostVariables = 8

// bookkeeping matches the variables that shells, make, package managers and fixloop set for themselves.
var bookkeeping = regexp.MustCompile(`^(?:_|PATH|PWD|OLDPWD|SHLVL|MAKE\w*|MFLAGS|FIXLOOP_\w+|npm_.*|INIT_CWD|NODE|COLOR|EDITOR|COMPOSER_\w+|PYENV_\w+)=`)

// RecordEnvironment notes what a script starts with, so that a stand-in can tell what the script has set.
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

// scriptVariables returns what the script has added to the environment or changed
// in it, without fixloop's own additions, and apart from that its secrets.
func scriptVariables(runFolder string) (plain, secret []string, err error) {
	baseline, err := os.ReadFile(filepath.Join(runFolder, baselineFile))
	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		name, value, _ := strings.Cut(variable, "=")
		if strings.Contains(string(baseline), digest(variable)) || bookkeeping.MatchString(variable) {
			continue
		}
		if redact.HoldsSecret(variable) {
			secret = append(secret, variable)
			continue
		}
		if strings.Contains(value, runFolder) {
			theirs := slices.DeleteFunc(filepath.SplitList(value), func(item string) bool { return strings.Contains(item, runFolder) })
			variable = name + "=" + strings.Join(theirs, string(os.PathListSeparator))
		}
		plain = append(plain, variable)
	}
	return plain, secret, err
}
