package edit

import (
	"fmt"
	"path"
	"strings"

	"fixloop/internal/base/project"

	"github.com/aymanbagabas/go-udiff"
)

// Patch writes changes as `git diff` would: the paths start at git's top level, or at the root
// where there is no repository.
func Patch(root string, changes []Change) string {
	prefix := ""
	if top := project.Nearest(root, ".git"); top != "" {
		prefix = project.PathArg(top, root)
	}
	var patch strings.Builder
	for _, change := range changes {
		name := path.Join(prefix, change.Path)
		from, to := gitName("a/"+name), gitName("b/"+name)
		if diff := udiff.Unified(from, to, string(change.Before), string(change.After)); diff != "" {
			fmt.Fprintf(&patch, "diff --git %s %s\n%s", from, to, diff)
		}
	}
	return patch.String()
}

// gitName puts a name in C's quotes if a header would misread it.
func gitName(name string) string {
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	if quoted.Len() == len(name) && !strings.Contains(name, " ") {
		return name
	}
	return `"` + quoted.String() + `"`
}
