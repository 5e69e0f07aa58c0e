package heal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"fixloop/internal/base/redact"
	"fixloop/internal/casetest"
	"fixloop/internal/comprehend/agent"
	"fixloop/internal/event"
	"fixloop/internal/heal/locator"
	"fixloop/internal/heal/locator/seen"
	"fixloop/internal/report"
)

const pages = `
-- new.html --
<h1 id="title">Shop</h1><span id="badge">New</span><input type="password" value="typed-by-the-test"><script>var session = 'in-a-script'</script>
<div contenteditable><div>Dear</div>typed-by-the-test</div>
<button id="login-button">Log in</button> <button id="checkout-button">Check out</button>
<button id="sign-up">Join</button> <button id="clear-form">Clear</button>
-- old.html --
<button id="login-btn">Log in</button>
`

const oneStaleStep = `-- a_test.js --
Feature('F')
Scenario('logs in', ({ I }) => {
  I.amOnPage('new.html')
  I.click('#login-btn')
  I.see('login')
})` + pages

func wantResult(t *testing.T, got Result, result report.Result, says ...string) {
	t.Helper()
	account := got.Account()
	for _, text := range says {
		if !strings.Contains(account, text) {
			t.Errorf("the account lacks %q", text)
		}
	}
	if got.Result != result || t.Failed() {
		t.Fatalf("got %s, want %s:\n%s%s", got.Result, result, account, got.Patch)
	}
}

// wantNoEdit applies, and checks that no file was touched and no patch offered.
func (s *simulator) wantNoEdit(t *testing.T, request Request, result report.Result, says string, filter ...string) {
	t.Helper()
	before := s.text("a_test.js") + s.text("shared.js")
	request.Apply = true
	got := s.heal(t.Context(), request, filter...)
	if got.Patch != "" || got.Applied || s.text("a_test.js")+s.text("shared.js") != before {
		t.Errorf("something was edited")
	}
	wantResult(t, got, result, says)
}

func TestAPreviewIsPendingAndApplyPasses(t *testing.T) {
	s := simulate(t, oneStaleStep)
	before := s.text("a_test.js")
	preview := s.heal(t.Context(), Request{})
	wantResult(t, preview, report.Failed, "healed a_test.js:4  '#login-btn' -> '#login-button'", "PENDING")
	if s.text("a_test.js") != before || !strings.HasPrefix(preview.Patch, "diff --git a/a_test.js b/a_test.js\n--- a/a_test.js\n") {
		t.Errorf("the preview wrote, or its paths are not relative:\n%s", preview.Patch)
	}
	wantResult(t, s.heal(t.Context(), Request{Apply: true}), report.Passed, "1 edit written")
	if want := strings.Replace(before, "login-btn", "login-button", 1); s.text("a_test.js") != want {
		t.Errorf("got %s", s.text("a_test.js"))
	}
	wantResult(t, s.heal(t.Context(), Request{}), report.Passed, "nothing to heal")
}

const twoStaleSteps = `-- a_test.js --
Feature('F')
Scenario('buys', ({ I }) => {
  I.amOnPage('new.html')
  I.click('#login-btn'); I.click('#checkout-btn'); I.see('checkout')
})` + pages

func TestTwoFixesOnOneLineAreBothKept(t *testing.T) {
	s := simulate(t, twoStaleSteps)
	wantResult(t, s.heal(t.Context(), Request{Apply: true}), report.Passed)
	if !strings.Contains(s.text("a_test.js"), "I.click('#login-button'); I.click('#checkout-button'); I.see('checkout')") {
		t.Errorf("got %s", s.text("a_test.js"))
	}
}

func TestMendsAreKeptWhenALaterStepIsRefused(t *testing.T) {
	got := simulate(t, twoStaleSteps).heal(t.Context(), Request{Limit: 1, Apply: true})
	wantResult(t, got, report.Failed, "'#login-button'", "as far as its next stale step", "--limit", "1 edit written; 1 failure left")

	got = simulate(t, strings.Replace(twoStaleSteps, "#checkout-btn", "#go", 1)).heal(t.Context(), Request{Apply: true})
	wantResult(t, got, report.Failed, "'#login-button'", "#go was not found", "would allow more", "1 edit written")
}

