// Package shim hears the runners that a script calls, through stand-ins first on its PATH.
// For a runner that needs its own flags, the stand-in starts fixloop again, which runs the
// real program with the runner attached and passes the events on through a file.
package shim

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"fixloop/internal/base/environ"
	"fixloop/internal/base/process"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

const (
	// standInFlag is the first argument with which a stand-in starts this program.
	standInFlag  = "--stand-in"
	settingsFile = "settings.json"
	// overheardVariable names the runner that a stand-in hears in the output of a mixed command's steps.
	overheardVariable = "FIXLOOP_OVERHEARD"
)

// settings is what a stand-in needs to know of the script's launch.
type settings struct {
	Root     string
	Cover    runner.Cover
	Fresh    bool
	Wrapping environ.Wrapping
}

// Attach puts a stand-in for each installed program first on the command's PATH.
func Attach(launch runner.Launch, programs []string, wrapping environ.Wrapping) (runner.Session, error) {
	self, err := os.Executable()
	if err != nil {
		return runner.Session{}, err
	}
	content, _ := json.Marshal(settings{launch.Root, launch.Cover, launch.Fresh, wrapping}) // plain data always marshals
	if err := os.WriteFile(filepath.Join(launch.Scratch, settingsFile), content, 0o600); err != nil {
		return runner.Session{}, err
	}
	var session runner.Session
	for _, program := range programs {
		script := fmt.Sprintf("#!/bin/sh\nexec %s \"$@\"\n", words(self, standInFlag, launch.Scratch, program))
		if err := install(&session, launch, binOf(launch.Scratch, program), program, script); err != nil {
			return runner.Session{}, err
		}
	}
	finish, err := probe.Follow(launch.Scratch, launch.Emit)
	if err != nil {
		return runner.Session{}, err
	}
	session.Finish = func(runner.Ending) {
		if err := finish(); err != nil {
			launch.Emit(event.Event{Type: event.Error, Text: err.Error()})
		}
	}
	return session, nil
}

// loaderScript adds a loader's text to its variable, unless a test has started the program.
// It then leaves PATH, so that neither it nor a version manager's shim can find it again.
const loaderScript = `#!/bin/sh
fixloop_bin=%[1]s
fixloop_text=%[2]s
[ -n "$FIXLOOP_INSIDE" ] || case $%[3]s in
  *"$fixloop_text"*) ;;
  "") [ -z "${%[3]s+set}" ] || fixloop_text=%[6]s; export %[3]s="$fixloop_text" ;;
  *) export %[3]s="$%[3]s"%[4]s"$fixloop_text" ;;
esac
PATH=$PATH:
while case $PATH in *"$fixloop_bin:"*) true ;; *) false ;; esac; do PATH=${PATH%%%%"$fixloop_bin:"*}${PATH#*"$fixloop_bin:"}; done
PATH=${PATH%%:}
exec %[5]s "$@"
`

// addLoaders gives a session, in the "bin" of its launch's folder, the stand-ins that
// load its probe after a script has replaced the variable, or where that is withheld.
func addLoaders(session *runner.Session, launch runner.Launch) (err error) {
	bin := filepath.Join(launch.Scratch, "bin")
	for _, loader := range session.Loaders {
		for _, program := range loader.Programs {
			script := fmt.Sprintf(loaderScript, words(bin), words(loader.Text), loader.Variable, words(loader.Separator),
				words(program), words(cmp.Or(loader.IfEmpty, loader.Text)))
			err = errors.Join(err, install(session, launch, bin, program, script))
		}
	}
	return err
}

func install(session *runner.Session, launch runner.Launch, bin, program, script string) error {
	// A script that asks whether the program is installed must get the true answer.
	_, missing := process.LookPath(program, launch.Command.Dir, launch.Environ)
	// A batch file cannot pass every argument on unchanged.
	if missing != nil || runtime.GOOS == "windows" {
		return nil
	}
	session.Path = append(session.Path, bin)
	return errors.Join(os.MkdirAll(bin, 0o700), os.WriteFile(filepath.Join(bin, program), []byte(script), 0o700))
}

func words(args ...string) string { return runner.Command{Args: args}.Shell("") }

// binOf gives each stand-in its own folder, so that one can leave PATH while the others stay.
func binOf(scratch, program string) string { return filepath.Join(scratch, "bin-"+program) }
