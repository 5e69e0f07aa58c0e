package junit

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/runner"
)

// These keep the look for a build cheap, since it precedes every script in any project.
const (
	deepestBuild = 2
	mostFolders  = 300
)

var buildFiles = []string{"pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}

// holdsBuild reports whether Maven or Gradle has a project in root or just below it.
func holdsBuild(root string) bool {
	level := []string{root}
	looked := 0
	for range deepestBuild + 1 {
		var next []string
		for _, dir := range level {
			looked++
			if looked > mostFolders {
				return false
			}
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				if slices.Contains(buildFiles, entry.Name()) {
					return true
				} else if entry.IsDir() && !project.IsForeignFolder(entry.Name()) {
					next = append(next, filepath.Join(dir, entry.Name()))
				}
			}
		}
		level = next
	}
	return false
}

// isBuildOutput reports whether dir is where a module's build writes.
func isBuildOutput(dir string) bool {
	base := filepath.Base(dir)
	return (base == "target" || base == "build") && project.Holds(filepath.Dir(dir), buildFiles...)
}

// buildAround returns the root of the build around a folder, and the nearest module.
func buildAround(tool buildTool, from string) (root, module string) {
	for dir := range project.Upwards(from) {
		mark := tool.marks(dir)
		if mark != runner.Unmarked && module == "" {
			root, module = dir, dir
		}
		if mark == runner.Workspace {
			return dir, module
		}
	}
	return root, module
}

// program names the build's wrapper for a command that runs in dir, or else the tool itself.
func program(tool buildTool, root, dir string) string {
	wrapper := tool.programs()[1]
	for _, suffix := range []string{".cmd", ".bat"} {
		if runtime.GOOS == "windows" && project.Holds(root, wrapper+suffix) {
			wrapper += suffix
		}
	}
	if !project.Holds(root, wrapper) {
		return tool.programs()[0]
	}
	path := project.PathArg(dir, filepath.Join(root, wrapper))
	if !strings.Contains(path, "/") {
		return "./" + path
	}
	return path
}
