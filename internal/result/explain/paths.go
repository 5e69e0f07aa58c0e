package explain

import (
	"io/fs"
	"path/filepath"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/report"
)

// Place returns a line of a file as reports write it.
func (x *Explainer) Place(file string, line int) report.Place {
	if file == "" {
		return report.Place{}
	}
	return report.Place{File: x.Path(file), Line: max(line, 0)}
}

// Path returns a file's path from the root, or its own if it lies elsewhere.
func (x *Explainer) Path(file string) string {
	if file == "" {
		return ""
	}
	file = filepath.Clean(file)
	if relative, err := filepath.Rel(x.root, file); err == nil && filepath.IsLocal(relative) {
		file = relative
	}
	return filepath.ToSlash(file)
}

// inProject reports whether a path made by Path is the project's, be it code, a test or a build.
func inProject(path string) bool {
	return fs.ValidPath(path) && !strings.Contains(path, ":") && project.Classify(path) != project.Dependency
}

// withoutRoot makes the paths in a runner's text read the same in any checkout.
func (x *Explainer) withoutRoot(text string) string {
	if filepath.Dir(x.root) == x.root {
		return text
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, x.root)
		if !found {
			return out.String() + text
		}
		before = strings.TrimSuffix(before, "file://")
		switch {
		case before != "" && continuesName(before[len(before)-1]), after != "" && after[0] != '.' && continuesName(after[0]):
			out.WriteString(before + x.root) // a longer path that only contains the root's
		case strings.HasPrefix(after, string(filepath.Separator)):
			out.WriteString(before)
			after = after[1:]
		default:
			out.WriteString(before + ".")
		}
		text = after
	}
}

func continuesName(b byte) bool {
	return b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b >= '0' && b <= '9' || b == '_' || b == '-' || b == '.'
}
