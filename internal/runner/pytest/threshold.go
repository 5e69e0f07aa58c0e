package pytest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/lazy"
	"fixloop/internal/runner"
)

const thresholdFlag = "--cov-fail-under"

var (
	comment = lazy.Compile(`(?m)(?:^|[ \t])[#;].*`)
	// addopts matches that setting, in INI or TOML, with the lines that continue it.
	addopts   = lazy.Compile(`(?m)^\W*addopts\s*[=:].*(?:\n(?:[ \t\r"'-].*|$))*`)
	covFlag   = lazy.Compile(`--cov(?:[=\s"']|$)`)
	threshold = lazy.Compile(`fail[-_]under|--cov-config`)
)

// withoutThreshold spares a part of the tests the coverage that pytest-cov requires of the whole.
// Without that plugin its flag is fatal, so the flag is added only where --cov is in use.
func (c commandLine) withoutThreshold(command runner.Command) commandLine {
	config := c.config(command.Dir)
	flags := strings.Join(slices.Concat(c.args.Words(), command.Env, addopts.FindAllString(config, -1)), " ")
	if covFlag.MatchString(flags) && threshold.MatchString(flags+config) && !strings.Contains(flags, "no:pytest_cov") {
		off := runner.Arg{Flag: thresholdFlag, Value: "0", Words: []string{thresholdFlag + "=0"}}
		c.args = append(c.args.Without(thresholdFlag), off)
	}
	return c
}

// config returns, less comments, the nearest files that may configure pytest and coverage.py.
func (c commandLine) config(dir string) string {
	files := []string{filepath.Join(dir, ".coveragerc")}
	if named, _ := c.args.Value("-c", "--config-file"); named != "" {
		files = append(files, runner.Abs(dir, named))
	} else {
		for folder := range runner.Upwards(dir) {
			for _, file := range slices.Concat(ownFiles, sharedFiles) {
				files = append(files, filepath.Join(folder, file))
			}
			if isConfigured(folder) {
				break
			}
		}
	}
	var config strings.Builder
	for _, file := range files {
		content, _ := os.ReadFile(file) // most are not there
		config.WriteString(comment.ReplaceAllString(string(content), "") + "\n")
	}
	return config.String()
}
