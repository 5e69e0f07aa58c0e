package gotest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"fixloop/internal/runner"
)

func TestADirectCallThatHidesABinaryIsKnownByItsText(t *testing.T) {
	dir := t.TempDir()
	_ = os.WriteFile(filepath.Join(dir, "shop.test"), nil, 0o755)
	for script, want := range map[string]bool{
		"go test | tee log; cp shop.test out": false,
		"./shop.test; ./gone.test >log":       false,
		"run() { ./shop.test; }; run >log":    false,
		"exec >log; ./shop.test":              false,
		"{ ./shop.test; } >log":               true,
		"x=$(./shop.test -test.v)":            true,
		"timeout 9 ./shop.test | tail":        false,
		"$BINARY >log":                        false,
	} {
		steps := runner.Split(script, runner.Step{Command: runner.Command{Dir: dir}})
		if slices.ContainsFunc(steps, hidesBinary) != want {
			t.Errorf("%s: want %v", script, want)
		}
	}
}
