package testrun

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fixloop/internal/git"
	"fixloop/internal/history"
	"fixloop/internal/report"
	"fixloop/internal/runner"
	"fixloop/internal/store"
)

// Last returns the last run of the nearest project that has one.
func Last(workdir string, withTests bool) (Result, error) {
	root, err := nearestStored(workdir)
	if err != nil {
		return Result{}, err
	}
	stored, err := store.At(root).Load(withTests)
	return Result{Report: stored.Report, Tests: stored.Tests}, err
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
	if err := store.At(root).ChangeHistory(func(h *history.History) { accepted = h.Accept(h.On(head), ids) }); err != nil {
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
	for dir := range runner.Upwards(workdir) {
		if store.At(dir).Exists() {
			return dir, nil
		}
	}
	return "", errors.New("there is no report in or above this folder yet: run `fixloop test` first")
}
