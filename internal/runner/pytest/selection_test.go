package pytest_test

import (
	"path/filepath"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/pytest"
)

func TestClaims(t *testing.T) {
	for line, want := range map[string]runner.Claim{
		"pytest -x":                               runner.Direct,
		".venv/bin/python3.12 -X dev -m pytest":   runner.Direct,
		"python -mpytest":                         runner.Direct,
		"uv run --with pytest pytest":             runner.Direct,
		"uv run -m pytest":                        runner.Direct,
		"poetry run python -m pytest tests":       runner.Direct,
		"/x/bin/python3 -sP /x/bin/pytest -q":     runner.Direct,
		"/x/bin/python /x/bin/poetry run py.test": runner.Direct,
		"coverage run -p --source src -m pytest":  runner.Direct,
		"python -m coverage run -m pytest":        runner.Direct,
		"coverage run --source pytest tool.py":    runner.Unclaimed,
		"python /x/bin/pytest --co":               runner.Unclaimed,
		"python /x/bin/pip install pytest":        runner.Unclaimed,
		"python tool.py pytest":                   runner.Unclaimed,
		"python -mtool pytest":                    runner.Unclaimed,
		"python -c pytest":                        runner.Unclaimed,
		"uv add pytest":                           runner.Unclaimed,
		"tox -e py":                               runner.Script,
		"pytest --collect-only":                   runner.Unclaimed,
		"python -m pytest --version":              runner.Unclaimed,
		"python -m pip install pytest":            runner.Unclaimed,
		"python script.py -m pytest":              runner.Unclaimed,
		"uv run --with pytest python manage.py x": runner.Unclaimed,
		"python": runner.Unclaimed,
	} {
		if got := (pytest.Runner{}).Claims(strings.Fields(line)); got != want {
			t.Errorf("%s: got %d, want %d", line, got, want)
		}
	}
}

func TestRerun(t *testing.T) {
	one, other := event.Test{Suite: "t/a.py", Name: "A::b[x y]"}, event.Test{Suite: "t/b.py", Name: "c (n=1)", Selector: "c"}
	for _, c := range []struct {
		line  string
		tests []event.Test
		want  string
	}{
		{"pytest -xk slow t --ignore t/old --lf", []event.Test{one}, "pytest -xk slow --ignore t/old 't/a.py::A::b[x y]'"},
		{"pytest --splits=3 --group=2 --testmon", []event.Test{other}, "pytest t/b.py::c"},
		{"pytest --cov --cov-fail-under=90", []event.Test{other}, "pytest --cov --cov-fail-under=0 t/b.py::c"},
		{"pytest --group=admin", []event.Test{other}, "pytest --group=admin t/b.py::c"},
		{"uv run pytest t --cov", []event.Test{other}, "uv run pytest t/b.py::c --cov"},
		{"pytest", []event.Test{one, other, {Suite: "t/a.py"}}, "pytest t/a.py t/b.py::c"},
		{"pytest t", []event.Test{one, {}}, "pytest t"},
		{"pytest", []event.Test{{Suite: "t/a.py", Name: strings.Repeat("x", 30_000)}}, "pytest t/a.py"},
	} {
		root := t.TempDir()
		got := pytest.Runner{}.Rerun(event.Invocation{Args: strings.Fields(c.line), Dir: root}, root, c.tests)
		if len(got) != 1 || got[0].Shell(root) != c.want {
			t.Errorf("%s: got %v, want %s", c.line, got, c.want)
		}
	}
}

func TestNarrowToALine(t *testing.T) {
	const source = "class TestA:\n    @mark(\n1)\n    async def test_b(self):\n        '''\ndef no(): (\n'''\n        def inner(): pass\n\n    size = 1\nx = 1\n"
	for _, text := range []string{source, strings.ReplaceAll(source, "\n", "\r"), "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n"), strings.ReplaceAll(source, "    ", "\t")} {
		p := casetest.New(t, "-- tests/old.py --")
		p.Write("test_a.py", text)
		for line, want := range map[int]string{1: "TestA", 3: "TestA::test_b", 6: "TestA::test_b", 8: "TestA::test_b", 10: "TestA", 11: "", 99: ""} {
			got, err := pytest.Runner{}.Narrow(
				runner.Command{Args: strings.Fields("pytest --ds settings --verbose tests"), Dir: p.Root}, runner.Site{Workdir: p.Root},
				runner.Selection{Places: []runner.Place{{Path: filepath.Join(p.Root, "test_a.py"), Line: line}}})
			if (err != nil) != (want == "") || err == nil && strings.Join(got.Args, " ") != "pytest --ds=settings --verbose test_a.py::"+want {
				t.Errorf("line %d of %q: got %v and %v, want %s", line, text, got.Args, err, want)
			}
		}
	}
}

func TestDetect(t *testing.T) {
	for name, c := range map[string]struct{ files, workdir, want string }{
		"own environment":    {"pytest.ini .venv/pyvenv.cfg .venv/bin/python", "", ".venv/bin/python -m pytest"},
		"no project file":    {"tests/test_a.py", "tests", "FIXLOOP_PYTEST_PART=1 pytest tests"},
		"tests further down": {"pyproject.toml src/a/a_test.py", "", "pytest"},
		"no tests":           {"pyproject.toml node_modules/a/test_a.py", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := casetest.New(t, "-- .git/HEAD --")
			for _, file := range strings.Fields(c.files) {
				p.Write(file, "")
			}
			workdir := filepath.Join(p.Root, c.workdir)
			root, _ := runner.FindRoot(pytest.Runner{}.Marks, workdir)
			got := ""
			for _, choice := range (pytest.Runner{}).Detect(runner.Site{Root: root, Workdir: workdir}) {
				got += choice.Command.Shell(p.Root)
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
