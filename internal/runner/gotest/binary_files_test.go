package gotest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"fixloop/internal/runner"
)

func TestOnlyAHiddenStepRunsABinaryUnseen(t *testing.T) {
	dir := t.TempDir()
	_ = os.WriteFile(filepath.Join(dir, "shop.test"), nil, 0o755)
	for script, want := range map[string]struct{ may, does bool }{
		"go test | tee log; cp shop.test out": {},
		"./shop.test; ./gone.test >log":       {may: true},
		"run() { ./shop.test; }; run >log":    {may: true},
		"exec >log; ./shop.test":              {may: true},
		"{ ./shop.test; } >log":               {true, true},
		"x=$(./shop.test -test.v)":            {true, true},
		"timeout 9 ./shop.test | tail":        {may: true},
		"$BINARY >log":                        {may: true},
	} {
		steps := runner.Split(script, runner.Step{Command: runner.Command{Dir: dir}})
		if slices.ContainsFunc(steps, mayRunUnseen) != want.may || slices.ContainsFunc(steps, hidesBinary) != want.does {
			t.Errorf("%s: want %+v", script, want)
		}
	}
}
