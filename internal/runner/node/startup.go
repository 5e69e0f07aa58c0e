package node

import (
	"slices"

	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// startup is how a runner's process was started, as its probe saw it.
type startup struct {
	Program string
	// Flags are node's own.
	Flags, Args []string
	Dir         string
	Env         map[string]string
}

// invocation returns a command that starts the runner in the same way, with no script around it.
func (s startup) invocation(t *tool, launch runner.Launch) event.Invocation {
	invocation := event.Invocation{Runner: t.name, Tool: t.title, Dir: s.Dir}
	if c, direct := parseCall(launch.Command.Args, launch.Command.Dir); direct && c.tool.name == t.name && c.dir == s.Dir {
		invocation.Args, invocation.Env = launch.Command.Args, launch.Command.Env
		return invocation
	}
	invocation.Args = slices.Concat([]string{"npx", t.programs[0]}, s.Args)
	return invocation
}
