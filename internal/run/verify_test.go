package run_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
)

// Each file in testdata/verify is a project. Its comment names the programs that it needs and its command.
// Each changes/NAME is a script that calls `base` to commit the base, goes on to make a change,
// and ends with the verdict and findings that are expected, as comments.
func TestVerify(t *testing.T) {
	files, _ := filepath.Glob("testdata/verify/*.txtar")
	for _, file := range files {
		archive := txtar.Parse([]byte(casetest.ReadFile(t, file)))
		isChange := func(f txtar.File) bool { return strings.HasPrefix(f.Name, "changes/") }
		project := txtar.Format(&txtar.Archive{Files: slices.DeleteFunc(slices.Clone(archive.Files), isChange)})
		for _, change := range archive.Files {
			if isChange(change) {
				t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar")+"/"+filepath.Base(change.Name), func(t *testing.T) {
					t.Parallel()
					verifyChange(t, string(archive.Comment), string(project), string(change.Data))
				})
			}
		}
	}
}

func settings(text, name string) (values []string) {
	for line := range strings.Lines(text) {
		if value, found := strings.CutPrefix(strings.TrimSpace(line), name+": "); found {
			values = append(values, value)
		}
	}
	return values
}

func verifyChange(t *testing.T, comment, archive, script string) {
	casetest.Need(t, append(strings.Fields(settings(comment, "needs")[0]), "git", "sh")...)
	p := casetest.New(t, archive)
	outside := t.TempDir()
	// No case needs a plugin, and loading those that are installed takes a third of each run.
	p.Environ = append(p.Environ, "OUTSIDE="+outside, "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1")
	if sets := settings(comment, "npm"); sets != nil {
		p.Environ = append(p.Environ, "MODULES="+casetest.NodeModules(t, sets[0]))
	}
	shell(t, p, script)
	command := append(settings(script, "# command"), settings(comment, "command")...)[0]
	request := run.Request{Target: run.Target{Workdir: p.Root, Environ: p.Environ, Command: []string{"sh", "-c", command}}}
	request.JUnit = settings(script, "# junit")
	if !strings.Contains(command, "$") {
		request.Command = strings.Fields(command)
	}
	// The second call reuses the copy, and what the first has learned of the base.
	for range 1 + len(settings(script, "# again")) {
		whole := run.Verify(t.Context(), request, "").Report
		casetest.Validate(t, whole)
		if _, err := os.Stat(filepath.Join(outside, "published")); err == nil {
			t.Error("a step was run after tests that fail")
		}
		got := []string{string(whole.Verdict())}
		for _, test := range whole.Verify.Tests {
			got = append(got, strings.TrimSpace(string(test.Finding)+" "+test.Test))
		}
		if len(whole.Verify.Notes) > 0 {
			got = append(got, "a note")
		}
		if want := settings(script, "# want")[0]; strings.Join(got, "; ") != want {
			t.Fatalf("got  %s\nwant %s\n%+v", strings.Join(got, "; "), want, *whole.Verify)
		}
	}
}

func shell(t *testing.T, p *casetest.Project, script string) {
	const functions = `commit() { git add -A; git -c user.name=test -c user.email=test@example.com commit -qm step; }
base() { git init -qb main; commit; }
edit() { grep -qF -- "$2" "$1"; sed "s|$2|$3|" "$1" > "$1.new"; cat "$1.new" > "$1"; rm "$1.new"; }
`
	cmd := exec.Command("sh", "-ec", functions+script)
	cmd.Dir, cmd.Env = p.Root, p.Environ
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestVerifyNeedsABase(t *testing.T) {
	casetest.Need(t, "git", "sh")
	for script, want := range map[string]string{
		"":                                    "no git repository",
		"git init -q":                         "no commit",
		"base; git branch -m a; git branch b": "--base",
		"base; git checkout -qb work; touch x; commit; git clone -q --depth 1 file://$PWD c; rm -rf .git; mv c/.git .": "shallow",
	} {
		p := casetest.New(t, "-- go.mod --\nmodule shop\n")
		shell(t, p, script)
		whole := run.Verify(t.Context(), run.Request{Target: run.Target{Workdir: p.Root, Environ: p.Environ}}, "").Report
		if whole.Verdict() != report.Error || !strings.Contains(whole.Verify.Error, want) {
			t.Errorf("after %q, got %+v", script, whole.Verify)
		}
	}
}

// The tests' copies stay out of the user's own cache, but Go's builds need not.
func TestMain(m *testing.M) {
	builds, _ := exec.Command("go", "env", "GOCACHE").Output()
	cache, _ := os.MkdirTemp("", "cache-")
	_ = os.Setenv("GOCACHE", strings.TrimSpace(string(builds)))
	_ = os.Setenv("XDG_CACHE_HOME", cache)
	m.Run()
	_ = os.RemoveAll(cache)
}