func TestAMendThatLeadsToAnotherPageIsNotKept(t *testing.T) {
	const before = `<button id="login-btn" data-fixloop-target>Log in</button>`
	const after = `<button id="go" data-fixloop-target>Go</button><a href="/out">Log out</a>`
	for page, want := range map[string]string{`<a href="/out">Log out</a>`: "1 edit written", "": "nothing healed"} {
		s := simulate(t, strings.Replace(twoStaleSteps, "#checkout-btn", "#go", 1))
		s.Write("new.html", `<button id="login-button">Log in</button>`+page)
		var draft seen.Draft
		draft.Add(seen.Step{Locator: "'#login-btn'"}, before)
		draft.Add(seen.Step{Locator: "'#go'", Index: 1}, after)
		recorder := seen.At(s.Root, redact.New(nil, nil)).Recorder(t.TempDir())
		if err := errors.Join(recorder.Add(seen.Test{Suite: "a_test.js"}, draft), recorder.Finish()); err != nil {
			t.Fatal(err)
		}
		wantResult(t, s.heal(t.Context(), Request{Apply: true}), report.Failed, want)
	}
}

func TestARefusalListsItsCandidates(t *testing.T) {
	s := simulate(t, oneStaleStep)
	s.Edit("new.html", `<button id="login-button">`, `<button id="login-btn-top">Log in</button><button id="login-btn-side">`)
	got := s.heal(t.Context(), Request{})
	wantResult(t, got, report.Failed, "  candidate: ", "nothing healed")
	if candidates := got.Left[0].Candidates; len(candidates) < 2 || candidates[0].Locator == candidates[1].Locator {
		t.Errorf("got %v", candidates)
	}
}

func TestTestsShareTheirTrials(t *testing.T) {
	var archive strings.Builder
	for i := range 20 {
		fmt.Fprintf(&archive, "-- %d_test.js --\nFeature('F')\nScenario('t%[1]d', ({ I }) => { I.amOnPage('new.html'); I.click('#login-btn') })\n", i)
	}
	got := simulate(t, archive.String()+pages).heal(t.Context(), Request{Apply: true})
	wantResult(t, got, report.Passed, "20 edits written")
	if got.Runs != 4 {
		t.Errorf("it took %d runs", got.Runs)
	}
}

// The second test must not be proved by an edit of the first, which is dropped with it.
func TestEachTestIsProvedByItsOwnEdits(t *testing.T) {
	got := simulate(t, `-- a_test.js --
const login = '#login-btn'
Feature('F')
Scenario('has a bug', ({ I }) => { I.amOnPage('new.html'); I.click(login); I.see('a bug') })
Scenario('has none', ({ I }) => { I.amOnPage('new.html'); I.click('#checkout-btn'); I.click(login) })`+pages).heal(t.Context(), Request{Apply: true})
	wantResult(t, got, report.Failed, "2 edits written; 1 failure left")
}

func TestTheFixOfATestThatStillFailsIsNotWritten(t *testing.T) {
	s := simulate(t, strings.Replace(oneStaleStep, "I.see('login')", "I.see('a real bug')", 1))
	s.wantNoEdit(t, Request{}, report.Failed, "goes on to fail at a_test.js:5")
}

const sharedLocator = `-- shared.js --
export const login = '#login-btn'
-- a_test.js --
import { login } from './shared.js'
Feature('F')
Scenario('first', ({ I }) => { I.amOnPage('new.html'); I.click(login) })
Scenario('second', ({ I }) => { I.amOnPage('new.html'); I.click(login) })
Scenario('third', ({ I }) => { I.amOnPage('new.html'); I.click('#checkout-btn') })` + pages

const passesOnTheOldPage = `-- b_test.js --
import { login } from './shared.js'
Feature('F')
Scenario('on the old page', ({ I }) => { I.amOnPage('old.html'); I.click(login) })
`

func TestASharedLocatorIsEditedOnce(t *testing.T) {
	got := simulate(t, sharedLocator).heal(t.Context(), Request{Apply: true})
	wantResult(t, got, report.Passed, "healed shared.js:1", "healed a_test.js:5", "2 edits")
}

func TestAnEditThatBreaksAnotherTestIsDroppedAlone(t *testing.T) {
	for name, filter := range map[string][]string{"in the run": nil, "outside the run": {"a_test.js"}} {
		t.Run(name, func(t *testing.T) {
			got := simulate(t, sharedLocator+passesOnTheOldPage).heal(t.Context(), Request{Apply: true}, filter...)
			wantResult(t, got, report.Failed, "F: on the old page would start to fail", "healed a_test.js:5", "1 edit written; 2 failures left")
		})
	}
}

func TestAUserThatAFilterKeepsFromRunningBlocksTheEdit(t *testing.T) {
	simulate(t, sharedLocator).wantNoEdit(t, Request{}, report.Failed, `"second" (a_test.js:4) uses it too`, "--grep", "first")
}

