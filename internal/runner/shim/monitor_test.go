package shim

import (
	"os"
	"path/filepath"
	"testing"

	"fixloop/internal/base/process"
	"fixloop/internal/base/script"
	"fixloop/internal/event"
)

func TestMonitorTellsAScriptsRunnerFromATests(t *testing.T) {
	goTest := []string{"/usr/local/go/bin/go", "test"}
	for name, c := range map[string]struct {
		programs []process.Program
		unheard  bool
	}{
		"by the script":    {[]process.Program{{PID: 2, Parent: 1, Args: goTest}}, true},
		"after an exec":    {[]process.Program{{PID: 2, Parent: 1, Args: []string{"sh"}}, {PID: 2, Parent: 1, Args: goTest}}, true},
		"not to test":      {[]process.Program{{PID: 2, Parent: 1, Args: []string{"go", "test", "-c"}}}, false},
		"by a stand-in":    {[]process.Program{{PID: 2, Parent: 1, Args: goTest, Environ: []string{"FIXLOOP_INSIDE=shim"}}}, false},
		"by a test, alone": {[]process.Program{{PID: 2, Parent: 1, Args: []string{"a.test"}, Environ: []string{"FIXLOOP_INSIDE=shim"}}, {PID: 3, Parent: 2, Args: goTest}}, false},
	} {
		monitor := NewMonitor(func(event.Event) {})
		for _, program := range c.programs {
			monitor.See(program)
		}
		if _, unheard := monitor.Unheard(); unheard != c.unheard {
			t.Errorf("%s: got %v", name, unheard)
		}
	}
}

func TestUnseenNamesOnlyARunnerThatTheScriptMayHaveRun(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "go.mod"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		text, heard string
		noted       bool
	}{{"/opt/bin/go test; pytest", "pytest", true}, {"go test", "go", false}, {"pytest; cargo test", "pytest", false}} {
		if _, noted := Unseen(script.Of([]string{"sh", "-c", c.text}, root), root, []string{c.heard}); noted != c.noted {
			t.Errorf("%s: got %v", c.text, noted)
		}
	}
}
