package store

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"

	"fixloop/internal/base/state"
	"fixloop/internal/report"
	"fixloop/internal/result/render"
	"fixloop/internal/result/view"
)

// Recording is a run on its way into the store. If the store cannot be written,
// it goes on without it, and Commit says why.
type Recording struct {
	store   Store
	err     error
	file    *os.File
	tests   *bufio.Writer
	kept    testList // filled only with keep
	keep    bool
	scratch []byte
}

// Begin replaces the last report with one that says that this run has not
// finished, which stays true if it is killed. keepTests holds each test in memory too.
func (s Store) Begin(run report.Run, keepTests bool) *Recording {
	r := &Recording{store: s, keep: keepTests}
	unfinished := report.Refusal(errors.New("the last run has not finished: it is still going, or it was killed"))
	unfinished.Run = run
	r.err = s.Create()
	if r.err == nil {
		s.RemoveAbandoned()
		r.err = s.Locked(func() error { return errors.Join(s.writeReport(unfinished), s.remove(logFile), s.remove(testsFile)) })
	}
	if r.err != nil {
		s.emptyReports()
	} else {
		r.file, r.err = s.CreateTemporary()
	}
	if r.err == nil {
		r.tests = bufio.NewWriterSize(r.file, 256<<10)
	}
	return r
}

// emptyReports keeps an older run from passing for one that cannot be stored. It needs no room on the disk.
func (s Store) emptyReports() {
	for _, name := range []string{wholeFile, reportFile, textFile, logFile, testsFile} {
		if info, err := os.Lstat(s.Path(name)); err == nil && info.Mode().IsRegular() {
			_ = os.Truncate(s.Path(name), 0)
		}
	}
}

// Abandon drops what has been recorded.
func (r *Recording) Abandon() {
	if r.file != nil {
		_ = r.file.Close()
		_ = os.Remove(r.file.Name())
	}
}

// AddTest records how a test ended. replaces says that it has been added before.
func (r *Recording) AddTest(test report.Test, replaces bool) {
	if r.keep {
		r.kept.add(test, replaces)
	}
	if r.tests != nil {
		r.scratch = appendTestLine(r.scratch[:0], &test, replaces)
		_, _ = r.tests.Write(r.scratch) // the writer keeps its error for Flush
	}
}

// Tests hands over the tests that were kept, in order.
func (r *Recording) Tests() []report.Test {
	return r.kept.sorted()
}

// Commit makes this the last run. A nil log means that the run has none.
func (r *Recording) Commit(whole *report.Report, log *string) error {
	if r.err != nil {
		return r.err
	}
	s := r.store
	// A run may clean its project, and the store with it.
	if err := s.Create(); err != nil {
		return err
	}
	return s.Locked(func() error {
		err := s.remove(logFile)
		if log != nil {
			err = s.Replace(logFile, state.Content(*log))
		}
		return errors.Join(err, s.Install(r.file, testsFile, r.tests.Flush()), s.writeReport(whole))
	})
}

func (s Store) writeReport(whole *report.Report) error {
	standard := view.Apply(whole, nil, view.Defaults())
	options := render.Options{Budget: render.DefaultBudget}
	return errors.Join(
		s.Replace(wholeFile, func(w io.Writer) error { return report.Encode(w, whole) }),
		s.Replace(reportFile, func(w io.Writer) error { return render.JSON.Write(w, standard, options) }),
		s.Replace(textFile, func(w io.Writer) error { return render.Text.Write(w, standard, options) }),
	)
}

func (s Store) remove(name string) error {
	if err := os.Remove(s.Path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
