package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestStartsAreCountedWithoutFanotifyToo(t *testing.T) {
	for _, refused := range []bool{false, true} {
		program := filepath.Join(t.TempDir(), "true")
		if err := exec.Command("cp", "/bin/true", program).Run(); err != nil {
			t.Skip(err)
		}
		starts := NewStarts()
		defer starts.Close()
		if refused {
			_ = unix.Close(starts.execs)
			starts.execs = -1
		}
		starts.Add(program)
		for range 2 {
			_ = exec.Command(program).Run()
		}
		_ = os.Remove(program)
		if got := starts.Take(); len(got) != 2 || got[0] != got[1] || starts.Take() != nil {
			t.Errorf("refused %v: got %q", refused, got)
		}
	}
}
