package redact

import (
	"io/fs"
	"strings"

	"fixloop/internal/lazy"
)

// envFiles are those that dotenv libraries and frameworks load for tests.
var envFiles = []string{".env", ".env.local", ".env.test", ".env.test.local", ".env.testing"}

var (
	// assignment takes a value as it is written. A loader such as godotenv would
	// expand the $ in a password, and give up the whole file over one odd line.
	assignment = lazy.Compile(`(?m)^[\x{FEFF} \t]*(?:export +)?([\w.-]+)[ \t]*[=:][ \t]*` +
		`(?:"((?:\\.|[^"\\])*)"|'([^']*)'|\x60([^\x60]*)\x60|([^\r\n]*?)(?:[ \t]+#.*|[ \t\r]*)$)`)
	// setting matches such values as "password", "created_at" and "3600000".
	setting = lazy.Compile(`^(?:[A-Za-z_.:-]{1,15}|\d{1,15})$`)
	escapes = strings.NewReplacer(`\n`, "\n", `\"`, `"`)
)

// LearnEnvFiles hides the secrets that tests may load from a folder's .env files.
// Nothing shows that they did, so what looks like a plain setting stays readable.
func (r *Redactor) LearnEnvFiles(folder fs.FS) {
	for _, name := range envFiles {
		// Password managers put a pipe there, which waits for their user.
		if info, err := fs.Stat(folder, name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		text, _ := fs.ReadFile(folder, name) // tests cannot read what we cannot
		for _, found := range assignment.FindAllStringSubmatch(string(text), -1) {
			beforeHash, _, _ := strings.Cut(found[5], "#") // where some loaders end a bare value
			for _, value := range []string{escapes.Replace(found[2]), found[3], found[4], found[5], beforeHash} {
				if !setting.MatchString(value) {
					r.LearnVariable(found[1] + "=" + value)
				}
			}
		}
	}
}
