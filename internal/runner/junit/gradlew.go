package junit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/runner"
)

// Gradle's reports do not show that a test has called System.exit(0), so a build needs the recording init script.
// A script calls ./gradlew by its path, and may choose its own Java or its own home for Gradle. So the init script
// comes from a stand-in for the java that the wrapper starts or, where there can be none, from that home.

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
