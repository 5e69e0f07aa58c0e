package redact

import (
	"io/fs"
	"strings"

	"fixloop/internal/lazy"
)

// envFiles are those that dotenv libraries and frameworks load for tests.
var envFiles = []string{".env", ".env.local", ".env.test", ".env.test.local", ".env.testing"}

// assignment takes a value as it is written. A loader such as godotenv would
// expand the $ in a password, and give up the whole file over one odd line.
var assignment = lazy.Compile(`(?m)^[\x{FEFF} \t]*(?:export +)?([\w.-]+)[ \t]*=[ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|([^\r\n]*?)(?:[ \t]+#.*|[ \t\r]*)$)`)

// longestPlaceholder is more than "password" and "changeme" have, and less than a random key.
const longestPlaceholder = 15

var escapes = strings.NewReplacer(`\n`, "\n", `\"`, `"`)

// LearnEnvFiles hides the secrets that tests may load from a folder's .env files.
// Nothing shows that they did, so a plain word stays readable.
func (r *Redactor) LearnEnvFiles(folder fs.FS) {
	for _, name := range envFiles {
		// Password managers put a pipe there, which waits for their user.
		if info, err := fs.Stat(folder, name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		text, _ := fs.ReadFile(folder, name) // tests cannot read what we cannot
		for _, found := range assignment.FindAllStringSubmatch(string(text), -1) {
			if value := escapes.Replace(found[2]) + found[3] + found[4]; !isWord(value) || len(value) > longestPlaceholder {
				r.LearnVariable(found[1] + "=" + value)
			}
		}
	}
}
