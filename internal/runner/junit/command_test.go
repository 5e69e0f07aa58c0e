package junit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/run"
	"fixloop/internal/run/plan"
	"fixloop/internal/runner"
	"fixloop/internal/runner/junit"
)

func TestRecordedBuilds(t *testing.T) {
	casetest.Need(t, "sh", "sed", "cp")
	paths, _ := filepath.Glob("testdata/builds/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			p := casetest.Unpack(t, path)
			wrappers, _ := filepath.Glob(filepath.Join(p.Root, "*w"))
			if err := os.Chmod(wrappers[0], 0o755); err != nil {
				t.Fatal(err)
			}
			p.Check(p.Test(p.Expect.Command...))
		})
	}
}

const samples = `
-- green --
<testsuite name="a"><testcase name="b"/></testsuite>
-- other --
<testsuites><testsuite name="pytest"><testcase name="b"/></testsuite></testsuites>
-- out/old.xml --
<testsuite name="old"><testcase name="c"><failure/></testcase></testsuite>
`

func TestGlobsReadOnlyWhatTheRunWrote(t *testing.T) {
	casetest.Need(t, "sh")
	for _, c := range []struct {
		globs, script string
		want          report.Result
		says          string
	}{
		{"out/*.xml", "cp green out/new.xml", report.Passed, ""},
		{"**/*.xml", "cp green out/new.xml; echo '<coverage/>' >out/coverage.xml", report.Passed, ""},
		{"out", "cp green out/old.xml", report.Passed, ""},
		{"[a].xml", "cp green [a].xml", report.Passed, ""},
		{"out/*.xml", "cp green out/new.xml; exit 1", report.Failed, ""},
		{"out/*.xml", "true", report.Error, "from an earlier run"},
		{"a.xml b.xml", "cp green a.xml", report.Error, "--junit b.xml"},
		{"out/*.xml", "cp green out/new.xml; : >out/killed.xml", report.Error, "out/killed.xml: it is empty"},
		{"a.xml b.xml", "cp green a.xml; echo '<test-run failed=\"1\"/>' >b.xml", report.Error, "b.xml is not JUnit XML"},
		{"out/[", "true", report.Error, "syntax error"},
	} {
		target := run.Target{JUnit: strings.Fields(c.globs), Command: []string{"sh", "-c", c.script}}
		if got := casetest.New(t, samples).Run(run.Request{Target: target}).Report; got.Result != c.want || !strings.Contains(got.Error, c.says) {
			t.Errorf("%+v: got %s, %q", c, got.Result, got.Error)
		}
	}
}

func TestScriptCountsOnlyTheBuildsOwnReports(t *testing.T) {
	casetest.Need(t, "sh")
	p := casetest.New(t, samples+"-- api/pom.xml --\n-- api/target/it/sample/pom.xml --\n")
	got := p.Test("sh", "-c", `cd api/target; mkdir surefire-reports it/sample/target it/sample/target/surefire-reports
		cp ../../green surefire-reports/TEST-a.xml; cp ../../other surefire-reports/TEST-pytest.xml
		cp ../../out/old.xml it/sample/target/surefire-reports/TEST-old.xml`)
	if got.Result != report.Passed || got.Summary.Tests != 1 || got.Run.Runner != "maven" {
		t.Errorf("%+v", got)
	}
}

func TestCoverageComesFromJaCoCo(t *testing.T) {
	casetest.Need(t, "sh")
	p := casetest.New(t, samples+`-- src/shop/Cart.java --
package shop;
-- measured --
<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd"><report name="shop"><package name="shop">
<sourcefile name="Cart.java"><line nr="3" mi="3" ci="0"/><line nr="6" mi="0" ci="4"/></sourcefile></package></report>
`)
	target := run.Target{JUnit: []string{"a.xml"}, Command: []string{"sh", "-c", "cp green a.xml; cp measured jacoco.xml"}}
	if got := p.Run(run.Request{Target: target, Cover: true}).Report; got.Coverage == nil || got.Coverage.Percent != 50 {
		t.Errorf("%+v", got)
	}
}

func TestRerun(t *testing.T) {
	for _, c := range []struct{ command, selectors, want string }{
		{"mvn -P ci deploy -D test=Old", "surefire|a.B|c surefire|a.D|",
			"mvn -P ci verify -Dtest=a.B#c,a.D -Dsurefire.failIfNoSpecifiedTests=false -Dit.test=none -Dfailsafe.failIfNoSpecifiedTests=false"},
		{"./mvnw test", "failsafe|a.BIT|c",
			"./mvnw test verify -Dtest=none -Dsurefire.failIfNoSpecifiedTests=false -Dit.test=a.BIT#c -Dfailsafe.failIfNoSpecifiedTests=false"},
		{"mvn test", "surefire|a.B|c unknown", "mvn test"},
		{"gradle clean check --tests Old -x lint", ":a:test|a.B|c :b:test|| :b:test|b.C|", "gradle :a:test --tests a.B.c :b:test -x lint"},
	} {
		var tests []event.Test
		for selector := range strings.FieldsSeq(c.selectors) {
			tests = append(tests, event.Test{Selector: selector})
		}
		call, _ := junit.New().Parse(runner.Command{Args: strings.Fields(c.command)})
		got := call.Rerun("", tests)
		if len(got) != 1 || strings.Join(got[0].Args, " ") != c.want {
			t.Errorf("%s: got %v", c.command, got)
		}
	}
}

func TestRerunOfThousandsOfTestsWidensToFit(t *testing.T) {
	for want, pattern := range map[string]string{"gradle :test --tests a.B": ":test|a.B|c%d", "gradle :test": ":test|a.B%d|c"} {
		var tests []event.Test
		for i := range 20_000 {
			tests = append(tests, event.Test{Selector: fmt.Sprintf(pattern, i)})
		}
		call, _ := junit.New().Parse(runner.Command{Args: []string{"gradle", "check"}})
		if got := call.Rerun("", tests)[0].Shell(""); got != want {
			t.Errorf("got %.80q, want %q", got, want)
		}
	}
}

func TestAPathChoosesEveryClassOfItsFile(t *testing.T) {
	p := casetest.New(t, `
-- build.gradle.kts --
-- src/test/kotlin/Carts.kt --
/* All in this
 * package is under the same licence. */
package shop
internal class CartTest { @Test fun adds() {} }
@Tag("slow") class TotalTest { @Test fun sums() {} }
`)
	plan, err := plan.New(run.Target{Workdir: p.Root, Paths: []string{"src/test"}})
	if err != nil || !slices.Contains(plan.Commands[0].Args, "shop.CartTest") || !slices.Contains(plan.Commands[0].Args, "shop.TotalTest") {
		t.Errorf("got %v, %v", plan.Commands, err)
	}
}

func TestDetectionFromInsideAModule(t *testing.T) {
	p := casetest.Unpack(t, "testdata/shop.txtar")
	p.Write("mvnw", "")
	p.Write("gradlew", "")
	workdir := filepath.Join(p.Root, "cart")
	var got []string
	for _, choice := range junit.New().Detect(runner.Site{Root: p.Root, Workdir: workdir}) {
		got = append(got, choice.Command.Shell(workdir))
	}
	if want := "cd .. && ./mvnw test -pl cart -am --fail-at-end; cd .. && ./gradlew test --continue"; strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}
