package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fixloop/internal/base/git"
	"fixloop/internal/base/project"
	"fixloop/internal/loop/history"
	"fixloop/internal/loop/store"
	"fixloop/internal/report"
	"fixloop/internal/result/view"
)

// Last returns the last run of the nearest project that has one.
func Last(workdir string, withTests bool) (Result, error) {
	root, err := nearestStored(workdir)
	if err != nil {
		return Result{}, err
	}
	stored, err := store.At(root).Load(withTests)
	result := Result{Report: stored.Report, Tests: stored.Tests}
	if err == nil && !store.At(root).Writable() {
		stored.Report.Notes = append(stored.Report.Notes, ".fixloop cannot be written, so there may have been later runs than this one")
	}
	return result, err
}

// Find returns the view of one failure: of the last run, or else of the run that last saw it, if it is still open.
func Find(workdir, id string, options view.Options) (Result, error) {
	root, err := nearestStored(workdir)
	if err != nil {
		return Result{}, err
	}
	last, err := Last(root, false)
	if err == nil {
		if last.Report, err = view.Only(last.Report, id, options); !errors.Is(err, view.ErrNoSuchFailure) {
			return last, err
		}
	}
	for _, earlier := range store.At(root).Open() {
		if one, earlierErr := view.Only(earlier, id, options); !errors.Is(earlierErr, view.ErrNoSuchFailure) {
			return Result{Report: one, Notices: []string{"this failure is from an earlier run, and has not been seen fixed"}}, earlierErr
		}
	}
	return Result{}, err
}

// LastLog returns the runner's own output from that run.
func LastLog(workdir string) (string, error) {
	root, err := nearestStored(workdir)
	if err != nil {
		return "", err
	}
	return store.At(root).Log()
}

// Accept takes the weakened tests with the given ids, or all, off the history, and returns them.
func Accept(ctx context.Context, workdir string, ids []string) (accepted []report.Weakened, err error) {
	root, err := nearestStored(workdir)
	if err != nil {
		return nil, err
	}
	head := git.CurrentHead(ctx, root)
	if err := store.At(root).ChangeHistory(&report.Report{}, func(h *history.History) { accepted = h.Accept(h.On(head), ids) }); err != nil {
		return nil, err
	}
	for _, id := range ids {
		if !slices.ContainsFunc(accepted, func(w report.Weakened) bool { return w.ID == id }) {
			return accepted, fmt.Errorf("no weakened test has the id %q", id)
		}
	}
	return accepted, nil
}

// nearestStored returns the root of the nearest project with a stored run.
func nearestStored(workdir string) (string, error) {
	for dir := range project.Upwards(workdir) {
		if store.At(dir).Exists() {
			return dir, nil
		}
	}
	return "", errors.New("there is no report in or above this folder yet: run `fixloop test` first")
}