func TestALocatorThatOneTestNeedsBothWaysIsLeft(t *testing.T) {
	simulate(t, `-- a_test.js --
const login = '#login-btn'
Feature('F')
Scenario('both pages', ({ I }) => {
  I.amOnPage('old.html'); I.click(login)
  I.amOnPage('new.html'); I.click(login)
})`+pages).wantNoEdit(t, Request{}, report.Failed, "cannot be mended for all its uses")
}

func TestAFileEditedSinceTheRunIsStale(t *testing.T) {
	for run := 2; run <= 3; run++ {
		s := simulate(t, oneStaleStep)
		edited := "// a new line\n" + s.text("a_test.js")
		s.tamper = func(now int, _ *event.Event) {
			if now == run-1 || now == 3 {
				s.Write("a_test.js", edited)
			}
		}
		wantResult(t, s.heal(t.Context(), Request{Apply: true}), report.Error, "stale: a_test.js has changed")
		if s.text("a_test.js") != edited {
			t.Errorf("got %s", s.text("a_test.js"))
		}
	}
}

func TestAPassProvesNothingUnlessTheEditDidIt(t *testing.T) {
	pass := func(ended *event.Event) { ended.Status, ended.Problems = event.Passed, nil }
	t.Run("the edit did not run", func(t *testing.T) {
		s := simulate(t, oneStaleStep)
		s.ignoresEdits, s.tamper = true, func(run int, ended *event.Event) {
			if run == 3 {
				pass(ended)
			}
		}
		s.wantNoEdit(t, Request{}, report.Failed, "did not run, so nothing is proved")
	})
	for says, tamper := range map[string]func(*event.Event){
		"flaky or depends":      pass,
		"at its first attempt":  func(ended *event.Event) { ended.Flaky = true },
		"all were skipped":      func(ended *event.Event) { ended.Status = event.Skipped },
		"does not run and pass": func(ended *event.Event) { ended.Test.Name = "F: another test" },
	} {
		t.Run(says, func(t *testing.T) {
			s := simulate(t, oneStaleStep)
			s.tamper = func(run int, ended *event.Event) {
				if run > 2 || run == 2 && says == "flaky or depends" {
					tamper(ended)
				}
			}
			s.wantNoEdit(t, Request{}, report.Failed, says)
		})
	}
	t.Run("run-time healing stays on", func(t *testing.T) {
		s := simulate(t, oneStaleStep)
		s.healsItself = true
		s.wantNoEdit(t, Request{}, report.Error, "could not be turned off")
	})
}

func TestAnEditThatFailsOnDiskIsTakenBack(t *testing.T) {
	s := simulate(t, oneStaleStep)
	s.tamper = func(_ int, ended *event.Event) {
		if strings.Contains(s.text("a_test.js"), "login-button") {
			ended.Status, ended.Problems = event.Failed, []event.Problem{{Message: "only on disk"}}
		}
	}
	s.wantNoEdit(t, Request{}, report.Error, "back as they were")
}

func TestAnEditThatBreaksAnotherTestOnlyOnDiskIsTakenBack(t *testing.T) {
	s := simulate(t, "-- b_test.js --\nFeature('F')\nScenario('other', () => {})\n"+oneStaleStep)
	s.tamper = func(_ int, ended *event.Event) {
		if ended.Test.Name == "F: other" && strings.Contains(s.text("a_test.js"), "login-button") {
			ended.Status, ended.Problems = event.Failed, []event.Problem{{Message: "only on disk"}}
		}
	}
	s.wantNoEdit(t, Request{}, report.Error, "back as they were")
}

func TestWhatIsWrittenIsToldThoughTheLastRunIsInterrupted(t *testing.T) {
	s := simulate(t, oneStaleStep)
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	s.before = func(int) {
		if strings.Contains(s.text("a_test.js"), "login-button") {
			cancel(errors.New("interrupted"))
		}
	}
	got := s.heal(ctx, Request{Apply: true})
	wantResult(t, got, report.Error, "the proved patch is written", "healed a_test.js:4")
	if !got.Applied || !strings.Contains(got.Patch, "+  I.click('#login-button')") {
		t.Errorf("got %+v", got)
	}
}

