package python_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fixloop/internal/base/project"
	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/result/collect"
	"fixloop/internal/run"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/plan"
	"fixloop/internal/runner"
	"fixloop/internal/runner/python"
)

func needModules(t *testing.T, modules string) {
	casetest.Need(t, "python3", "pytest")
	if exec.Command("python3", "-c", "import "+modules).Run() != nil {
		casetest.Missing(t, "python3 cannot import "+modules)
	}
}

func TestCases(t *testing.T) {
	needModules(t, "_pytest.subtests") // pytest 9
	casetest.RunCases(t, "testdata/cases", nil)
}

func TestCasesWithPlugins(t *testing.T) {
	needModules(t, "xdist, pytest_rerunfailures, pytest_timeout, flaky")
	casetest.RunCases(t, "testdata/plugins", nil)
}

func TestCasesWithLibraries(t *testing.T) {
	needModules(t, "pytest, asyncio.taskgroups")
	casetest.RunCases(t, "testdata/libraries", withLibraries)
}

// withLibraries lets a project import the packages of .ci/python/libraries.txt.
func withLibraries(t *testing.T, p *casetest.Project) {
	const variable = "FIXLOOP_PYTHON_LIBRARIES"
	if os.Getenv(variable) == "" {
		casetest.Missing(t, variable+" is not set")
	}
	// pytest-retry has the same mark as these two.
	p.Environ = append(p.Environ, "PYTHONPATH="+os.Getenv(variable), "PYTEST_ADDOPTS=-p no:flaky -p no:rerunfailures")
}

const shop = `
-- pyproject.toml --
-- shop/__init__.py --
-- shop/sign.py --
def sign(n):
    if n < 0:
        return -1
    if n == 0:
        return 0
    return 1
-- tests/test_sign.py --
import pytest

from shop.sign import sign


@pytest.mark.parametrize("n", [-1], ids=["a or b"])
def test_negative(n):
    assert sign(n) == -1


class TestPositive:
    def test_one(self):
        assert sign(1) == 2
-- tests/test_other.py --
def test_other():
    pass
`

func TestNarrowing(t *testing.T) {
	needModules(t, "pytest")
	p := casetest.New(t, shop)
	for _, c := range []struct {
		target         run.Target
		passed, failed int
	}{
		{run.Target{}, 2, 1},
		{run.Target{Paths: []string{"tests/test_sign.py:6"}}, 1, 0},
		{run.Target{Paths: []string{"tests/test_sign.py:13", "tests/test_other.py"}}, 1, 1},
		{run.Target{Name: "[a or b"}, 1, 0},
	} {
		if got := p.Run(run.Request{Target: c.target}).Report; got.Summary.Passed != c.passed || got.Summary.Failed != c.failed {
			t.Errorf("%+v gives %+v %s", c.target, got.Summary, got.Error)
		}
	}
}

func TestPytestThatLosesThePluginStillRuns(t *testing.T) {
	needModules(t, "pytest")
	p := casetest.New(t, shop)
	got := p.Test("sh", "-c", `python=$(python3 -c 'import sys; print(sys.executable)'); PYTHONPATH=. "$python" -m pytest tests/test_other.py && touch ran`)
	if !project.Holds(p.Root, "ran") || got.Result != report.Error {
		t.Errorf("the result is %s (%s), after:\n%s", got.Result, got.Error, got.Output)
	}
}

func TestCoverage(t *testing.T) {
	needModules(t, "coverage, pytest_cov, xdist")
	for _, c := range []struct {
		cover runner.Cover
		flags []string
		want  []string
	}{
		{runner.CoverTotal, []string{"-n", "2"}, []string{" sign.py [1 2 3 4 6] [5]"}},
		{runner.CoverEach, []string{"--cov=shop"}, []string{"TestPositive::test_one sign.py [2 4 6] []", "test_negative[a or b] sign.py [2 3] []"}},
	} {
		p := casetest.New(t, shop)
		plan, err := plan.New(run.Target{Workdir: p.Root, Environ: p.Environ, Command: append([]string{"python3", "-m", "pytest"}, c.flags...)})
		if err != nil {
			t.Fatal(err)
		}
		plan.Cover = c.cover
		done := execute.Run(t.Context(), plan, collect.Observer{})
		var got []string
		for _, e := range done.Covered {
			got = append(got, fmt.Sprintf("%s %s %v %v", e.Test.Name, filepath.Base(e.Coverage.File), e.Coverage.Hit, e.Coverage.Missed))
		}
		if slices.Sort(got); !slices.Equal(got, c.want) || project.Holds(p.Root, ".coverage") {
			t.Errorf("%v: got %q, want %q, after:\n%s", c.flags, got, c.want, done.Log)
		}
	}
}

