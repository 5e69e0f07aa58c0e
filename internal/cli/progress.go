package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"fixloop/internal/event"
	"fixloop/internal/process"
	"fixloop/internal/render"
	"fixloop/internal/report"
	"fixloop/internal/testrun"
	"fixloop/internal/view"
)

const (
	redrawInterval = 100 * time.Millisecond
	eraseLine      = "\r\x1b[K"
)

// progress is what appears on stderr during a run.
type progress struct {
	to             io.Writer
	passed, failed atomic.Int64
	writing        sync.Mutex
	drawn          bool
	stopped        chan struct{}
	drawing        sync.WaitGroup
}

// startProgress makes options feed the progress line and --stream.
func (a *app) startProgress(options *testrun.Options) *progress {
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
		options.OnTest = p.count
		p.drawing.Go(p.draw)
	}
	return p
}

func (p *progress) count(status event.Status) {
	switch status {
	case event.Passed:
		p.passed.Add(1)
	case event.Failed:
		p.failed.Add(1)
	default:
	}
}

func (p *progress) draw() {
	for started := time.Now(); ; {
		select {
		case <-p.stopped:
			p.print("", false)
			return
		case <-time.After(redrawInterval):
			p.print(fmt.Sprintf("%d passed, %d failed  %s", p.passed.Load(), p.failed.Load(), time.Since(started).Truncate(time.Second)), true)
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
