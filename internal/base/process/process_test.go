//go:build unix

package process

import (
	"bytes"
	"context"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

type writerFunc struct{ write func([]byte) }

func (w *writerFunc) Write(p []byte) (int, error) {
	w.write(p)
	return len(p), nil
}

func shell(script string) Spec {
	return Spec{Args: []string{"sh", "-c", script}, Dir: "/", Env: os.Environ()}
}

func TestChildHasNoStdinAndItsStreamsStayInOrder(t *testing.T) {
	var output bytes.Buffer
	spec := shell("cat; echo a; echo b >&2; echo c; exit 3")
	spec.Stdout, spec.Stderr = &output, &output
	if exit, err := Run(t.Context(), spec); err != nil || exit.Code != 3 || output.String() != "a\nb\nc\n" {
		t.Errorf("got %+v, %v and %q", exit, err, output.String())
	}
}

func TestSlowWriterLosesNothing(t *testing.T) {
	written := 0
	spec := shell("echo; sleep 0.1; head -c 60000 /dev/zero")
	spec.Stdout = &writerFunc{func(p []byte) {
		written += len(p)
		time.Sleep(2 * pipeGrace)
	}}
	if _, err := Run(t.Context(), spec); err != nil || written != 60001 {
		t.Errorf("got %d bytes and %v", written, err)
	}
}

func TestProcessThatLeftTheTreeCannotHoldThePipe(t *testing.T) {
	if _, err := LookPath("setsid", "/", os.Environ()); err != nil {
		t.Skip(err)
	}
	var output bytes.Buffer
	spec := shell("setsid sleep 600 & echo $!; sleep 0.2")
	spec.Stdout = &output
	exit, err := Run(t.Context(), spec)
	if pid, _ := strconv.Atoi(strings.TrimSpace(output.String())); pid > 1 {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	if err != nil || exit.Code != 0 {
		t.Errorf("got %+v and %v", exit, err)
	}
}

func TestChildThatIgnoresTheInterruptIsKilled(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	spec := shell("trap '' INT; echo ready; sleep 600")
	spec.Stdout = &writerFunc{func([]byte) { stop() }}
	if exit, err := Run(ctx, spec); err != nil || !exit.Stopped || exit.Status != "signal: killed" {
		t.Errorf("got %+v and %v", exit, err)
	}
}

func TestOutputBeyondThePipesCapacityArrivesWholeAndInOrder(t *testing.T) {
	var output, want bytes.Buffer
	for i := 1; want.Len() < 3*pipeCapacity; i++ {
		want.WriteString(strconv.Itoa(i) + "\n")
	}
	spec := shell("echo 1; sleep 0.01; seq -f %.0f 2 " + strconv.Itoa(bytes.Count(want.Bytes(), []byte("\n"))))
	spec.Stdout, spec.Stderr = &output, &output
	if _, err := Run(t.Context(), spec); err != nil || !bytes.Equal(output.Bytes(), want.Bytes()) {
		t.Errorf("got %d of %d bytes and %v", output.Len(), want.Len(), err)
	}
}
