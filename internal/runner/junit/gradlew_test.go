package junit_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"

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
		_, err := os.Stat(filepath.Join(p.Root, "home"))
		if got.Result != c.want || !isUnchanged || err == nil {
			t.Errorf("%+v: java saw %q: %+v", c, seen, got)
		}
	}
}

// This build makes a report in the module and at the second that it is given, and records as the init script does.
const stampedBuild = `-- settings.gradle --
-- build.sh --
folder=$1/build/test-results/test records=$FIXLOOP_RUN/junit/records.tsv
[ "$3" != unrecorded ] || records=/dev/null
[ "$3" != --init-script ] || records=${4%/*}/records.tsv
[ ! -f $folder/stamp ] || printf 'found\ttest\t%s\n' $(cat $folder/stamp) >>$records
mkdir -p $folder/binary
echo $2 >$folder/binary/results.bin
printf 'binary\t:test\t%s\n' $PWD/$folder/binary >>$records
echo 2100-01-01T00:00:0$2$FRACTION >$folder/stamp
echo "<testsuite name='a' timestamp='$(cat $folder/stamp)'><testcase name='b' classname='a'/></testsuite>" >$folder/TEST-a.xml
printf 'reports\t:test\t%s\nstarts\t:test\t1 410244480%s250\n' $PWD/$folder $2 >>$records
`

func TestEachBuildOfAScriptNeedsItsRecord(t *testing.T) {
	casetest.Need(t, "sh")
	t.Parallel()
	for script, want := range map[string]report.Result{
		"build a 1; build b 2":                                      report.Passed,
		"build a 1; build a 2; cp -r a copy":                        report.Passed,
		"FRACTION=; build a 1":                                      report.Passed,
		"gradle test; build a 2":                                    report.Passed,
		"build a 1; build b 2 unrecorded; rm -r b/build/*/*/binary": report.Passed,
		"build a 1; build b 2 unrecorded":                           report.Error,
		"build a 1; build b 2; rm b/build/*/*/*.xml":                report.Passed,
		"build a 1; build b 2 unrecorded; rm b/build/*/*/*.xml":     report.Error,
		"build a 1; build a 2 unrecorded":                           report.Error,
		"build a 1 unrecorded; build a 2":                           report.Error,
		"build a 2 unrecorded; gradle test":                         report.Error,
	} {
		p := casetest.New(t, stampedBuild)
		onPath(t, p, "gradle", `sh build.sh a 1 "$@"`)
		p.Environ = append(p.Environ, "GRADLE_USER_HOME="+t.TempDir(), "FRACTION=.250Z")
		if got := p.Test("sh", "-c", `build() { sh build.sh "$@"; }; `+script); got.Result != want {
			t.Errorf("%s: %+v", script, got)
		}
	}
}

func TestOnlyAKilledRunsScriptIsRemovedFromGradlesHome(t *testing.T) {
	casetest.Need(t, "sh")
	p := casetest.New(t, `-- settings.gradle --
-- home/init.d/fixloop-1.gradle --
-- home/init.d/fixloop-1.gradle.lock --
-- home/init.d/fixloop-2.gradle --
-- home/init.d/fixloop-mine.gradle --
`)
	folder := filepath.Join(p.Root, "home/init.d")
	running := flock.New(filepath.Join(folder, "fixloop-2.gradle.lock"))
	if err := running.Lock(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = running.Unlock() }()
	p.Environ = append(p.Environ, "GRADLE_USER_HOME="+p.Root+"/home")
	p.Test("sh", "-c", "true; true")
	left, _ := fs.Glob(os.DirFS(folder), "*")
	if want := []string{"fixloop-2.gradle", "fixloop-2.gradle.lock", "fixloop-mine.gradle"}; !slices.Equal(left, want) {
		t.Errorf("left %q", left)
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
	p.Edit(stockTest, "System.exit(0);", "")
	const recorded = "JAVA_HOME=$JAVA_HOME ./gradlew -q clean test"
	for script, want := range map[string]report.Result{
		recorded: report.Passed,
		"FIXLOOP_RUN= " + recorded + "; " + recorded: report.Error,
	} {
		if got := p.Test("sh", "-c", script); got.Result != want {
			t.Errorf("%s: %+v", script, got)
		}
	}
}
