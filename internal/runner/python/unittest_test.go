package python_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/run"
	"fixloop/internal/runner"
	"fixloop/internal/runner/python"
)

func TestUnittestCases(t *testing.T) {
	casetest.Need(t, "python3")
	casetest.RunCases(t, "testdata/unittest", nil)
}

func TestUnittestCasesOnTheOldestPython(t *testing.T) {
	casetest.Slow(t)
	bin := os.Getenv(oldestVariable)
	if bin == "" {
		casetest.Missing(t, oldestVariable+" is not set")
	}
	casetest.RunCases(t, "testdata/unittest", func(_ *testing.T, p *casetest.Project) {
		p.Environ = append(p.Environ, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	})
}

func TestUnittestNarrowing(t *testing.T) {
	casetest.Need(t, "python3")
	const tests = `import unittest
class A(unittest.TestCase):
    def test_one(self): self.fail()
    def test_one_more(self): pass
`
	for name, more := range map[string]string{"package": "-- tests/__init__.py --", "folder": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := casetest.New(t, "-- setup.py --\n-- tests/test_a.py --\n"+tests+"-- tests/test_b.py --\n"+tests+more)
			for _, c := range []struct {
				request        run.Request
				passed, failed int
			}{
				{run.Request{}, 2, 2},
				{run.Request{Failed: true}, 0, 2},
				{run.Request{Target: run.Target{Paths: []string{"tests"}}}, 2, 2},
				{run.Request{Target: run.Target{Paths: []string{"tests/test_a.py:3"}}}, 0, 1},
				{run.Request{Target: run.Target{Paths: []string{"tests/test_a.py:2", "tests/test_a.py:4"}}}, 1, 1},
				{run.Request{Target: run.Target{Paths: []string{"tests/test_b.py"}, Name: "more"}}, 1, 0},
				{run.Request{Target: run.Target{Name: "test_*"}}, 0, 0},
			} {
				got := p.Run(c.request).Report
				if got.Summary.Passed != c.passed || got.Summary.Failed != c.failed || got.Result == report.Passed && c.passed == 0 {
					t.Errorf("%v gives %+v %s", got.Run.Command, got.Summary, got.Error)
				}
			}
		})
	}
}

func TestUnittestRerun(t *testing.T) {
	test := event.Test{Name: "A.test", Selector: "t.a.A.test"}
	for _, c := range []struct {
		line  string
		tests []event.Test
		want  string
	}{
		{"python -m unittest discover t -v", []event.Test{test}, "python -m unittest t.a.A.test -v"},
		{"python -m unittest discover t -k x", []event.Test{{Name: "A.test", Selector: "*a.A.test"}}, "python -m unittest discover -s t -k '*a.A.test'"},
		{"./manage.py test --parallel 2 t -v 2 --shuffle", []event.Test{test, {Selector: "t.a"}}, "./manage.py test t.a --parallel 2 -v 2 --shuffle"},
		{"uv run django-admin test --settings s", []event.Test{test}, "uv run django-admin test t.a.A.test --settings s"},
		{"python runtests.py t", []event.Test{test}, "python runtests.py t.a.A.test"},
		{"python runtests.py sqlite", []event.Test{test}, ""},
		{"python -m unittest", []event.Test{test, {Name: "a.doctest"}}, ""},
	} {
		p := casetest.New(t, "")
		got := ""
		for _, command := range p.Call(python.New(), c.line).Rerun(p.Root, c.tests) {
			got += command.Shell(p.Root)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.line, got, c.want)
		}
	}
}

