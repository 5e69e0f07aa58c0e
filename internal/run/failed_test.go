package run_test

import (
	"testing"

	"fixloop/internal/casetest"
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

func TestFailedListsOnceWhatTwoCommandsRepeat(t *testing.T) {
	t.Parallel()
	casetest.Need(t, "pytest", "sh")
	p := casetest.New(t, twoFailures)
	request := run.Request{Target: run.Target{Workdir: p.Root, Environ: p.Environ}}
	for _, command := range [][]string{{"pytest"}, {"pytest", "-k", "test_b"}} {
		request.Command = command
		run.Run(t.Context(), request)
	}
	shell(t, p, "edit test_a.py test_b test_b2")
	request.Command, request.Failed = nil, true
	if whole := run.Run(t.Context(), request).Report; len(whole.Failures) != 2 || whole.Summary.Failed != 2 {
		t.Errorf("got %+v: %+v", whole.Summary, whole.Failures)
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
