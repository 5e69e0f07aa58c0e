package runner

import (
	"os"
	"slices"
	"strings"

	"fixloop/internal/base/process"
)

// Spec is the process to start for a launch that the sessions listen to.
func (l Launch) Spec(sessions ...Session) process.Spec {
	spec := process.Spec{Args: l.Command.Args, Dir: l.Command.Dir, Env: slices.Clone(l.Environ), Stdout: l.Stdout, Stderr: l.Stderr}
	for _, session := range sessions {
		spec.Env = append(spec.Env, session.Env...)
		for _, loader := range session.Loaders {
			if !slices.Contains(l.Withheld, loader.Variable) {
				spec.Env = append(spec.Env, loader.AddedTo(spec.Env))
			}
		}
		if len(session.Path) > 0 {
			folders := append(slices.Clone(session.Path), process.Getenv(spec.Env, "PATH"))
			spec.Env = append(spec.Env, "PATH="+strings.Join(folders, string(os.PathListSeparator)))
		}
		if session.Args != nil {
			spec.Args = session.Args
		}
		if session.Stdout != nil {
			spec.Stdout = session.Stdout
		}
		if session.Stderr != nil {
			spec.Stderr = session.Stderr
		}
	}
	return spec
}
