package run_test

import (
	"slices"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
)

const twoFailures = `-- test_a.py --
import pytest, shop
@pytest.mark.parametrize(
    "n", [1])
def test_a(n):
    assert shop.N == n
def test_b(): assert shop.N
-- shop.py --
N = 0
-- .gitignore --
__pycache__
`

func TestFailedCountsOnceWhatTwoCommandsRepeat(t *testing.T) {
	t.Parallel()
	casetest.Need(t, "pytest", "sh")
	p := casetest.New(t, twoFailures)
	request := run.Request{Target: run.Target{Workdir: p.Root, Environ: p.Environ}}
	for _, command := range [][]string{{"pytest"}, {"pytest", "-k", "test_b"}} {
		request.Command = command
		run.Run(t.Context(), request)
	}
	shell(t, p, "edit test_a.py test_b test_b2; echo 'def test_b3(): pass' >>test_a.py")
	request.KeepTests = true
	request.Command, request.Failed = nil, true
	got := run.Run(t.Context(), request)
	passes := slices.DeleteFunc(got.Tests, func(test report.Test) bool { return test.Status != "passed" })
	if s := got.Report.Summary; len(got.Report.Failures) != 2 || s.Failed != 2 || s.Passed != 1 || len(passes) != 1 {
		t.Errorf("got %+v: %+v, %+v", s, got.Report.Failures, passes)
	}
}

func TestAFixedTestHasTheLineOfItsFailure(t *testing.T) {
	t.Parallel()
	casetest.Need(t, "pytest", "git", "sh")
	p := casetest.New(t, twoFailures)
	shell(t, p, "base; edit shop.py 0 1")
	request := run.Request{Target: run.Target{Workdir: p.Root, Environ: p.Environ, Command: []string{"pytest"}}}
	if v := run.Verify(t.Context(), request, "").Report.Verify; len(v.Tests) != 2 || v.Tests[0].Line != 5 {
		t.Errorf("got %+v", v)
	}
}
