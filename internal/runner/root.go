package runner

import "fixloop/internal/base/project"

// FindRoot returns the nearest folder at or above dir that has a mark, unless a
// workspace lies further up. It never looks above git's top level.
func FindRoot(marks func(dir string) Mark, dir string) (root string, found bool) {
	for folder := range project.Upwards(dir) {
		switch marks(folder) {
		case Workspace:
			return folder, true
		case Project:
			if !found {
				root, found = folder, true
			}
		case Unmarked:
		}
	}
	return root, found
}
