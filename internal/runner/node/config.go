package node

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"fixloop/internal/base/project"
	"fixloop/internal/runner"
)

// configHas reports whether the runner's config seems to set an option. It may be code, so it is only searched.
func (c call) configHas(args runner.Args, option string) bool {
	key := regexp.MustCompile(`(?m)(?:^|[\s{,"'])` + option + `["']?\s*[:,]`)
	for _, flag := range []string{"--config", "-c"} {
		if path, _ := args.Value(flag); path != "" {
			return key.MatchString(readSource(project.Abs(c.dir, path)))
		}
	}
	if key.Match(nearestManifest(c.dir).configOf(c.tool)) {
		return true
	}
	for dir := range project.Upwards(c.dir) {
		if names := configsIn(dir, slices.Concat(c.tool.configs, c.tool.sharedConfigs)); len(names) > 0 {
			return slices.ContainsFunc(names, func(name string) bool { return key.MatchString(readSource(filepath.Join(dir, name))) })
		}
	}
	return false
}

func configsIn(dir string, patterns []string) []string {
	var names []string
	for _, pattern := range patterns {
		found, _ := fs.Glob(os.DirFS(dir), pattern) // its only error is a bad pattern
		names = append(names, found...)
	}
	return names
}

// configOf returns a runner's own section of package.json.
func (m manifest) configOf(t *tool) []byte {
	return map[string][]byte{"jest": m.Jest, "mocha": m.Mocha}[t.name]
}

func (t *tool) configuredBy(m manifest) bool {
	return len(m.configOf(t)) > 0 || len(configsIn(m.dir, t.configs)) > 0
}
