// Package process runs a child so that its whole tree ends with it.
package process

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"time"
)

// stopGrace is how long a stopped tree has to clean up before it is killed.
const stopGrace = 2 * time.Second

// Spec describes a child. A nil stream is the null device.
type Spec struct {
	Args []string
	Dir  string
	// Env is the whole environment. Args[0] is looked up in its PATH.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Exit is how a child ended.
type Exit struct {
	// Code is the exit status, or -1 after a signal.
	Code int
	// Status is the same in words: "exit status 1", "signal: killed".
	Status string
	// Stopped says that the context ended the child.
	Stopped bool
}

// Run starts the child and waits for it. When ctx ends, the tree is interrupted
// and then killed. The error is for a child that could not be started.
// Stdout and Stderr are never written to at the same time.
func Run(ctx context.Context, spec Spec) (Exit, error) {
	if ctx.Err() != nil {
		return Exit{Code: -1, Status: "not started", Stopped: true}, nil
	}
	path, err := LookPath(spec.Args[0], spec.Dir, spec.Env)
	if err != nil {
		return Exit{}, err
	}
	cmd := &exec.Cmd{
		Path: path, Args: spec.Args, Dir: spec.Dir, Env: append([]string{}, spec.Env...),
		Stdin: spec.Stdin, WaitDelay: pipeGrace,
	}
	var output pipes
	defer output.drain()
	if cmd.Stdout, cmd.Stderr, err = output.open(spec.Stdout, spec.Stderr); err != nil {
		return Exit{}, fmt.Errorf("cannot start %s: %w", spec.Args[0], err)
	}
	children, err := startTree(cmd)
	if err != nil {
		return Exit{}, fmt.Errorf("cannot start %s: %w", spec.Args[0], err)
	}
	defer children.kill()

	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState says all that the error would
		close(exited)
	}()
	stopped := false
	select {
	case <-exited:
	case <-ctx.Done():
		stopped = true
		children.interrupt()
		select {
		case <-exited:
		case <-time.After(stopGrace):
			children.kill()
			<-exited
		}
	}
	return Exit{Code: cmd.ProcessState.ExitCode(), Status: cmd.ProcessState.String(), Stopped: stopped}, nil
}
