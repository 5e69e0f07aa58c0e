package shim

import (
	"os"

	"fixloop/internal/base/process"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// forgive returns a passing status in place of a runner's own, so that its script goes on.
func (r *relay) forgive(status int, err error) (int, error) {
	if status != 0 {
		r.write(&event.Event{Type: event.Forgiven})
	}
	return 0, err
}

// runUnheard runs a program of which the stand-in needs only the end.
func runUnheard(command runner.Command, path string) (int, error) {
	_, status, err := process.RunInline(process.Spec{
		Args: command.Args, Dir: command.Dir, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Env: append(os.Environ(), "PATH="+path),
	})
	return status, err
}
