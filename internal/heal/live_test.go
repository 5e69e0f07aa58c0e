package heal

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
	"fixloop/internal/run/plan"
	"fixloop/internal/run/reporter"
	"fixloop/internal/runner"
	"fixloop/internal/source/edit"
)

func TestRealBrowsers(t *testing.T) {
	for name, edits := range map[string]map[string][]string{
		"playwright-typescript-test-id": {"tests/checkout.spec.ts": {"'place-order'", "'place-order-button'"}},
		"codeceptjs-write-back": {
			"shop.ts":      {"#login-btn", "#login-button"},
			"shop_test.ts": {"{\n      css: '#go',\n    }", "'Finish'", "#add-coffee-btn", "#add-coffee-button"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := inBrowser(t, name)
			want := map[string]string{}
			asOnWindows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
			for file, pairs := range edits {
				want[file] = asOnWindows(strings.NewReplacer(pairs...).Replace(p.text(file)))
				p.Write(file, asOnWindows(p.text(file)))
			}
			wantResult(t, p.healForReal(t, Request{Apply: true}), report.Passed)
			for file, text := range want {
				if p.text(file) != text {
					t.Errorf("%s is %q, want %q", file, p.text(file), text)
				}
			}
		})
	}
}

func inBrowser(t *testing.T, name string) *simulator {
	archive, err := os.ReadFile(filepath.Join("testdata", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	p := simulate(t, string(archive))
	p.LinkNodeModules("browser")
	return p
}

func (s *simulator) healForReal(t *testing.T, request Request) Result {
	request.Progress = func(step string) { t.Log(step) }
	request.Workdir, request.Environ = s.Root, s.Environ
	return Run(t.Context(), request)
}

func TestStaleStepsAreMendedTogetherFromAGreenRun(t *testing.T) {
	t.Parallel()
	p := inBrowser(t, "codeceptjs-stale-steps")
	if green := p.Test(); green.Result != report.Passed {
		t.Fatalf("got %+v", green)
	}
	p.Write("site/index.html", p.text("new/index.html"))
	p.Write("shop_test.js", "// The lines have moved.\n"+p.text("shop_test.js"))
	got := p.healForReal(t, Request{})
	wantResult(t, got, report.Failed, "PENDING  3 edits proved")
	if got.Runs != 3 { // the user's own, the scout's and the proof
		t.Errorf("it took %d runs", got.Runs)
	}
}

func TestStaleStepsAreMendedTogetherFromTheBaseCommit(t *testing.T) {
	t.Parallel()
	p := inBrowser(t, "playwright-stale-steps")
	casetest.Need(t, "git", "sh")
	commit := exec.CommandContext(t.Context(), "sh", "-c",
		"git init -qb main && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm base")
	commit.Dir = p.Root
	if output, err := commit.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for _, page := range []string{"cart.html", "pay.html"} {
		p.Write(page, p.text("new/"+page))
	}
	got := p.healForReal(t, Request{})
	wantResult(t, got, report.Failed, "PENDING  4 edits proved")
	if got.Runs != 4 { // the user's own, the base commit's, the scout's and the proof
		t.Errorf("it took %d runs", got.Runs)
	}
}

// A helper that saves no page stands for WebDriver's, and the first step of the script for a formatter.
func TestRecipesAreAskedInWorkersAndWithoutAPage(t *testing.T) {
	p := simulate(t, `-- package.json --
{ "type": "module", "scripts": { "test": "! grep -q @ts-ignore a_test.js && codeceptjs run-workers 1" } }
-- codecept.conf.js --
import { heal } from 'codeceptjs'
heal.addRecipe('broken', { priority: 1, fn: () => { throw new Error('no model') } })
heal.addRecipe('renames', { priority: 2, fn: ({ step }) => (step.args[0] === '#go' ? "I.click('#finish')" : []) })
export const config = { tests: './*_test.js', output: './output', helpers: { Buttons: { require: './buttons.js' } } }
-- buttons.js --
import Helper from '@codeceptjs/helper'
import fs from 'node:fs'
export default class Buttons extends Helper {
  async click(locator) {
    fs.appendFileSync('clicks.txt', locator)
    if (locator !== '#finish') throw new Error(locator + ' was not found')
  }
}
-- a_test.js --
Feature('A')
Scenario('finishes', async ({ I }) => { await I.click('#go') })
`)
	p.LinkNodeModules("browser")
	request := Request{Target: run.Target{Workdir: p.Root, Environ: p.Environ, Command: []string{"npm", "test"}}}
	wantResult(t, Run(t.Context(), request), report.Failed, "healed a_test.js:2  '#go' -> '#finish'", "PENDING")
	if clicks := p.text("clicks.txt"); clicks != "#go" {
		t.Errorf("the project has seen more than the first run: %s", clicks)
	}
}

// The program stands where Playwright's would, and loads files in each way that Node has.
func TestATrialTellsWhichEditsRan(t *testing.T) {
	casetest.Need(t, "node")
	p := casetest.New(t, `-- node_modules/playwright/load.mjs --
import fs from 'node:fs'
import { createRequire } from 'node:module'
const require = createRequire(process.cwd() + '/')
fs.writeFileSync('generated.json', '"made"')
const values = [require('./common.cjs'), require('./data.json'), (await import('../../link.mjs')).default, require('./generated.json')]
console.log(values.join(' '))
-- common.cjs --
module.exports = 'old'
-- module.mjs --
export default 'old' // no line break follows
-- data.json --
"old"
-- generated.json --
"old"
-- unrun.js --
'old'
`)
	if err := os.Symlink("module.mjs", filepath.Join(p.Root, "link.mjs")); err != nil {
		t.Skip(err)
	}
	var changes []edit.Change
	for _, name := range []string{"common.cjs", "module.mjs", "data.json", "generated.json", "unrun.js"} {
		_, text, _ := edit.Read(p.Root, name)
		changes = append(changes, edit.Change{Path: name, Before: text, After: []byte(strings.TrimSpace(strings.Replace(string(text), "old", "new", 1)))})
	}
	loading := plan.Plan{
		Site:     runner.Site{Root: p.Root, Workdir: p.Root, Environ: p.Environ},
		Commands: []runner.Command{{Args: []string{"node", "node_modules/playwright/load.mjs"}, Dir: p.Root}},
	}
	lab, err := newLab(loading, reporter.New(loading, 0), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer lab.close()
	o, err := lab.run(t.Context(), experiment{changes: changes})
	if err != nil || !strings.Contains(o.Log, "new new new made\n") {
		t.Fatalf("%v: %+v", err, o)
	}
	for _, change := range changes {
		if ran := change.Path != "unrun.js" && change.Path != "generated.json"; o.ranEdited[change.Path] != ran {
			t.Errorf("%s: ran is not %v", change.Path, ran)
		} else if hashes := o.loaded[change.Path]; ran && !slices.Equal(hashes, []string{edit.Hash(change.Before)}) {
			t.Errorf("%s: hashes %v", change.Path, hashes)
		}
	}
	if err := edit.Check(p.Root, changes); err != nil {
		t.Error(err)
	}
}
