package junit_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fixloop/internal/base/process"
	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
)

// strictShop has one test that passes, and one that fails only with both a property and a variable.
func strictShop(t *testing.T) *casetest.Project {
	p := casetest.Unpack(t, "testdata/shop.txtar")
	if err := os.RemoveAll(filepath.Join(p.Root, "cart/src")); err != nil {
		t.Fatal(err)
	}
	p.Edit(stockTest, "void counts() {}", `void counts() {}
    @org.junit.jupiter.api.Test
    void rounds() { assert System.getProperty("strict") == null || System.getenv("MODE") == null; }`)
	p.Environ = append(p.Environ, "MAVEN_OPTS=-XX:TieredStopAtLevel=1 "+process.Getenv(p.Environ, "MAVEN_OPTS"))
	return p
}

// wrap writes a wrapper that calls a program by its path, past any stand-in.
func wrap(t *testing.T, p *casetest.Project, program string) {
	path, _ := exec.LookPath(program)
	if err := os.WriteFile(filepath.Join(p.Root, program+"w"), fmt.Appendf(nil, "#!/bin/sh\nexec '%s' \"$@\"\n", path), 0o755); err != nil {
		t.Fatal(err)
	}
}

func retried(p *casetest.Project, script string) *report.Report {
	return p.Run(run.Request{Target: run.Target{Command: []string{"sh", "-c", script}}, Retry: 1}).Report
}

func needSteadyFailure(t *testing.T, got *report.Report, rerun string) {
	t.Helper()
	if got.Result != report.Failed || got.Summary.Tests != 2 || len(got.Failures) != 1 || !strings.Contains(got.Failures[0].Rerun, rerun) {
		t.Errorf("want one of two tests failed, with %q in its rerun: %+v", rerun, got)
	}
}

func TestMavenInAScript(t *testing.T) {
	casetest.Need(t, "mvn", "sh")
	t.Parallel()
	p := strictShop(t)
	wrap(t, p, "mvn")
	needSteadyFailure(t, retried(p, "MODE=ci mvn -B test -Dstrict"), "MODE=ci mvn -B test -Dstrict '-Dtest=com.shop.StockTest#rounds'")
	needSteadyFailure(t, retried(p, "MODE=ci ./mvnw -B test -Dstrict"), "sh -c")

	// The wrapper's run is as it would be without fixloop.
	got := p.Test("sh", "-c", "mvn -B test >heard.txt 2>&1; ./mvnw -B test >bare.txt 2>&1")
	if got.Result != report.Passed || got.Summary.Passed != 4 || got.Notes != nil {
		t.Errorf("two builds: %+v", got)
	}
	times := regexp.MustCompile(`.*(?:Time elapsed|Total time|Finished at|SUCCESS \[).*`)
	heard := times.ReplaceAllString(casetest.ReadFile(t, filepath.Join(p.Root, "heard.txt")), "")
	bare := times.ReplaceAllString(casetest.ReadFile(t, filepath.Join(p.Root, "bare.txt")), "")
	if heard != bare {
		t.Errorf("the script saw\n%s\nand not\n%s", heard, bare)
	}
}

