package testrun

import (
	"errors"

	"fixloop/internal/runner"
	"fixloop/internal/store"
)

// Last returns the last run of the nearest project that has one.
func Last(workdir string, withTests bool) (Result, error) {
	last, err := nearestStore(workdir)
	if err != nil {
		return Result{}, err
	}
	stored, err := last.Load(withTests)
	return Result{Report: stored.Report, Tests: stored.Tests}, err
}

// LastLog returns the runner's own output from that run.
func LastLog(workdir string) (string, error) {
	last, err := nearestStore(workdir)
	if err != nil {
		return "", err
	}
	return last.Log()
}

func nearestStore(workdir string) (store.Store, error) {
	for dir := range runner.Upwards(workdir) {
		if candidate := store.At(dir); candidate.Exists() {
			return candidate, nil
		}
	}
	return store.Store{}, errors.New("there is no report in or above this folder yet: run `fixloop test` first")
}
