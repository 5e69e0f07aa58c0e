package casetest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/base/process"
	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

// recordedIn stands for the project's root in a recording.
const recordedIn = "/project"

// foreignPath matches the folders of a path that is outside the project.
var foreignPath = regexp.MustCompile(`"/(?:[^"/ ]+/)*((?:lib|bin)/)`)

// Recording is a run of a runner that has a probe.
type Recording struct {
	// Records is what the probe wrote, and Log what the command printed.
	Records, Log string
	Code         int
}

// Call parses a command, given with spaces between its words, that the runner must know.
func (p *Project) Call(with runner.Runner, line string) runner.Call {
	p.t.Helper()
	call, found := with.Parse(runner.Command{Args: strings.Fields(line), Dir: p.Root})
	if !found {
		p.t.Fatalf("%s is no command of %s", line, with.Names)
	}
	return call
}

// Units lists the test files of a command, and returns the call that reruns them.
func (p *Project) Units(with runner.Runner, line string) (runner.Call, []event.Test) {
	p.t.Helper()
	at := runner.Site{Root: p.Root, Workdir: p.Root, Environ: p.Environ}
	own, units, err := p.Call(with, line).List(p.t.Context(), at)
	if err != nil {
		p.t.Fatal(err)
	}
	call, _ := with.Parse(own)
	return call, units
}

// Claim says what a runner takes a command for: "direct", "script" or nothing.
func Claim(of runner.Runner, line string) string {
	call, found := of.Parse(runner.Command{Args: strings.Fields(line)})
	switch {
	case !found:
		return ""
	case call.IsDirect():
		return "direct"
	}
	return "script"
}

func (p *Project) attach(to runner.Runner, emit func(event.Event)) (runner.Launch, runner.Session) {
	p.t.Helper()
	scratch, _ := filepath.EvalSymlinks(p.t.TempDir())
	environ := append(slices.Clone(p.Environ), probe.RunVariable+"="+filepath.Dir(scratch))
	command := runner.Command{Args: p.Expect.Command, Dir: p.Workdir}
	call, _ := to.Parse(command)
	launch := runner.Launch{
		Site:    runner.Site{Root: p.Root, Workdir: p.Workdir, Environ: environ},
		Command: command, Direct: call.IsDirect(), Scratch: scratch, Emit: emit,
	}
	session, err := to.Listen(launch)
	if err != nil {
		p.t.Fatal(err)
	}
	return launch, session
}

// Record runs the case's command, and leaves this machine's paths out of the result.
func (p *Project) Record(with runner.Runner) Recording {
	p.t.Helper()
	launch, session := p.attach(with, func(event.Event) {})
	var output bytes.Buffer
	launch.Stdout, launch.Stderr = &output, &output
	exit, err := process.Run(p.t.Context(), launch.Spec(session))
	if err != nil {
		p.t.Fatal(err)
	}
	session.Finish(runner.Ending{})
	portable := strings.NewReplacer(p.Root, recordedIn, launch.Scratch, "/probe")
	records := ReadFile(p.t, filepath.Join(launch.Scratch, probe.EventsFile))
	return Recording{Records: portable.Replace(records), Log: portable.Replace(output.String()), Code: exit.Code}
}

// Play reports on a recording, whose records arrive in chunks of the given size.
func (p *Project) Play(to runner.Runner, recording Recording, size int) *report.Report {
	p.t.Helper()
	here := strings.NewReplacer(recordedIn, p.Root)
	return p.Replay(recording.Code, func(emit func(event.Event)) {
		launch, session := p.attach(to, emit)
		file, err := os.OpenFile(filepath.Join(launch.Scratch, probe.EventsFile), os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			p.t.Fatal(err)
		}
		defer func() { _ = file.Close() }()
		WriteChunks(p.t, file, []byte(here.Replace(recording.Records)), size)
		exit := process.Exit{Code: recording.Code, Status: fmt.Sprint("exit status ", recording.Code)}
		session.Finish(runner.Ending{Exit: exit, Log: here.Replace(recording.Log)})
	})
}

// PlayFailed reports on a command whose probe wrote records, and which printed log and failed.
func (p *Project) PlayFailed(to runner.Runner, records, log string) *report.Report {
	p.t.Helper()
	return p.Play(to, Recording{Records: records, Log: log, Code: 1}, len(records)+1)
}

// RecordStream records the case as stem.jsonl, and returns what its command printed.
func (p *Project) RecordStream(with runner.Runner, stem string) (log string) {
	p.t.Helper()
	recording := p.Record(with)
	Golden(p.t, stem+".jsonl", foreignPath.ReplaceAllStringFunc(recording.Records, func(path string) string {
		if strings.HasPrefix(path, `"`+recordedIn+"/") {
			return path
		}
		return foreignPath.ReplaceAllString(path, `"/usr/$1`)
	}))
	return recording.Log
}

// CheckStream plays stem.jsonl, and any log in stem.txt, in chunks of every size.
// The report must be what the case expects, and equal stem.golden.json.
func (p *Project) CheckStream(to runner.Runner, stem string) {
	p.t.Helper()
	log, _ := os.ReadFile(stem + ".txt")
	recording := Recording{Records: ReadFile(p.t, stem+".jsonl"), Log: string(log), Code: 1}
	for _, size := range ChunkSizes {
		got := p.Play(to, recording, size)
		p.Check(got)
		GoldenReport(p.t, stem+".golden.json", got)
	}
}

// ReadFile returns the text of a file that must exist.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
