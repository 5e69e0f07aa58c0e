package shim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
	"fixloop/internal/runner/probe"
)

const (
	// cannotRun is the status that shells give a program which they could not start.
	cannotRun = 127
	logLimit  = 1 << 20
)

// The check is in init so that every binary that can install a stand-in, test
// binaries included, can also be one.
func init() {
	if len(os.Args) < 4 || os.Args[1] != standInFlag {
		return
	}
	status, err := standIn(os.Args[2], os.Args[3:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "fixloop:", err)
		status = cannotRun
	}
	os.Exit(status)
}

func standIn(scratch string, args []string) (int, error) {
	dir, err := project.Workdir()
	if err != nil {
		return 0, err
	}
	folders := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool { return folder == binOf(scratch, args[0]) })
	path := strings.Join(folders, string(os.PathListSeparator))
	command := runner.Command{Args: args, Dir: dir}
	owner, call, _ := known.Parse(command)
	current := os.Getenv(probe.RunVariable)
	if !call.IsDirect() && slices.Contains(owner.StandIns, args[0]) {
		becomeScript(command, scratch, path)
	}
	isScripts := (current == "" || current == filepath.Dir(scratch)) && os.Getenv(probe.InsideVariable) == ""
	for _, r := range known.Runners() {
		if !isScripts || r.Around == nil || !slices.Contains(r.StandIns, args[0]) {
			continue
		}
		if after := r.Around(command, filepath.Dir(scratch)); after != nil {
			defer after()
			if !call.IsDirect() {
				return runUnheard(command, path)
			}
		}
	}
	if !isScripts || !call.IsDirect() {
		return 0, becomeReal(args, dir, path)
	}

	var script settings
	content, err := os.ReadFile(filepath.Join(scratch, settingsFile))
	if err = errors.Join(err, json.Unmarshal(content, &script)); err != nil {
		return 0, err
	}
	// The other runners' probes and stand-ins are of no use to this one's tests.
	variables := append(script.Wrapping.Unwrap(os.Environ()), probe.RunVariable+"="+script.Wrapping.Folder, probe.InsideVariable+"=shim", "PWD="+dir)
	if call.Mixed {
		overheard := filepath.Join(scratch, owner.Names[0]) // the folder keeps it out of reruns
		variables = append(os.Environ(), "PATH="+path, "PWD="+dir, overheardVariable+"="+overheard)
	}
	launch := runner.Launch{
		Site:    runner.Site{Root: script.Root, Workdir: dir, Environ: variables},
		Command: command,
		Context: context.Background(), // a stand-in is ended with its script
		Direct:  true, Shimmed: true, Cover: script.Cover, Fresh: script.Fresh,
	}
	if launch.Scratch, err = os.MkdirTemp(scratch, "run-"); err != nil {
		return 0, err
	}
	events, err := os.OpenFile(filepath.Join(scratch, probe.EventsFile), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return 0, err
	}
	return listen(call, launch, &relay{to: json.NewEncoder(events), prefix: filepath.Base(launch.Scratch)})
}

// runUnheard runs a program of which the stand-in needs only the end.
func runUnheard(command runner.Command, path string) (int, error) {
	_, status, err := process.RunInline(process.Spec{
		Args: command.Args, Dir: command.Dir, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Env: append(os.Environ(), "PATH="+path),
	})
	return status, err
}

// becomeReal replaces this process with the program that the script meant. The
// stand-in leaves PATH with it, so that a version manager's own shim, which looks
// for the next program of its name, cannot find ours again.
func becomeReal(args []string, dir, path string) error {
	if err := os.Setenv("PATH", path); err != nil {
		return err
	}
	program, err := process.LookPath(args[0], dir, os.Environ())
	if err != nil {
		return err
	}
	return syscall.Exec(program, args, os.Environ())
}

// becomeScript is becomeReal for a program whose scripts call it again, as `bun run` does, so the
// stand-in stays on PATH. It returns if the call has come back to us from a version manager's shim.
func becomeScript(command runner.Command, scratch, path string) {
	const variable = "FIXLOOP_PASSED"
	program, err := process.LookPath(command.Args[0], command.Dir, []string{"PATH=" + path})
	passed := scratch + " " + program + " " + command.Shell("") // the folder keeps it out of reruns
	if err == nil && os.Getenv(variable) != passed && os.Setenv(variable, passed) == nil {
		// Given only its name, Python would look for its environment beside the stand-in.
		args := append([]string{program}, command.Args[1:]...)
		_ = syscall.Exec(program, args, os.Environ()) // becomeReal will name any fault
	}
}

func listen(to runner.Call, launch runner.Launch, events *relay) (int, error) {
	log := &clip.Buffer{Limit: logLimit}
	launch.Emit, launch.Stdout, launch.Stderr = events.emit, io.MultiWriter(log, os.Stdout), io.MultiWriter(log, os.Stderr)
	if sameFile(os.Stdout, os.Stderr) {
		launch.Stderr = launch.Stdout // so they share a pipe, which keeps their order
	}
	session, err := to.Attach(launch)
	if err != nil {
		events.emit(event.Event{Type: event.Error, Text: err.Error()})
		return 0, err
	}
	// A reader that has gone, as in `go test | head`, must not end the run unreported.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	spec := launch.Spec(session)
	spec.Stdin = os.Stdin
	exit, status, err := process.RunInline(spec)
	if err != nil {
		events.emit(event.Event{Type: event.Error, Text: err.Error()})
	}
	if session.Finish != nil {
		session.Finish(runner.Ending{Exit: exit, Log: log.String()})
	}
	events.close(launch.Command, exit)
	keepPrinted(filepath.Dir(launch.Scratch), log.String())
	return status, err
}

func sameFile(a, b *os.File) bool {
	first, err := a.Stat()
	second, err2 := b.Stat()
	return err == nil && err2 == nil && os.SameFile(first, second)
}

// relay writes a runner's events for the fixloop that runs the script.
type relay struct {
	mu     sync.Mutex
	to     *json.Encoder
	prefix string
	heard  bool
	// end is held back until the exit status is known, which the script may hide.
	end *event.Event
}

func (r *relay) emit(e event.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e.Run = r.prefix + "/" + e.Run
	r.heard = true
	if e.Invocation != nil {
		e.Invocation.Environ = os.Environ()
	}
	if r.end != nil && e.Type == event.RunStarted {
		r.write(r.end)
		r.end = nil
	}
	if e.Type != event.RunEnded {
		r.write(&e)
		return
	}
	r.write(r.end)
	r.end = &e
}

func (r *relay) close(command runner.Command, exit process.Exit) {
	if !r.heard {
		r.write(&event.Event{Type: event.Error, Text: fmt.Sprintf("`%s` ended (%s) with no results", command.Shell(command.Dir), exit.Status)})
	}
	if r.end != nil {
		r.end.Exit = exit.Code
		r.write(r.end)
	}
}

// write keeps back the run's end once any event is lost, so that the run cannot pass.
func (r *relay) write(e *event.Event) {
	if e != nil && r.to != nil && r.to.Encode(e) != nil {
		r.to = nil
	}
}
