package node_test

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/base/process"
	"fixloop/internal/casetest"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/node"
	"fixloop/internal/runner/probe"
)

// TestUnitRecordings needs no runner, except to record again with FIXLOOP_UPDATE=1.
func TestUnitRecordings(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		"jest/nested-each-and-duplicates", "jest/typescript-lines", "jest/worker-exits", "jest/process-exit-zero",
		"vitest/broken-suites", "vitest/projects-only-and-values", "vitest/snapshot-bigint-circular",
		"mocha/late-errors", "mocha/only-retry-and-rejection", "nodetest/hooks-and-hangs",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			archive, base := filepath.Join("testdata", name+".txtar"), filepath.Join("testdata", "recorded", strings.ReplaceAll(name, "/", "-"))
			if casetest.Updating() {
				casetest.Golden(t, base+".jsonl", recordProbe(t, casetest.Unpack(t, archive)))
			}
			recording, err := os.ReadFile(base + ".jsonl")
			if err != nil {
				t.Fatal(err)
			}
			p := casetest.Unpack(t, archive)
			recording = bytes.ReplaceAll(recording, []byte("$ROOT"), []byte(filepath.ToSlash(p.Root)))
			for _, size := range []int{7, 1 << 30} {
				got := p.Replay(0, func(emit func(event.Event)) { replayProbe(t, p, recording, size, emit) })
				p.Check(got)
				casetest.GoldenReport(t, base+".json", got)
			}
		})
	}
}

func launchOf(t *testing.T, p *casetest.Project, emit func(event.Event)) runner.Launch {
	scratch, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	environ := append(slices.Clone(p.Environ), probe.RunVariable+"="+filepath.Dir(scratch), probe.InsideVariable+"=")
	return runner.Launch{
		Site:    runner.Site{Root: p.Root, Workdir: p.Workdir, Environ: environ},
		Command: runner.Command{Args: p.Expect.Command, Dir: p.Workdir},
		Direct:  true, Scratch: scratch, Emit: emit, Stdout: io.Discard, Stderr: io.Discard,
	}
}

func replayProbe(t *testing.T, p *casetest.Project, recording []byte, size int, emit func(event.Event)) {
	launch := launchOf(t, p, emit)
	session, err := node.New().Listen(launch)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Finish(runner.Ending{})
	file, err := os.OpenFile(filepath.Join(launch.Scratch, probe.EventsFile), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	casetest.WriteChunks(t, file, recording, size)
}

// recordProbe returns what the probe writes, less all that is of this machine.
func recordProbe(t *testing.T, p *casetest.Project) string {
	p.LinkNodeModules("js")
	launch := launchOf(t, p, func(event.Event) {})
	written := runProbe(t, launch)
	modules, _ := filepath.EvalSymlinks(filepath.Join(p.Root, "node_modules"))
	text := strings.NewReplacer(p.Root, "$ROOT", modules, "$ROOT/node_modules", launch.Scratch, "/scratch").Replace(string(written))
	return regexp.MustCompile(`("run":"\w+):\d+:\d+"`).ReplaceAllString(text, `$1:1:1"`)
}

// runProbe runs a launch, and returns what the probe wrote, less the environment.
func runProbe(t *testing.T, launch runner.Launch) []byte {
	session, err := node.New().Listen(launch)
	if err != nil {
		t.Fatal(err)
	}
	if _, err = process.Run(t.Context(), launch.Spec(session)); err != nil {
		t.Fatal(err)
	}
	session.Finish(runner.Ending{})
	written, _ := os.ReadFile(filepath.Join(launch.Scratch, probe.EventsFile))
	first, rest, _ := bytes.Cut(written, []byte("\n"))
	var launched map[string]any
	if err := json.Unmarshal(first, &launched); err != nil {
		t.Fatal(err)
	}
	delete(launched["data"].(map[string]any), "env")
	first, _ = json.Marshal(launched)
	return slices.Concat(first, []byte("\n"), rest)
}