func TestARecipeDoesNotShowWhatWasTyped(t *testing.T) {
	step, err := locator.ParseStep(`I.fillField("#pin", "*****")`)
	if err != nil {
		t.Fatal(err)
	}
	sc := &staleStep{step: step, missing: true, pageErr: errors.New("no page")}
	for _, code := range []string{"I.fillField('#code', 'hunter2')", "I.click('#code'); I.type('hunter2')", "I.type('hunter2')"} {
		mend, err := sc.fromRecipe(offer{Code: code})
		if told := fmt.Sprint(mend.Why, err); strings.Contains(told, "hunter2") || !strings.Contains(told, "offered") {
			t.Errorf("got %s", told)
		}
	}
}

func TestASecretInATitleIsHidden(t *testing.T) {
	s := simulate(t, strings.Replace(oneStaleStep, "logs in", "logs in with hunter2-hunter2", 1))
	s.Environ = append(s.Environ, "SHOP_PASSWORD=hunter2-hunter2")
	got := s.heal(t.Context(), Request{})
	wantResult(t, got, report.Failed, "proved by: F: logs in with ")
	if strings.Contains(got.Account(), "hunter2") {
		t.Errorf("got %s", got.Account())
	}
}

func TestCancellingWritesNothing(t *testing.T) {
	for stopAt := 1; stopAt <= 3; stopAt++ {
		s := simulate(t, oneStaleStep)
		ctx, cancel := context.WithCancelCause(t.Context())
		s.before = func(run int) {
			if run == stopAt {
				cancel(errors.New("interrupted"))
			}
		}
		wantResult(t, s.heal(ctx, Request{Apply: true}), report.Error, "interrupted")
		if cancel(nil); strings.Contains(s.text("a_test.js"), "login-button") {
			t.Errorf("run %d: the file was written", stopAt)
		}
	}
}

var unlikeAnything = strings.NewReplacer("#login-btn", "#go", "I.see('login')", "I.see('')").Replace(oneStaleStep)

func TestRecipes(t *testing.T) {
	s := simulate(t, unlikeAnything)
	s.recipes = map[string][]offer{"#go": {{Recipe: "fn", Gave: "function"}, {Recipe: "nothing", Gave: "undefined"}, {Recipe: "noop", Code: "I.click('#title')"}}}
	for _, says := range []string{"the recipe fn gave a function", "the recipe nothing gave no code", "the recipe noop offered I.click('#title'), but"} {
		s.wantNoEdit(t, Request{}, report.Failed, says)
	}
	s.recipes["#go"] = append(s.recipes["#go"], offer{Recipe: "renames", Code: `I.click("#sign-up")`})
	wantResult(t, s.heal(t.Context(), Request{Apply: true}), report.Passed, "'#go' -> '#sign-up'", "the recipe renames")
}

func TestTheAgentPassesTheSameGuards(t *testing.T) {
	casetest.Need(t, "sh")
	s := simulate(t, unlikeAnything)
	s.Environ = append(s.Environ, "SHOP_TOKEN=hunter2<hunter2")
	s.Edit("new.html", "Shop", "Shop hunter2&lt;hunter2")
	scripted, err := agent.New(agent.Settings{Command: []string{"sh", "-c", "cat > prompt.txt; cat answer.txt"}, Dir: s.Root, Environ: os.Environ()})
	if err != nil {
		t.Fatal(err)
	}
	for answer, says := range map[string]string{
		"NONE":                             "found no element",
		"I.click('body')":                  "the agent offered I.click('body'), but",
		"I.click('#badge')":                "no control",
		"I.click('#missing')":              "the agent offered",
		"I.say('\u202e')":                  "offered I.say(' '), but it is I.say",
		"I.click('#sign-up'); test.skip()": "not one plain step",
	} {
		s.Write("answer.txt", answer)
		s.wantNoEdit(t, Request{Agent: scripted}, report.Failed, says)
	}
	for _, private := range []string{"hunter2", "typed-by-the-test", "in-a-script"} {
		if prompt := s.text("prompt.txt"); strings.Contains(prompt, private) || !strings.Contains(prompt, `id="sign-up"`) {
			t.Errorf("the prompt holds %s, or lacks the page:\n%s", private, prompt)
		}
	}
	s.Write("answer.txt", "Here it is:\n```js\nI.click('#sign-up')\n```")
	wantResult(t, s.heal(t.Context(), Request{Agent: scripted, Apply: true}), report.Passed, "the agent offered")
}

func TestOtherRunnersAreLeft(t *testing.T) {
	casetest.Slow(t)
	s := simulate(t, "-- go.mod --\nmodule a\n-- a_test.go --\npackage a\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) { t.Fail() }\n")
	request := Request{}
	request.Workdir, request.Environ = s.Root, s.Environ
	wantResult(t, Run(t.Context(), request), report.Failed, "only the steps of CodeceptJS and Playwright Test")
}
