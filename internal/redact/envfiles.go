package redact

import (
	"io/fs"

	"fixloop/internal/envfile"
	"fixloop/internal/lazy"
)

// envFiles are those that dotenv libraries and frameworks load for tests.
var envFiles = []string{".env", ".env.local", ".env.test", ".env.test.local", ".env.testing"}

// setting matches such values as "password", "created_at", "3600000" and "${API_KEY}".
var setting = lazy.Compile(`^(?:[A-Za-z_.:/-]{1,15}|\d{1,15}|\$\{\w+\})$`)

// LearnEnvFiles hides the secrets that tests may load from a folder's .env files.
// Nothing shows that they did, so what looks like a plain setting stays readable.
func (r *Redactor) LearnEnvFiles(folder fs.FS) {
	for _, name := range envFiles {
		for _, variable := range envfile.Read(folder, name) {
			if !setting.MatchString(variable.Value) {
				r.LearnVariable(variable.Name + "=" + variable.Value)
			}
		}
	}
}
