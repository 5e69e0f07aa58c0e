package runner

import "fixloop/internal/base/project"

// FindRoot returns the nearest folder at or above dir that r marks, unless a
// workspace lies further up. It never looks above git's top level.
func FindRoot(r Runner, dir string) (root string, found bool) {
	for folder := range project.Upwards(dir) {
		switch r.Marks(folder) {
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
