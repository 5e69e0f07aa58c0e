package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/natefinch/atomic"

	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/report"
	"fixloop/internal/result/render"
	"fixloop/internal/run"
)

// output is where, and in which formats, a report goes.
type output struct {
	*app
	failuresOnly bool
	fileFlags    []string
	// skipsConfiguredFiles says that the command does not write the `output` of fixloop.toml.
	skipsConfiguredFiles bool
	// inputs are the files being read, and only is the id of the one failure to show.
	inputs []string
	only   *string

	// configured is the name of the format before any flag.
	configured  string
	format      render.Format
	formatGiven bool
	files       []outputFile
}

type outputFile struct {
	format render.Format
	path   string
}

func (out *output) needsTests() bool {
	inFile := slices.ContainsFunc(out.files, func(f outputFile) bool { return f.format.NeedsTests })
	return out.config.All || out.format.NeedsTests || inFile
}

// report makes a new report and writes it.
func (out *output) report(produce func(run.Options) run.Result) error {
	// If this run is killed, no file may still hold the verdict of the last one.
	unfinished := run.Result{Report: report.Refusal(errors.New("the run has not finished: it is still going, or it was killed"))}
	for _, file := range out.files {
		if !isSpecial(file.path) {
			if err := out.writeFile(file, unfinished); err != nil {
				return err
			}
		}
	}
	options := out.config.RunOptions()
	options.KeepTests = out.needsTests()
	return out.write(out.withProgress(options, produce))
}

// refuse leaves no earlier report looking like this run's, and returns the cause.
func (out *output) refuse(cause error) error {
	refusal := run.Refuse(out.workdir, cause)
	for _, file := range out.files {
		_ = out.writeFile(file, refusal) // the cause matters more
	}
	return cause
}

func (out *output) write(result run.Result) error {
	out.status = result.Report.Verdict().ExitCode()
	for _, file := range out.files {
		if err := out.writeFile(file, result); err != nil {
			out.notify(err.Error())
			out.status = report.Error.ExitCode()
		}
	}
	if err := out.addStepSummary(result); err != nil {
		out.notify("cannot write the step summary: " + err.Error())
	}
	if !out.config.Quiet {
		for _, notice := range result.Notices {
			out.notify(notice)
		}
	}
	options := render.Options{Colour: out.colours(out.stdout)}
	printed := bufio.NewWriter(out.stdout)
	return errors.Join(out.render(printed, out.format, result, options), printed.Flush())
}

// stepSummaryLimit is the size past which GitHub drops the whole of a step's summary.
const stepSummaryLimit = 1 << 20

// addStepSummary gives GitHub Actions what the annotations have no room for.
func (out *output) addStepSummary(result run.Result) error {
	path := process.Getenv(out.environ, "GITHUB_STEP_SUMMARY")
	isSummary := func(f outputFile) bool { return project.SameFile(f.path, path) }
	if out.format.Name != render.GitHub.Name || path == "" || slices.ContainsFunc(out.files, isSummary) {
		return nil
	}
	// The step's other commands write there too, so they keep their text and half of the room.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	used, err := file.Seek(0, io.SeekEnd)
	if room := int(stepSummaryLimit-used) / 2; err == nil && room > render.DefaultBudget {
		_, _ = file.WriteString("\n") // the next write fails too
		err = out.render(file, render.Markdown, result, render.Options{MarkdownSize: room})
	}
	return errors.Join(err, file.Close())
}

func (out *output) render(w io.Writer, format render.Format, result run.Result, options render.Options) error {
	options.Budget, options.Workdir, options.Tests = out.config.Budget, out.workdir, result.Tests
	options.Checkout = project.Nearest(out.workdir, ".git")
	if out.only == nil {
		return format.View(w, result.Report, out.config.Options, options)
	}
	options.Whole = result.Report
	options.Tests = nil
	options.Single = true
	return format.Write(w, result.Report, options)
}

func (out *output) writeFile(file outputFile, result run.Result) error {
	// A pipe, since the report may be too large for memory.
	content, to := io.Pipe()
	var rendering sync.WaitGroup
	rendering.Go(func() {
		buffered := bufio.NewWriterSize(to, 32<<10)
		to.CloseWithError(errors.Join(out.render(buffered, file.format, result, render.Options{}), buffered.Flush()))
	})
	err := replaceFile(file.path, content)
	_ = content.Close()
	rendering.Wait()
	if err != nil {
		_ = os.Truncate(file.path, 0) // an older verdict must not pass for this one, and a full disk allows this
		return fmt.Errorf("cannot write %s: %w", project.PathArg(out.workdir, file.path), err)
	}
	return nil
}

// replaceFile swaps in a file whole. A link, a device or a pipe is written through instead.
func replaceFile(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		return atomic.WriteFile(path, content)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// isSpecial reports whether path is a device or a pipe, which takes one report only.
func isSpecial(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir() || filepath.Dir(path) == "/dev"
}