func TestUnittestIsDetectedWhereItFindsEveryTest(t *testing.T) {
	const (
		methods = " --\nclass A(TestCase):\n    def test_a(self): pass\n"
		manage  = "manage.py --\nimport django\n"
	)
	for files, want := range map[string]string{
		"-- test_a.py" + methods:                                             "python -m unittest",
		"-- tests/test_a.py" + methods:                                       "python -m unittest discover -s tests",
		"-- tests/test_a.py" + methods + "-- tests/runtests.py --":           "python tests/runtests.py",
		"-- tests/test_a.py" + methods + "-- tests/old/test_b.py" + methods:  "pytest",
		"-- test_a.py" + methods + "-- b_test.py" + methods:                  "pytest",
		"-- test_a.py" + methods + "def test_b(): pass":                      "pytest",
		"-- test_a.py" + methods + "-- requirements-dev.txt --\npytest":      "pytest",
		"-- " + manage + "-- tests.py" + methods:                             "python manage.py test",
		"-- setup.py --\n-- site/" + manage + "-- site/tests.py" + methods:   "cd site && python manage.py test",
		"-- " + manage + "-- test_a.py" + methods + "-- shop/conftest.py --": "pytest",
	} {
		p := casetest.New(t, files)
		root, _ := runner.FindRoot(python.New().Marks, p.Root)
		choices := python.New().Detect(runner.Site{Root: root, Workdir: p.Root})
		if len(choices) == 0 || choices[0].Command.Shell(p.Root) != want {
			t.Errorf("%s: got %v, want %s", files, choices, want)
		}
	}
}

func TestTheProjectsOwnCommandComesBeforeAGuess(t *testing.T) {
	const (
		methods = " --\nfrom django.test import TestCase\nclass A(TestCase):\n    def test_a(self): pass\n"
		tests   = "-- setup.py --\n-- t/__init__.py --\n-- t/test_a.py" + methods
		library = "-- setup.py --\n-- demo/manage.py --\nimport django\n-- demo/tests.py" + methods +
			"-- tests/__init__.py --\n-- tests/settings.py --\n-- tests/test_a.py" + methods
		tox      = "-- tox.ini --\n[testenv]\n"
		makefile = "-- Makefile --\ntest:\n\t"
		workflow = "-- .github/workflows/ci.yml --\n"
	)
	for _, c := range [][2]string{
		{"-- a_test.py" + methods, "python -m unittest discover -s . -p '*_test.py'"},
		{"-- a_test.py" + methods + "-- requirements.txt --\npytest", "pytest"},
		{library, "python -m django test --settings=tests.settings"},
		{library + tox + "commands = coverage run -m django test --settings=ci {posargs:tests}",
			"python -m django test --settings=ci tests"},
		{library + makefile + "python demo/manage.py test", "python -m django test --settings=tests.settings"},
		{tests + workflow + "env:\n  DJANGO_SETTINGS_MODULE: t.base\nrun: django-admin test t",
			"python -m django test t --settings=t.base"},
		{tests + makefile + "$(PY) -m unittest discover -b -s t", "python -m unittest discover -b -s t"},
		{tests + makefile + "python -m unittest $(FLAGS)", "python -m unittest"},
		{tests + makefile + "# python -m unittest -b", "python -m unittest"},
		{tests + makefile + "cd t && python -m unittest -b", "python -m unittest"},
		{tests + "-- t/test_b.py" + methods + makefile + "python -m unittest t.test_a", "python -m unittest"},
		{tests + "def test_b(): pass\n" + makefile + "python -m unittest", "pytest"},
	} {
		p := casetest.New(t, c[0])
		choices := python.New().Detect(runner.Site{Root: p.Root, Workdir: p.Root})
		if len(choices) == 0 || choices[0].Command.Shell(p.Root) != c[1] {
			t.Errorf("%s: got %v, want %s", c[0], choices, c[1])
		}
	}
}

func TestUnittestSeesWhatItDoesBare(t *testing.T) {
	needModules(t, "coverage")
	const sees = `-- test_sees.py --
import os, sys, unittest
class Sees(unittest.TestCase):
    def test_sees(self):
        hidden = getattr(sys.modules.get("sitecustomize"), "__file__", None)
        with open("seen.txt", "w") as file:
            print(os.environ.get("PYTHONPATH"), os.environ["PATH"], sys.path, sys.argv, len(sys.meta_path), hidden, file=file)
-- runtests.py --
import unittest
unittest.main("test_sees")
-- own.sh --
PYTHONPATH=src python3 runtests.py
-- run.sh --
coverage run -m unittest && coverage report --fail-under=80 | (! grep fixloop_probe)
`
	for _, command := range []string{"python3 -W error -m unittest", "python3 runtests.py", "sh own.sh", "sh run.sh"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			seesTheSame(t, casetest.New(t, sees), command, run.Target{})
		})
	}
}

