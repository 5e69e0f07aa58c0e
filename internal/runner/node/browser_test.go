package node_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"fixloop/internal/casetest"
	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/run/plan"
	"fixloop/internal/runner"
	"fixloop/internal/runner/node"
	"fixloop/internal/runner/probe"
)

func eachBrowserCase(t *testing.T, test func(t *testing.T, archive string)) {
	for _, name := range []string{"playwright", "codeceptjs"} {
		archives, _ := filepath.Glob(filepath.Join("testdata", name, "*.txtar"))
		for _, archive := range archives {
			t.Run(name+"/"+strings.TrimSuffix(filepath.Base(archive), ".txtar"), func(t *testing.T) { test(t, archive) })
		}
	}
}

func TestBrowserCases(t *testing.T) {
	t.Parallel()
	eachBrowserCase(t, func(t *testing.T, archive string) {
		p := casetest.Unpack(t, archive)
		p.LinkNodeModules("browser")
		p.Check(p.Test(p.Expect.Command...))
		checkStoreLacks(t, p, p.Expect.Never)
	})
}

func checkStoreLacks(t *testing.T, p *casetest.Project, secrets []string) {
	t.Helper()
	files := os.DirFS(filepath.Join(p.Root, ".fixloop"))
	err := fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, err error) error {
		content, _ := fs.ReadFile(files, path)
		for _, secret := range secrets {
			if bytes.Contains(content, []byte(secret)) {
				t.Errorf("%s holds %q", path, secret)
			}
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func browserRecording(archive string) string {
	return filepath.Join(filepath.Dir(archive), "recorded", strings.TrimSuffix(filepath.Base(archive), ".txtar"))
}

// TestBrowserRecordings needs no runner, except to record again with FIXLOOP_UPDATE=1.
func TestBrowserRecordings(t *testing.T) {
	t.Parallel()
	eachBrowserCase(t, func(t *testing.T, archive string) {
		if casetest.Updating() {
			casetest.Golden(t, browserRecording(archive)+".txt", recordBrowser(t, casetest.Unpack(t, archive)))
		}
		p := casetest.Unpack(t, archive)
		got := replayBrowser(t, p, archive)
		p.Check(got)
		casetest.GoldenReport(t, browserRecording(archive)+".json", got)
	})
}

// recordBrowser returns an archive of the log and of what the probe writes, less all that is of this machine.
func recordBrowser(t *testing.T, p *casetest.Project) string {
	p.LinkNodeModules("browser")
	var log bytes.Buffer
	launch := launchOf(t, p, func(event.Event) {})
	launch.Stdout, launch.Stderr = &log, &log
	recording := txtar.Archive{Files: []txtar.File{{Name: probe.EventsFile, Data: runProbe(t, launch)}}}
	recording.Comment = bytes.Join(regexp.MustCompile(`(?m)^\[Worker \d+\] FATAL.*\n`).FindAll(log.Bytes(), -1), nil)
	pages, _ := filepath.Glob(filepath.Join(launch.Scratch, "*.html"))
	for _, page := range pages {
		content, _ := os.ReadFile(page)
		name := strings.TrimSuffix(filepath.Base(page), ".html")
		recording.Files = append(recording.Files, txtar.File{Name: name + ".html", Data: content}, txtar.File{Name: name + ".png"})
	}
	modules, _ := filepath.EvalSymlinks(filepath.Join(p.Root, "node_modules"))
	return strings.NewReplacer(p.Root, "$ROOT", modules, "$ROOT/node_modules", launch.Scratch, "$SCRATCH").Replace(string(txtar.Format(&recording)))
}

func replayBrowser(t *testing.T, p *casetest.Project, archive string) *report.Report {
	text, err := os.ReadFile(browserRecording(archive) + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	return p.Replay(0, func(emit func(event.Event)) {
		launch := launchOf(t, p, emit)
		session, err := node.New().Listen(launch)
		if err != nil {
			t.Fatal(err)
		}
		recording := txtar.Parse([]byte(strings.NewReplacer("$ROOT", filepath.ToSlash(p.Root), "$SCRATCH", launch.Scratch).Replace(string(text))))
		defer session.Finish(runner.Ending{Log: string(recording.Comment)})
		// The pages come before the records that name them.
		for _, file := range slices.Backward(recording.Files) {
			if err := os.WriteFile(filepath.Join(launch.Scratch, file.Name), file.Data, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestArtifactsAreBoundedAndOptional(t *testing.T) {
	t.Parallel()
	const archive = "testdata/playwright/pages.txtar"
	p := casetest.Unpack(t, archive)
	for i := range 250 {
		p.Write(filepath.Join(".fixloop/artifacts", strings.Repeat("a", i+1)), "")
	}
	got := replayBrowser(t, p, archive)
	p.Check(got)
	checkStoreLacks(t, p, p.Expect.Never)
	if kept, _ := os.ReadDir(filepath.Join(p.Root, ".fixloop/artifacts")); len(kept) != 204 {
		t.Errorf("%d artifacts are kept", len(kept))
	}

	p = casetest.Unpack(t, archive)
	p.Write(".fixloop", "a file in the folder's place")
	first := replayBrowser(t, p, archive).Failures[0]
	if len(first.Artifacts) > 0 || len(first.Hints) != 1 {
		t.Errorf("artifacts %v, hints %q", first.Artifacts, first.Hints)
	}
}

func TestBrowserRerun(t *testing.T) {
	t.Parallel()
	root := filepath.FromSlash("/shop")
	pay := event.Test{File: "e2e/[id].spec.ts", Name: "pays", Selector: "phone\n pays$"}
	adds := event.Test{File: "e2e/a_test.js", Name: "Cart: adds", Selector: "^Cart:? adds$"}
	for _, c := range []struct {
		command string
		tests   []event.Test
		want    string
	}{
		{"playwright test old --project a b -g x --shard=1/2 -u all --retries 2", []event.Test{pay},
			`playwright test 'e2e/\[id\].spec.ts' -u all --retries 2 --grep ' pays$' --project=phone`},
		{"playwright test -g x", []event.Test{{File: "a.spec.ts"}, {File: "b.spec.ts"}},
			`playwright test '^/shop/a\.spec\.ts$' '^/shop/b\.spec\.ts$' -g x`},
		{"codeceptjs run old -c e2e/codecept.conf.js -g x -i --steps", []event.Test{adds},
			`codeceptjs run a_test.js -c e2e/codecept.conf.js --steps --grep '^Cart:? adds$'`},
		{"codeceptjs run", []event.Test{{File: "[id]_test.js"}, {File: "a,b_test.js"}}, `codeceptjs run '{?id?_test?js,a?b_test.js}'`},
		{"codeceptjs run-workers 2 -g x", []event.Test{adds}, `codeceptjs run-workers 2 --grep '^Cart:? adds$'`},
		{`codeceptjs run-workers 2 -o {"a":1}`, []event.Test{{File: "a_test.js"}},
			`codeceptjs run-workers 2 --tests --override '{"a":1,"tests":"a_test.js"}'`},
	} {
		commands := callOf(t, runner.Command{Args: strings.Fields(c.command), Dir: root}).Rerun(root, c.tests)
		if len(commands) != 1 || commands[0].Shell(root) != c.want {
			t.Errorf("%s:\n got %v\nwant %s", c.command, commands, c.want)
		}
	}
}

var browserSelections = map[string]string{
	"playwright": `
-- package.json --
{ "devDependencies": { "@playwright/test": "*" } }
-- playwright.config.js --
module.exports = { workers: 1 }
-- a/[id].spec.js --
const { test } = require('@playwright/test')
test('one (1)', { tag: '@fast' }, () => {
})
test('two', () => {})
-- b/[id].spec.js --
require('@playwright/test').test('three', () => {})
`,
	"codeceptjs": `
-- package.json --
{ "devDependencies": { "codeceptjs": "*" } }
-- codecept.conf.js --
exports.config = { tests: './*/*.spec.js', output: './output', helpers: { FileSystem: {} } }
-- a/[id].spec.js --
Feature('A')
Scenario('one (1)', () => {
}).tag('@fast')
Scenario('two', () => {})
-- b/[id].spec.js --
Feature('B')
Scenario('three', () => {})
`,
}

// Only a script has the packages' programs on its PATH, and CodeceptJS is asked what a folder holds.
func TestFolderNarrowsAScriptOfCodeceptJS(t *testing.T) {
	t.Parallel()
	p := casetest.New(t, browserSelections["codeceptjs"])
	p.Write("package.json", `{"scripts": {"test": "codeceptjs run"}}`)
	p.LinkNodeModules("browser")
	if got, _ := passedIn(t, planFor(t, p, "b")); !slices.Equal(got, []string{"B: three"}) {
		t.Errorf("it ran %q", got)
	}
}

func TestBrowserSelection(t *testing.T) {
	t.Parallel()
	for name, archive := range browserSelections {
		t.Run(name, func(t *testing.T) {
			p := casetest.New(t, archive)
			p.LinkNodeModules("browser")
			check := func(plan plan.Plan, want string) {
				t.Helper()
				if got, _ := passedIn(t, plan); len(got) != 1 || !strings.Contains(got[0], want) {
					t.Errorf("%v ran %q, not %s", plan.Commands, got, want)
				}
			}
			check(planFor(t, p, "a/[id].spec.js:3"), "one (1)")

			plan := planFor(t, p)
			invocation, units, err := listUnits(t, plan.Commands[0], plan.Site)
			if err != nil || len(units) != 2 || units[1].Suite != "b/[id].spec.js" {
				t.Fatalf("units %+v, error %v", units, err)
			}
			plan.Commands = plan.Rerun(invocation, units[1:])
			check(plan, "three")
		})
	}
}
