package junit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/runner"
)

// Gradle's reports do not show that a test has called System.exit(0), so a build needs the recording init script.
// A script calls ./gradlew by its path, and may choose its own Java or its own home for Gradle. So the init script
// comes from a stand-in for the java that the wrapper starts or, where there can be none, from that home.
// A call can escape both, so each report must be one that the init script has seen made.

const unrecorded = "the script ran Gradle where fixloop could not add its init script, so a test may have called" +
	" System.exit(0) unnoticed. Set JAVA_HOME and GRADLE_USER_HOME before you call fixloop," +
	" or give Gradle's own command after --"

var namesGradle = lazy.Compile(`\bgradlew?\b`)

const javaHome = "JAVA_HOME"

// javaScript puts an init script first among the arguments of Gradle's main class, and takes itself out of sight.
const javaScript = `#!/bin/sh
fixloop_bin=%[1]s
fixloop_last=
fixloop_due=
for fixloop_word do
  shift
  set -- "$@" "$fixloop_word"
  case $fixloop_due,$fixloop_last,$fixloop_word in
    ,*,-Dorg.gradle.appname=*) fixloop_due=yes ;;
    yes,-jar,* | yes,*,org.gradle.*Main) fixloop_due=no; set -- "$@" --init-script %[2]s ;;
  esac
  fixloop_last=$fixloop_word
done
case $PATH in *"$fixloop_bin:"*) PATH=${PATH%%%%"$fixloop_bin:"*}${PATH#*"$fixloop_bin:"} ;; esac
[ "$JAVA_HOME/bin" != "$fixloop_bin" ] || JAVA_HOME=%[3]s
exec %[4]s "$@"
`

// listenToGradlew adds the init script to the session that reads a script's reports.
func listenToGradlew(launch runner.Launch, reports runner.Session) (runner.Session, error) {
	if !launch.Script.Holds(namesGradle) && (gradle{}).marks(launch.Root) == runner.Unmarked {
		return reports, nil
	}
	removeLeftovers(launch)
	initScript, err := installInitScript(sharedFolder(launch), recordScript)
	if err != nil {
		return runner.Session{}, err
	}
	session, err := standInForJava(launch, initScript)
	if session.Finish = reports.Finish; err != nil || session.Path != nil || session.Env != nil {
		return session, err
	}
	remove := addHomeScript(launch)
	session.Finish = func(ending runner.Ending) {
		remove()
		reports.Finish(ending)
	}
	return session, nil
}

// missedBuild reports whether a build that had no init script ran tests. It judges the reports that are there now, and
// those that a later build found. A report is known by its time, which a copy of it keeps.
func (w *watch) missedBuild(stamps []string) bool {
	unreported := slices.DeleteFunc(slices.Clone(w.binaries), hasReports)
	folder := sharedFolder(w.Launch)
	files, _ := fs.Glob(os.DirFS(folder), "*"+recordsFile)
	recorded := map[int64]bool{}
	for _, name := range files {
		records := readRecordsFile(filepath.Join(folder, name))
		stamps = append(stamps, records.found...)
		for _, binary := range records.binaries {
			unreported = slices.DeleteFunc(unreported, func(path string) bool { return project.SameFile(filepath.Dir(path), binary) })
		}
		for _, start := range records.starts {
			recorded[start] = true
			recorded[start-start%1000] = true // older versions of Gradle write no fraction
		}
	}
	return len(unreported) > 0 || slices.ContainsFunc(stamps, func(stamp string) bool {
		ran, err := gradleTime(stamp)
		return err != nil || ran.After(w.began) && !recorded[ran.UnixMilli()]
	})
}

// isOfTestTask tells the reports of Gradle's test tasks from those that other programs put in the same place.
func isOfTestTask(report string) bool { return project.Holds(filepath.Dir(report), "binary") }

// isBinaryResult matches all that Gradle 8 leaves of a task whose JVM ended before its first test.
func isBinaryResult(path string) bool {
	matches, _ := doublestar.Match("**/build/test-results/*/binary/results.bin", filepath.ToSlash(path))
	return matches
}

func hasReports(binaryResult string) bool {
	reports, _ := fs.Glob(os.DirFS(filepath.Dir(filepath.Dir(binaryResult))), "TEST-*.xml")
	return len(reports) > 0
}

// standInForJava does so where the wrapper looks for it: in JAVA_HOME, or else on PATH.
// A script that has its own use for that variable must find the true one.
func standInForJava(launch runner.Launch, initScript string) (runner.Session, error) {
	if runtime.GOOS == "windows" || !launch.Script.Mentions("gradlew") ||
		launch.Script.Without(gradle{}.programs()...).Mentions(javaHome) {
		return runner.Session{}, nil
	}
	home := process.Getenv(launch.Environ, javaHome)
	ours := filepath.Join(launch.Scratch, "jdk")
	bin := filepath.Join(ours, "bin")
	java, session := "java", runner.Session{Path: []string{bin}}
	realHome := project.Abs(launch.Command.Dir, home)
	if home != "" {
		java, session = filepath.Join(realHome, "bin", "java"), runner.Session{Env: []string{javaHome + "=" + ours}}
	}
	if _, missing := process.LookPath(java, launch.Command.Dir, launch.Environ); missing != nil {
		return runner.Session{}, nil
	}
	text := fmt.Sprintf(javaScript, quoted(bin), quoted(initScript), quoted(home), quoted(java))
	err := errors.Join(os.MkdirAll(bin, 0o700), os.WriteFile(filepath.Join(bin, "java"), []byte(text), 0o700))
	if home != "" {
		err = errors.Join(err, linkRest(realHome, ours), linkRest(filepath.Dir(java), bin))
	}
	return session, err
}

// linkRest gives a folder a link to each entry of another that it lacks.
func linkRest(from, to string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		failure := os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()))
		if !os.IsExist(failure) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

func quoted(word string) string { return runner.Command{Args: []string{word}}.Shell("") }
