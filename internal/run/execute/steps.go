package execute

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/result/diagnostic"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
	"fixloop/internal/runner/shim"
)

const (
	// keptOutput bounds the output that is searched for errors.
	keptOutput = 2 << 20
	// briefStep is the life of a process that only tidies up after a failure, as rm does.
	briefStep = 30 * time.Millisecond
)

// sequencers are the programs whose children are a script's steps.
var sequencers = strings.Fields("sh ash bash dash ksh zsh make gmake just task")

// steps follows a script, to tell the output of its last step from that of those before.
type steps struct {
	mu     sync.Mutex
	chunks []chunk
	size   int
	// sequencing holds the processes that are sequencers.
	sequencing map[int]bool
	last       step
}

type chunk struct {
	read time.Time
	text string
}

type step struct {
	seen time.Time
	dir  string
	args []string
}

// record keeps the end of the script's output.
func (s *steps) record(p []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chunks = append(s.chunks, chunk{time.Now(), string(p)})
	s.size += len(p)
	for s.size > keptOutput {
		s.size -= len(s.chunks[0].text)
		s.chunks = s.chunks[1:]
	}
}

// see suits process.Spec's Watch.
func (s *steps) see(program process.Program) {
	// A shell may become its last command.
	isStep := s.sequencing[program.Parent] || s.sequencing[program.PID]
	s.sequencing[program.PID] = slices.Contains(sequencers, runner.Program(program.Args[0]))
	if !isStep {
		return
	}
	seen := time.Now()
	time.AfterFunc(briefStep, func() {
		dir, err := os.Readlink("/proc/" + strconv.Itoa(program.PID) + "/cwd")
		s.mu.Lock()
		defer s.mu.Unlock()
		if err == nil && !seen.Before(s.last.seen) {
			s.last = step{seen, dir, program.Args}
		}
	})
}

// lastStep returns the last one that was seen.
func (s *steps) lastStep() step {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.last
}

// outputAfter returns what was read after all the given times.
func (s *steps) outputAfter(times ...time.Time) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var output strings.Builder
	for _, c := range s.chunks {
		if !slices.ContainsFunc(times, func(t time.Time) bool { return !c.read.After(t) }) {
			output.WriteString(c.text)
		}
	}
	return output.String()
}

// lastOutput returns what the step that ended a script printed. It needs the launch's folder.
func (l *launch) lastOutput() string {
	output := l.steps.outputAfter(l.lastRecord(), l.steps.lastStep().seen)
	for i := range l.sessions {
		output = shim.AfterRunner(filepath.Join(l.folder, strconv.Itoa(i)), output)
	}
	return output
}

// diagnose finds the errors in the last step's output, or in that of the step's failed tasks.
func (l *launch) diagnose(output string) diagnostic.Findings {
	last := l.steps.lastStep()
	if l.Script.Tolerates(last.args) {
		return diagnostic.Findings{} // what failed is a later step, too brief to be seen
	}
	files := &diagnostic.Files{Root: l.Root, Project: os.DirFS(l.Root), Dirs: []string{l.Command.Dir, l.Root}}
	if last.dir != "" {
		files.Dirs = slices.Insert(files.Dirs, 0, last.dir)
	}
	files.List = sync.OnceValue(func() []string {
		listed, _ := project.Files(context.Background(), l.Root) // a path that cannot be resolved is no error
		return listed
	})
	if found, hasTasks := diagnostic.InTasks(l.steps.outputAfter(), output, files); hasTasks {
		return found
	}
	return diagnostic.In(output, files)
}

// lastRecord returns when a probe last wrote. What was printed before that is a runner's or an earlier step's.
// The events themselves are read too late to tell.
func (l *launch) lastRecord() (last time.Time) {
	for i := range l.sessions {
		info, err := os.Stat(filepath.Join(l.folder, strconv.Itoa(i), probe.EventsFile))
		if err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}
