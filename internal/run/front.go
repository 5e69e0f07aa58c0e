package run

import (
	"fmt"
	"path/filepath"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/loop/shard"
	"fixloop/internal/loop/store"
	"fixloop/internal/report"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
)

// ParseShard reads the "I/N" of Request.Shard.
func ParseShard(text string) (report.Shard, error) { return shard.Parse(text) }

// HasReport reports whether the project at root has a stored run. Unlike Last, it looks no further up.
func HasReport(root string) bool { return store.At(root).Exists() }

// WithoutSecrets is for an error outside a run, which may quote an argument or a setting.
func WithoutSecrets(workdir string, environ []string, text string) string {
	site := runner.Site{Root: known.NearestRoot(workdir), Workdir: workdir, Environ: environ}
	return site.Redactor().Text(text)
}

// Confine refuses a target whose paths lead out of root. It tries each with and
// without a line number, since a file's name may end in one.
func Confine(root string, target Target) error {
	for _, given := range target.Paths {
		path := strings.TrimSuffix(given, "...")
		withoutLine := strings.TrimSuffix(strings.TrimRight(path, "0123456789"), ":")
		for _, form := range []string{path, withoutLine} {
			form = project.Abs(target.Workdir, form)
			if resolved, err := filepath.EvalSymlinks(form); err == nil {
				form = resolved
			}
			if !project.Within(root, form) {
				return fmt.Errorf("%s is outside the project", given)
			}
		}
	}
	return nil
}
