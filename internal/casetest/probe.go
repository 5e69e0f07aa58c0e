package casetest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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

func (p *Project) attach(to runner.Adapter, emit func(event.Event)) (runner.Launch, runner.Session) {
	p.t.Helper()
	scratch := p.t.TempDir()
	launch := runner.Launch{
		Site:    runner.Site{Root: p.Root, Workdir: p.Root, Environ: append(p.Environ, probe.RunVariable+"="+filepath.Dir(scratch))},
		Command: runner.Command{Args: p.Expect.Command, Dir: p.Root}, Direct: true, Scratch: scratch, Emit: emit,
	}
	session, err := to.Attach(launch)
	if err != nil {
		p.t.Fatal(err)
	}
	return launch, session
}

// Record runs the case's command, and leaves this machine's paths out of the result.
func (p *Project) Record(with runner.Adapter) Recording {
	p.t.Helper()
	launch, session := p.attach(with, func(event.Event) {})
	var output bytes.Buffer
	launch.Stdout, launch.Stderr = &output, &output
	exit, err := process.Run(p.t.Context(), launch.Spec(session))
	if err != nil {
		p.t.Fatal(err)
	}
	session.Finish(runner.Ending{})
	records := ReadFile(p.t, filepath.Join(launch.Scratch, probe.EventsFile))
	records = strings.NewReplacer(p.Root, "\x00", launch.Scratch, "/probe").Replace(records)
	records = strings.ReplaceAll(foreignPath.ReplaceAllString(records, `"/usr/$1`), "\x00", recordedIn)
	return Recording{Records: records, Log: strings.ReplaceAll(output.String(), p.Root, recordedIn), Code: exit.Code}
}

// Play reports on a recording, whose records arrive in chunks of the given size.
func (p *Project) Play(to runner.Adapter, recording Recording, size int) *report.Report {
	p.t.Helper()
	return p.Replay(recording.Code, func(emit func(event.Event)) {
		launch, session := p.attach(to, emit)
		file, err := os.OpenFile(filepath.Join(launch.Scratch, probe.EventsFile), os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			p.t.Fatal(err)
		}
		defer func() { _ = file.Close() }()
		WriteChunks(p.t, file, []byte(strings.ReplaceAll(recording.Records, recordedIn, p.Root)), size)
		exit := process.Exit{Code: recording.Code, Status: fmt.Sprint("exit status ", recording.Code)}
		session.Finish(runner.Ending{Exit: exit, Log: recording.Log})
	})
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
