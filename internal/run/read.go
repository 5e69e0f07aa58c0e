package run

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/plan"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
)

// headSize is how much of a file is looked at to tell its format.
const headSize = 1 << 20

// readSize spares the system calls that the 4 KB reads of a transform would make.
const readSize = 128 << 10

// Reading is one call of `fixloop read`.
type Reading struct {
	Workdir string
	Environ []string
	// Files are read in turn and merged. "-" is Stdin.
	Files []string
	Stdin io.Reader
	Options
}

// Read reports on results that exist, and stores the report as the project's last.
func Read(ctx context.Context, reading Reading) Result {
	plan := plan.Plan{Site: runner.Site{Root: known.NearestRoot(reading.Workdir), Workdir: reading.Workdir, Environ: reading.Environ}}
	in := &inputs{Reading: reading, job: begin(plan, reading.Options)}
	in.collector = collect.New(in.job.observer())
	in.collector.Shelve()
	for _, name := range reading.Files {
		if err := in.read(ctx, name); err != nil {
			in.collector.Distrust(fmt.Sprintf("%s: %v", inputName(name), err))
		}
		in.collector.InputEnded(inputName(name))
	}
	outcome, failures := in.collector.OutcomeInParts()
	whole := in.job.ReportInParts(outcome, failures, reading.AllowEmpty)
	if len(in.reports) > 0 {
		in.merge(whole, slices.Clone(outcome.Errors))
	}
	whole.Run.Inputs = reading.Files
	return in.job.finish(whole, nil)
}

func inputName(name string) string {
	if name == "-" {
		return "standard input"
	}
	return name
}

// inputs gathers events from the runners' formats, and whole reports from ours.
type inputs struct {
	Reading
	job       *job
	collector *collect.Collector
	reports   []*report.Report
	// latest holds each event in turn, so that none needs memory of its own.
	latest event.Event
}

func (in *inputs) add(e event.Event) {
	in.latest = e
	in.collector.Add(&in.latest)
}

func (in *inputs) read(ctx context.Context, name string) error {
	source := in.Stdin
	if name != "-" {
		file, err := os.Open(project.Abs(in.Workdir, name))
		if err != nil {
			return errors.Unwrap(err)
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	text := bufio.NewReaderSize(asUTF8(interruptible(ctx, source)), headSize)

	// The head grows only as far as it must, so that a live stream is heard at once.
	for size := 1; ; size = text.Buffered() + 1 {
		_, err := text.Peek(size)
		head, _ := text.Peek(text.Buffered())
		if isReport(head) {
			return in.readReport(text)
		}
		for _, r := range known.Runners() {
			if r.Reads != nil && r.Reads(head) {
				return r.Read(text, in.job.plan.Site, in.add)
			}
		}
		switch {
		case err == nil:
		case !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull):
			return err
		case len(bytes.TrimSpace(head)) == 0:
			return errors.New("it is empty")
		default:
			return errors.New("it is not the output of `go test -json`, JUnit XML or a JSON report of fixloop")
		}
	}
}

// asUTF8 drops a byte order mark, and converts the UTF-16 that PowerShell writes.
func asUTF8(file io.Reader) io.Reader {
	return transform.NewReader(bufio.NewReaderSize(file, readSize), unicode.BOMOverride(transform.Nop))
}

// interruptible lets a signal end a read from a pipe that stays open and silent.
func interruptible(ctx context.Context, source io.Reader) io.Reader {
	if file, isFile := source.(*os.File); isFile {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return stoppable{ctx, source}
		}
	}
	from, to := io.Pipe()
	context.AfterFunc(ctx, func() { to.CloseWithError(context.Cause(ctx)) })
	go func() {
		_, err := io.Copy(to, source)
		to.CloseWithError(err)
	}()
	return from
}

type stoppable struct {
	ctx    context.Context
	source io.Reader
}

func (s stoppable) Read(p []byte) (int, error) {
	if s.ctx.Err() != nil {
		return 0, context.Cause(s.ctx)
	}
	return s.source.Read(p)
}
