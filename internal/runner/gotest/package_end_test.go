package gotest_test

import (
	"bytes"
	"io"
	"os/exec"
	"slices"
	"testing"

	"fixloop/internal/base/process"
	"fixloop/internal/casetest"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/gotest"
)

// hear runs a command with the adapter attached, and returns its events by type.
func hear(t *testing.T, p *casetest.Project, launch runner.Launch) map[event.Type][]event.Event {
	t.Helper()
	casetest.Slow(t)
	events := map[event.Type][]event.Event{}
	launch.Site = runner.Site{Root: p.Root, Workdir: p.Root, Environ: p.Environ}
	launch.Command.Dir, launch.Direct = p.Root, true
	launch.Stdout, launch.Stderr = io.Discard, io.Discard
	launch.Emit = func(e event.Event) { events[e.Type] = append(events[e.Type], e) }
	call, _ := gotest.New().Parse(launch.Command)
	session, err := call.Attach(launch)
	if err != nil {
		t.Fatal(err)
	}
	exit, err := process.Run(t.Context(), launch.Spec(session))
	if err != nil {
		t.Fatal(err)
	}
	session.Finish(runner.Ending{Exit: exit})
	return events
}

func goTest(args ...string) runner.Launch {
	return runner.Launch{Command: runner.Command{Args: append([]string{"go", "test"}, args...)}}
}

const twoPasses = `-- go.mod --
module example.com/shop
-- cart/cart_test.go --
package cart

import "testing"

func TestTable(t *testing.T) {
	t.Run("a", func(*testing.T) {})
	t.Run("b", func(*testing.T) {})
}

func TestLater(t *testing.T) { t.Skip() }
`

func TestCachedPackage(t *testing.T) {
	t.Parallel()
	p := casetest.New(t, twoPasses)
	p.Environ = append(p.Environ, "GOFLAGS=")
	if got := hear(t, p, goTest("./..."))[event.Cached]; got != nil {
		t.Fatalf("the first run is cached: %+v", got)
	}
	events := hear(t, p, goTest("./..."))
	cached := events[event.Cached]
	if len(cached) != 1 || cached[0].Replayed != 2 {
		t.Fatalf("got %+v, want one package with two passes", cached)
	}
	call, _ := gotest.New().Parse(goTest("./...").Command)
	again := call.Rerun(p.Root, []event.Test{cached[0].Test})
	if want := []string{"go", "test", "./cart"}; len(again) != 1 || !slices.Equal(again[0].Args, want) {
		t.Errorf("got %v, want %v", again, want)
	}

	saving := exec.Command("go", "test", "-json", "-fullpath", "./...")
	saving.Dir, saving.Env = p.Root, p.Environ
	saved, _ := saving.Output()
	replayed := 0
	err := gotest.New().Read(bytes.NewReader(saved), runner.Site{Root: p.Root, Workdir: p.Root}, func(e event.Event) { replayed += e.Replayed })
	if err != nil || replayed != 2 {
		t.Errorf("a saved stream has %d cached passes (%v), want 2", replayed, err)
	}
}

func TestFreshRunIsNeverCached(t *testing.T) {
	t.Parallel()
	p := casetest.New(t, twoPasses)
	environ := p.Environ
	for _, tc := range []struct{ flag, defaults string }{
		{"-short", ""},
		{"-count=2", ""},
		{"-short", "-count=2"},
	} {
		p.Environ = append(slices.Clip(environ), "GOFLAGS="+tc.defaults)
		launch := goTest("./...", tc.flag)
		hear(t, p, launch)
		launch.Fresh = true
		if events := hear(t, p, launch); events[event.Cached] != nil || events[event.TestEnded] == nil {
			t.Errorf("%+v: no test really ran", tc)
		}
	}
}

func TestCheckInTestMain(t *testing.T) {
	t.Parallel()
	p := casetest.Unpack(t, "testdata/cases/testmain-fails-after-pass.txtar")
	isCheck := func(pattern string) {
		t.Helper()
		if got := hear(t, p, goTest("-run", pattern))[event.Failure]; len(got) != 1 || !got[0].Check {
			t.Errorf("-run %s: got %+v, want one check", pattern, got)
		}
	}
	isCheck("TestOK")
	isCheck("TestNone")
	p.Edit("shop_test.go", "os.Exit(1)", "panic(os.ErrClosed)")
	isCheck("TestOK")
}

func TestFailedTestMayHideACheckInTestMain(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]bool{"testmain-swallows-failure": true, "several-errors": false} {
		p := casetest.Unpack(t, "testdata/cases/"+name+".txtar")
		if got := hear(t, p, goTest("./..."))[event.RunEnded][0].Bailed; got != want {
			t.Errorf("%s: Bailed is %t", name, got)
		}
	}
}