func TestSuspectsWhenAPassingTestChangesItsName(t *testing.T) {
	needModules(t, "pytest")
	for _, c := range []struct{ test, why, note string }{
		{"@pytest.mark.parametrize('n', [0, -2, time.time_ns()])\ndef test_now(n): sign(n)", "0/3 passing tests", ""},
		{"globals()[f'test_{time.time_ns()}'] = lambda: None", "0/0 passing tests", "only part of the coverage: pytest refused to run"},
	} {
		p := casetest.New(t, shop)
		p.Write("tests/test_other.py", "import pytest, time\nfrom shop.sign import sign\n"+c.test)
		got := p.Run(run.Request{Target: run.Target{Command: []string{"python3", "-m", "pytest"}}, Suspects: time.Hour}).Report
		if len(got.Suspects) == 0 || !strings.HasSuffix(got.Suspects[0].Why, c.why) ||
			(len(got.Notes) == 0) != (c.note == "") || !strings.Contains(strings.Join(got.Notes, "\n"), c.note) {
			t.Errorf("%s\nsuspects: %+v\nnotes: %q", c.test, got.Suspects, got.Notes)
		}
	}
}

func TestMissingCoverageDriverIsNamed(t *testing.T) {
	needModules(t, "pytest")
	p := casetest.New(t, shop+"-- coverage.py --\nraise ImportError\n")
	got := p.Run(run.Request{Target: run.Target{Command: []string{"python3", "-m", "pytest", "--disable-plugin-autoload"}}, Cover: true}).Report
	if !strings.Contains(got.Error, "pip install") {
		t.Errorf("the error is %q", got.Error)
	}
}

func TestUnits(t *testing.T) {
	needModules(t, "pytest")
	for more, want := range map[string]string{
		"": "python3 -m pytest -x tests/test_other.py tests/test_sign.py",
		"-- tests/test_broken.py --\nimport nowhere\n": "python3 -m pytest -x tests/test_broken.py tests/test_other.py tests/test_sign.py",
	} {
		p := casetest.New(t, shop+more)
		call, units := p.Units(python.New(), "python3 -m pytest tests -x")
		if got := call.Rerun(p.Root, units)[0].Shell(p.Root); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARerunKeepsWhatAScriptSet(t *testing.T) {
	needModules(t, "pytest")
	for script, want := range map[string]string{
		`MODE=new "$python" -m pytest`:                         "MODE=new ",
		`MODE=new API_TOKEN=made-up-42 "$python" -m pytest`:    "sh run.sh",
		`MODE=new "$python" -c 'import pytest; pytest.main()'`: "sh run.sh",
	} {
		p := casetest.New(t, `
-- pytest.ini --
-- test_mode.py --
import os
def test_mode():
    assert os.environ.get("MODE") != "new", os.environ.get("API_TOKEN")
-- run.sh --
`+findPython+script)
		got := p.Test("sh", "run.sh")
		if len(got.Failures) != 1 || !strings.HasPrefix(got.Failures[0].Rerun, want) || strings.Contains(got.Failures[0].Message, "made-up-42") {
			t.Errorf("%s: got %+v %s", script, got.Failures, got.Error)
		}
		if again := p.Run(run.Request{Failed: true}).Report; again.Summary.Failed != 1 {
			t.Errorf("%s: --failed gives %+v %s", script, again.Summary, again.Error)
		}
	}
}

func TestListingWritesNoResults(t *testing.T) {
	needModules(t, "pytest_cov")
	p := casetest.New(t, shop+`-- pytest.ini --
[pytest]
addopts = --junitxml=junit.xml --cov=shop --cov-report=xml --cov-report=html --cov-fail-under=99
log_file = run.log
-- .coverage --
earlier
`)
	call, units := p.Units(python.New(), "python3 -m pytest")
	if project.Holds(p.Root, "junit.xml", "coverage.xml", "htmlcov", "run.log") || casetest.ReadFile(t, filepath.Join(p.Root, ".coverage")) != "earlier\n" {
		t.Error("the listing has written results")
	}
	if shard := call.Rerun(p.Root, units[:1])[0]; !slices.Contains(shard.Args, "--cov-fail-under=0") {
		t.Errorf("a shard is %q", shard.Args)
	}
}

func TestFailedCopesWithATestThatIsGone(t *testing.T) {
	needModules(t, "pytest")
	for name, edit := range map[string]func(*casetest.Project){
		"class":     func(p *casetest.Project) { p.Edit("test_a.py", "TestOld", "TestNew") },
		"parameter": func(p *casetest.Project) { p.Edit("test_a.py", "[1]", "[3]") },
		"file": func(p *casetest.Project) {
			_ = os.Rename(filepath.Join(p.Root, "test_a.py"), filepath.Join(p.Root, "test_c.py"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, `
-- pytest.ini --
-- test_a.py --
import pytest
class TestOld:
    @pytest.mark.parametrize("n", [1])
    def test_n(self, n):
        assert n == 2
-- test_b.py --
def test_b():
    assert False
`)
			p.Test("pytest")
			edit(p)
			if got := p.Run(run.Request{Failed: true}).Report; got.Result != report.Failed || got.Summary.Failed != 2 {
				t.Errorf("--failed gives %+v %s", got.Summary, got.Error)
			}
		})
	}
}