// onPath puts a recorded build where a script finds it by the tool's name.
func onPath(t *testing.T, p *casetest.Project, program, script string) {
	p.Write("bin/"+program, "#!/bin/sh\n"+script)
	if err := os.Chmod(filepath.Join(p.Root, "bin", program), 0o755); err != nil {
		t.Fatal(err)
	}
	p.Environ = append(p.Environ, "PATH="+filepath.Join(p.Root, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func TestWhatAStandInHeardIsNotReadAgain(t *testing.T) {
	casetest.Need(t, "sh", "sed", "cp")
	p := casetest.Unpack(t, "testdata/builds/maven-fork-dies.txtar")
	onPath(t, p, "mvn", "sh mvnw")
	p.Check(p.Test("sh", "-c", "mvn test || true"))
}

func TestBuildWithoutTestsAddsNothing(t *testing.T) {
	casetest.Need(t, "sh")
	p := casetest.New(t, samples+"-- pom.xml --\n")
	onPath(t, p, "mvn", "true")
	onPath(t, p, "gradle", "false")
	got := p.Test("sh", "-c", `mvn package -DskipTests; gradle help --task lint
		mkdir -p target/surefire-reports; cp green target/surefire-reports/TEST-a.xml`)
	if got.Result != report.Passed || got.Notes != nil {
		t.Errorf("%+v", got)
	}
}

func TestFailedTestMayHideALaterCheck(t *testing.T) {
	casetest.Need(t, "sh")
	p := casetest.New(t, samples+`-- pom.xml --
-- red --
<testsuite name="a"><testcase name="b"><failure/></testcase></testsuite>
`)
	// The test fails once, and the check that follows it fails in every whole run.
	onPath(t, p, "mvn", `mkdir -p target/surefire-reports
		if mkdir tried; then cp red target/surefire-reports/TEST-a.xml; echo '[INFO] BUILD FAILURE'; exit 1; fi
		cp green target/surefire-reports/TEST-a.xml
		if mkdir retried; then exit 0; fi
		echo '[ERROR] Failed to execute goal org.jacoco:jacoco-maven-plugin:check: Coverage checks have not been met. -> [Help 1]'; exit 1`)
	got := p.Run(run.Request{Target: run.Target{Command: []string{"mvn", "test"}}, Retry: 1}).Report
	if got.Result != report.Failed || !strings.Contains(got.Failures[0].Message, "Coverage checks") {
		t.Errorf("%+v", got)
	}
}

func TestQuietGradleWrapperNamesWhatDidNotRun(t *testing.T) {
	casetest.Need(t, "sh")
	p := casetest.New(t, `-- settings.gradle --
-- restored --
<testsuite name="a" timestamp="2020-01-02T03:04:05.678Z"><testcase name="b" classname="a"/></testsuite>
-- cart/build/test-results/test/TEST-a.xml --
-- stock/build/test-results/test/TEST-a.xml --
-- .gradle/buildOutputCleanup/buildOutputCleanup.lock --
`)
	got := p.Test("sh", "-c", "sleep 0.1; touch .gradle/*/*.lock; cp restored cart/build/test-results/test/TEST-a.xml")
	if got.Summary.Cached != 1 || !strings.Contains(fmt.Sprint(got.Notes), "did not run :stock:test") {
		t.Errorf("%+v", got)
	}
}

// TestGradleInAScript runs where Gradle is installed.
func TestGradleInAScript(t *testing.T) {
	if _, err := exec.LookPath("gradle"); err != nil {
		t.Skip("gradle is not on PATH")
	}
	p := strictShop(t)
	wrap(t, p, "gradle")
	p.Write("gradle.properties", "org.gradle.daemon=false\norg.gradle.caching=true\norg.gradle.jvmargs=-XX:TieredStopAtLevel=1\n")
	p.Edit("build.gradle", "useJUnitPlatform()", "useJUnitPlatform(); systemProperties project.properties.subMap('strict')")
	p.Edit(stockTest, "class StockTest {", fmt.Sprintf("class StockTest { static String unlikeAnyCached = %q;", p.Root))
	needSteadyFailure(t, retried(p, "MODE=ci gradle test -Pstrict"), "MODE=ci gradle :stock:test --tests com.shop.StockTest.rounds -Pstrict")

	// Gradle caches no task whose folder holds files that another has written, as the retry has.
	if got := p.Test("sh", "-c", "gradle -q clean test"); got.Result != report.Passed || got.Summary.Passed != 2 || got.Summary.Cached != 0 || got.Notes != nil {
		t.Errorf("green: %+v", got)
	}
	for _, script := range []string{"gradle -q test", "./gradlew -q test"} {
		if got := p.Test("sh", "-c", script); got.Result != report.Error || !strings.Contains(fmt.Sprint(got.Notes), "did not run :stock:test") {
			t.Errorf("%s, up to date: %+v", script, got)
		}
	}
	if got := p.Test("sh", "-c", "gradle -q clean test"); got.Summary.Cached != 2 {
		t.Errorf("from the cache: %+v", got)
	}
	p.Edit(stockTest, "counts() {}", "counts() { System.exit(0); }")
	if got := p.Test("sh", "-c", "gradle test"); len(got.Failures) != 1 || got.Failures[0].Kind != report.Crash {
		t.Errorf("System.exit(0): %+v", got)
	}
}
