package process

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// RunInline runs a child as a shell does, for a process that stands in for it. The child
// stays in our process group and gets our signals, and what it leaves running is left alone.
// status is what a shell would make of its end.
func RunInline(spec Spec) (exit Exit, status int, err error) {
	output := pipes{heirs: [2]*os.File{os.Stdout, os.Stderr}}
	defer output.drain()
	cmd, err := spec.command(&output)
	if err != nil {
		return Exit{}, 0, err
	}
	signals := make(chan os.Signal, 1)
	for _, each := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(each) {
			signal.Notify(signals, each)
		}
	}
	if err := cmd.Start(); err != nil {
		return Exit{}, 0, fmt.Errorf("cannot start %s: %w", spec.Args[0], err)
	}
	for exited, stopped := waitFor(cmd), false; ; stopped = true {
		select {
		case received := <-signals:
			forward(received, cmd)
		case <-exited:
			return exitOf(cmd, stopped), shellStatus(cmd.ProcessState), nil
		}
	}
}

// forward holds back an interrupt. Most are sent to the whole group, and a second one would cut the child's clean-up short.
func forward(received os.Signal, to *exec.Cmd) {
	var delay time.Duration
	if received == os.Interrupt {
		delay = stopGrace
	}
	time.AfterFunc(delay, func() { _ = to.Process.Signal(received) }) // it may have ended
}

func shellStatus(state *os.ProcessState) int {
	if status, known := state.Sys().(syscall.WaitStatus); known && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