func djangoProject(t *testing.T) *casetest.Project {
	casetest.Need(t, "python3")
	t.Parallel()
	p := casetest.Unpack(t, filepath.Join("testdata", "django.txtar"))
	withLibraries(t, p)
	return p
}

func TestDjango(t *testing.T) {
	p := djangoProject(t)
	p.Check(p.Test())
	if got := p.Run(run.Request{Failed: true}).Report; got.Summary.Failed != 3 || got.Summary.Passed != 1 {
		t.Errorf("--failed gives %+v %s", got.Summary, got.Error)
	}
}

func TestDjangoInParallel(t *testing.T) {
	p := djangoProject(t)
	p.Check(p.Test("python3", "manage.py", "test", "--parallel", "2"))

	// Django then gives up at a failure, since it cannot pickle the traceback.
	p.Write("tblib.py", "raise ImportError")
	got := p.Test("python3", "manage.py", "test", "--parallel", "2", "-k", "shows", "-k", "rows_pass")
	if len(got.Failures) != 1 || got.Failures[0].Line != 9 || !strings.Contains(strings.Join(got.Notes, ""), "tblib") {
		t.Errorf("%+v", got)
	}
}

func TestDjangoWithSpawnedWorkers(t *testing.T) {
	p := djangoProject(t)
	p.Edit("manage.py", `"__main__":`, `"__main__":`+"\n    import multiprocessing; multiprocessing.set_start_method('spawn')")
	got := p.Test("python3", "manage.py", "test", "--parallel", "2")
	if got.Summary.Failed != 3 || len(got.Failures) != 3 || got.Failures[0].Where() != "shop/tests.py:9" {
		t.Errorf("%+v", got)
	}
}

func TestDjangoThatCallsPytest(t *testing.T) {
	needModules(t, "pytest")
	p := djangoProject(t)
	p.Write("test_a.py", "def test_a(): assert False")
	p.Write("own.py", `import pytest
class Runner:
    def __init__(self, **options): pass
    def run_tests(self, labels): return pytest.main(["test_a.py"])
`)
	const command = "python3 manage.py test --testrunner own.Runner"
	if got := p.Test(strings.Fields(command)...); len(got.Failures) != 1 || got.Failures[0].Rerun != command {
		t.Errorf("%+v", got)
	}
}

func TestDjangoThatDoesNotStart(t *testing.T) {
	p := djangoProject(t)
	p.Edit("shop/models.py", "models.Model)", "models.Modle)")
	if got := p.Test(); len(got.Failures) != 1 || got.Failures[0].Kind != report.Build || got.Failures[0].Where() != "shop/models.py:4" {
		t.Errorf("a model that does not load: %+v", got)
	}
	p.Edit("shop/models.py", "models.Modle):", "models.Model):\n    price = models.DecimalField(null=True, max_digits=1, decimal_places=2)")
	if got := p.Test(); len(got.Failures) != 1 || !strings.Contains(got.Failures[0].Output, "fields.E134") {
		t.Errorf("a failed check: %+v", got)
	}
}

func TestPytestAlsoLeavesACoroutineUnawaited(t *testing.T) {
	needModules(t, "pytest")
	t.Parallel()
	got := casetest.Unpack(t, "testdata/unittest/never-awaited.txtar").Test("pytest", "-k", "Plain or Isolated")
	if got.Summary.Failed != 3 || got.Summary.Passed != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestUnittestIsOfferedWherePytestIsMissing(t *testing.T) {
	casetest.Need(t, "python3")
	t.Parallel()
	p := casetest.Unpack(t, "testdata/unittest/never-awaited.txtar")
	p.Write("pytest.ini", "")
	const offer = "--runner unittest"
	bare := []string{"python3", "-S", "-m", "pytest"}
	if got := p.Test(bare...); !strings.Contains(got.Error, offer) {
		t.Errorf("got %+v", got)
	}
	p.Write("test_more.py", "def test_more(): pass\n")
	if got := p.Test(bare...); strings.Contains(got.Error, offer) || !strings.Contains(got.Error, "Install pytest") {
		t.Errorf("got %+v", got)
	}
}
