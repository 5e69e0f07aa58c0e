package cli

import (
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"fixloop/internal/base/process"
	"fixloop/internal/report"
	"fixloop/internal/result/render"
	"fixloop/internal/result/view"
	"fixloop/internal/run"
)

const (
	redrawInterval = 100 * time.Millisecond
	eraseLine      = "\r\x1b[K"
)

// progress is what appears on stderr during a run.
type progress struct {
	to      io.Writer
	writing sync.Mutex
	drawn   bool
	stopped chan struct{}
	drawing sync.WaitGroup
}

// startProgress makes options feed the progress line and --stream.
func (a *app) startProgress(options *run.Options) *progress {
	p := &progress{to: a.stderr, stopped: make(chan struct{})}
	if a.config.Stream {
		options.OnFailure = func(failure report.Failure) {
			single := view.Apply(&report.Report{Failures: []report.Failure{failure}}, nil, a.config.Options)
			for _, listed := range single.Failures {
				p.print(render.Block(&listed, a.colours(a.stderr)), false)
			}
		}
	}
	if a.isTerminal(a.stderr) && !a.config.Quiet {
		tally := &run.Tally{Started: time.Now()}
		options.OnTest = tally.Count
		p.drawing.Go(func() { p.draw(tally) })
	}
	return p
}

func (p *progress) draw(tally *run.Tally) {
	for {
		select {
		case <-p.stopped:
			p.print("", false)
			return
		case <-time.After(redrawInterval):
			p.print(tally.String(), true)
		}
	}
}

// print writes text in place of the progress line.
func (p *progress) print(text string, transient bool) {
	p.writing.Lock()
	defer p.writing.Unlock()
	if p.drawn {
		text = eraseLine + text
	}
	p.drawn = transient
	_, _ = io.WriteString(p.to, text)
}

func (p *progress) stop() {
	close(p.stopped)
	p.drawing.Wait()
}

func (a *app) isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && process.Getenv(a.environ, "TERM") != "dumb"
}

func (a *app) colours(w io.Writer) bool {
	return a.isTerminal(w) && process.Getenv(a.environ, "NO_COLOR") == ""
}
