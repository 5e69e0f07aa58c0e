package node

import (
	"os"
	"path/filepath"
	"testing"

	"fixloop/internal/event"
	"fixloop/internal/runner"
)

func TestASavedPageHidesAPasswordThatALaterTestTypes(t *testing.T) {
	launch := runner.Launch{Site: runner.Site{Root: t.TempDir()}, Scratch: t.TempDir(), Emit: func(event.Event) {}}
	if err := os.WriteFile(filepath.Join(launch.Scratch, "a.html"), []byte(`<p data-test="a">test</p>`), 0o600); err != nil {
		t.Fatal(err)
	}
	r := newRun(playwright(), launch)
	var failure event.Event
	r.pages.attach(&failure, "a", "")
	r.pages.hide("test")
	r.pages.finish()
	if page, err := os.ReadFile(failure.Artifacts["html"]); string(page) != `<p data-test="a">[redacted password]</p>` {
		t.Errorf("got %s, %v", page, err)
	}
}
