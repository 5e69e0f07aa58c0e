package cargo

import (
	"os"
	"slices"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/runner"
)

const largestSource = 4 << 20

// sources reads the project's Rust files.
type sources struct {
	// workspace is the folder from which rustc writes its paths.
	workspace string
	outlines  map[string]*outline
	// The last file read is kept, since failures come in runs.
	linesOf string
	lines   []string
}

// newSources takes the folder from which cargo looks for its manifest.
func newSources(dir string) *sources {
	workspace, found := runner.FindRoot(marks, dir)
	if !found {
		workspace = dir
	}
	for folder := range project.Upwards(dir) {
		if project.Holds(folder, manifest) {
			if isExcluded(workspace, folder) {
				workspace = folder
			}
			break
		}
	}
	return &sources{workspace: workspace, outlines: map[string]*outline{}}
}

// resolve makes absolute a path that rustc wrote.
func (s *sources) resolve(file string) string {
	if file == "" {
		return ""
	}
	return project.Abs(s.workspace, file)
}

// isExcluded reports whether a workspace's manifest excludes a folder.
func isExcluded(workspace, dir string) bool {
	excluded := readManifest(workspace).Workspace.Exclude
	return slices.ContainsFunc(excluded, func(folder string) bool { return project.Within(project.Abs(workspace, folder), dir) })
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() <= largestSource
}

func read(path string) string {
	if !isFile(path) {
		return ""
	}
	content, _ := os.ReadFile(path) // a test without source is still reported
	return string(content)
}

func (s *sources) line(file string, n int) string {
	if file != s.linesOf {
		s.linesOf = file
		s.lines = strings.Split(read(file), "\n")
	}
	if n < 1 || n > len(s.lines) {
		return ""
	}
	return s.lines[n-1]
}
