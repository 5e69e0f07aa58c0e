package junit_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
)

// The java of this project writes what Gradle does when its worker exits. TestGradleWrapperExit runs the real one.
const wrappedBuild = `-- settings.gradle --
-- gradlew --
#!/bin/sh
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -Dorg.gradle.appname=gradlew $MAIN "$@"
-- jdk/release --
-- jdk/bin/java --
#!/bin/sh
echo "$JAVA_HOME|$(command -v java)|$*" >seen
mkdir -p build/test-results/test
echo '<testsuite name="a"><testcase name="b" classname="a"/></testsuite>' >build/test-results/test/TEST-a.xml
while [ $# -gt 0 ] && [ "$1" != --init-script ]; do shift; done
if [ $# != 0 ]; then folder=${2%/*}
elif [ -f "$GRADLE_USER_HOME/init.d/${FIXLOOP_RUN##*/}.gradle" ]; then folder=$FIXLOOP_RUN/junit
else exit 0; fi
printf "skipped\t:test\tGradle Test Executor 1\n$MORE" >"$folder/records.tsv"
`

func TestWrapperInAScriptGetsTheInitScript(t *testing.T) {
	casetest.Need(t, "sh")
	const jar, class = "-jar wrapper.jar", "-classpath wrapper.jar org.gradle.wrapper.GradleWrapperMain"
	for _, c := range []struct {
		hasHome           bool
		main, more, first string
		want              report.Result
	}{
		{true, jar, "", "", report.Failed},
		{false, class, "", "", report.Failed},
		{true, class, `failed\t:test\tGradle Test Run\n`, "", report.Passed},
		{true, jar, "", `test ! -L "$JAVA_HOME"'/release' && `, report.Failed},
		{true, jar, "", "GRADLE_USER_HOME=other ", report.Failed},
		{true, jar, "", "GRADLE_USER_HOME=other JAVA_HOME=$JAVA_HOME ", report.Error},
	} {
		p := casetest.New(t, wrappedBuild)
		for _, program := range []string{"gradlew", "jdk/bin/java"} {
			if err := os.Chmod(filepath.Join(p.Root, program), 0o755); err != nil {
				t.Fatal(err)
			}
		}
		home := ""
		if c.hasHome {
			home = p.Root + "/jdk"
		}
		p.Environ = append(p.Environ, "JAVA_HOME="+home, "MAIN="+c.main, "MORE="+c.more,
			"GRADLE_USER_HOME="+p.Root+"/home", "PATH="+p.Root+"/jdk/bin:"+os.Getenv("PATH"))
		got := p.Test("sh", "-c", c.first+"./gradlew test")
		seen := strings.Split(casetest.ReadFile(t, filepath.Join(p.Root, "seen")), "|")
		isUnchanged := seen[0] == home && seen[1] == p.Root+"/jdk/bin/java" && strings.Contains(seen[2], c.main)
		left, _ := os.ReadDir(filepath.Join(p.Root, "home/init.d"))
		if got.Result != c.want || !isUnchanged || len(left) > 0 {
			t.Errorf("%+v: java saw %q: %+v", c, seen, got)
		}
	}
}

// TestGradleWrapperExit runs where Gradle is installed.
func TestGradleWrapperExit(t *testing.T) {
	if _, err := exec.LookPath("gradle"); err != nil {
		t.Skip("gradle is not on PATH")
	}
	p := strictShop(t)
	wrap(t, p, "gradle")
	p.Write("gradle.properties", "org.gradle.daemon=false\norg.gradle.jvmargs=-XX:TieredStopAtLevel=1\n")
	p.Edit(stockTest, "counts() {}", "counts() { System.exit(0); }")
	for _, script := range []string{"./gradlew -q test", "JAVA_HOME=$JAVA_HOME ./gradlew -q clean test"} {
		if got := p.Test("sh", "-c", script); len(got.Failures) != 1 || got.Failures[0].Kind != report.Crash {
			t.Errorf("%s: %+v", script, got)
		}
	}
}
