// Package process runs a child so that its whole tree ends with it.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

const (
	// stopGrace is how long a stopped tree has to clean up before it is killed.
	stopGrace = 2 * time.Second
	// pipeGrace is how long a silent pipe is waited for once the tree has ended.
	// Only a process that left the tree can still hold it open.
	pipeGrace = 300 * time.Millisecond
	// pipeCapacity is the most that a pipe can hold (Linux's pipe-max-size).
	pipeCapacity = 1 << 20
)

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

// pipes copies a child's output. It differs from os/exec's own copying in that
// a slow writer never loses what the child wrote before it ended.
type pipes struct {
	writeEnds, readEnds []*os.File
	writing             sync.Mutex
	copying             sync.WaitGroup
	treeEnded           chan struct{}
}

func (p *pipes) open(stdout, stderr io.Writer) (io.Writer, io.Writer, error) {
	p.treeEnded = make(chan struct{})
	out, err := p.pipeTo(stdout)
	if stdout == stderr {
		return out, out, err // one pipe keeps the two streams in order
	}
	errOut, err2 := p.pipeTo(stderr)
	return out, errOut, errors.Join(err, err2)
}

func (p *pipes) pipeTo(to io.Writer) (io.Writer, error) {
	if to == nil {
		return nil, nil
	}
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.readEnds, p.writeEnds = append(p.readEnds, readEnd), append(p.writeEnds, writeEnd)
	p.copying.Go(func() { p.copy(to, readEnd) })
	return writeEnd, nil
}

func (p *pipes) copy(to io.Writer, from *os.File) {
	defer func() { _ = from.Close() }()
	buffer := make([]byte, 64<<10)
	for left, patience := pipeCapacity, pipeGrace; left > 0; {
		select {
		case <-p.treeEnded:
			asked := time.Now()
			_ = from.SetReadDeadline(asked.Add(max(patience, time.Millisecond)))
			n, err := from.Read(buffer)
			left, patience = left-n, patience-time.Since(asked)
			if p.write(to, buffer[:n]); err != nil || patience < 0 {
				return
			}
		default:
			n, err := from.Read(buffer)
			if p.write(to, buffer[:n]); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
				return
			}
		}
	}
}

// write ignores errors: the pipe must be emptied regardless, or the child blocks.
func (p *pipes) write(to io.Writer, data []byte) {
	if len(data) > 0 {
		p.writing.Lock()
		defer p.writing.Unlock()
		_, _ = to.Write(data)
	}
}

func (p *pipes) drain() {
	for _, end := range p.writeEnds {
		_ = end.Close()
	}
	for _, end := range p.readEnds {
		_ = end.SetReadDeadline(time.Now().Add(pipeGrace)) // wakes a read that is already waiting
	}
	close(p.treeEnded)
	p.copying.Wait()
}
