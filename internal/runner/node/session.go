package node

import (
	"embed"
	"io/fs"
	"path/filepath"
	"strings"

	"fixloop/internal/base/environ"
	"fixloop/internal/base/script"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

//go:embed probes/*js
var probes embed.FS

// Attach implements runner.Runner.
func (Runner) Attach(launch runner.Launch) (runner.Session, error) {
	return attach(launch, map[runner.Cover]string{runner.CoverTotal: "total", runner.CoverEach: "each"}[launch.Cover])
}

// The probes take these out of the environment. See probes/options.cjs.
const (
	// taskVariable tells what is wanted beside results. See probes/unit.cjs.
	taskVariable = "FIXLOOP_NODE_TASK"
	// withheldVariable says that the script of a workspace's package must find optionsVariable unset.
	withheldVariable = "FIXLOOP_NODE_WITHHELD"
)

const optionsVariable = "NODE_OPTIONS"

func attach(launch runner.Launch, task string) (runner.Session, error) {
	files, err := fs.Sub(probes, "probes")
	if err == nil {
		err = probe.Install(launch.Scratch, files)
	}
	if err != nil {
		return runner.Session{}, err
	}
	s := newSession(launch)
	stop, err := probe.Follow(launch.Scratch, s.hear)
	if err != nil {
		return runner.Session{}, err
	}
	finish := func(ending runner.Ending) {
		if err := stop(); err != nil {
			launch.Emit(event.Event{Type: event.Error, Text: err.Error()})
		}
		s.finish(ending)
	}
	// The project's own preloads come first, since Yarn's makes packages loadable.
	loader := environ.Loader{Variable: optionsVariable, Text: preloadOption(launch.Scratch), Separator: " ", Programs: []string{"node"}}
	attached := runner.Session{Loaders: []environ.Loader{loader}, Finish: finish}
	if (Runner{}).Claims(launch.Command.Args) != runner.Unclaimed {
		attached.Args, attached.Env = asInScript(launch.Command, launch.Site)
	}
	if task != "" {
		attached.Env = append(attached.Env, taskVariable+"="+task)
	}
	if !launch.Direct && memberReadsOptions(launch.Command.Dir) {
		attached.Env = append(attached.Env, withheldVariable+"=1")
	}
	return attached, nil
}

// memberReadsOptions looks at the scripts of a workspace's packages, which the root's own do not name.
func memberReadsOptions(dir string) bool {
	if m, _ := readManifest(dir); !m.isWorkspace() {
		return false
	}
	for m := range members(dir) {
		if script.Of([]string{"npm"}, m.dir).Reads(optionsVariable) {
			return true
		}
	}
	return false
}

// preloadOption is quoted in the way of NODE_OPTIONS.
func preloadOption(scratch string) string {
	return `--require "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(scratch, "preload.cjs")) + `"`
}

// session hands the records of one command to the runs that they belong to.
type session struct {
	launch runner.Launch
	runs   []*run
	byID   map[string]*run
}

func newSession(launch runner.Launch) *session {
	return &session{launch: launch, byID: map[string]*run{}}
}

func (s *session) hear(rec record) {
	r, known := s.byID[rec.Run]
	if !known {
		name, _, _ := strings.Cut(rec.Run, ":")
		t, found := toolNamed(name)
		if !found {
			s.launch.Emit(event.Event{Type: event.Error, Text: "a probe wrote of the unknown runner " + name})
			return
		}
		r = newRun(rec.Run, t, s.launch)
		s.runs, s.byID[rec.Run] = append(s.runs, r), r
	}
	r.take(rec)
}

func (s *session) finish(ending runner.Ending) {
	for _, r := range s.runs {
		r.close(ending)
	}
}
