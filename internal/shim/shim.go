// Package shim hears the runners that need their own flags when a script calls
// them. A stand-in first on PATH starts fixloop again, which runs the real
// program with the runner attached and passes the events on through a file.
package shim

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"fixloop/internal/event"
	"fixloop/internal/process"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

// standInFlag is the first argument with which a stand-in starts this program.
const standInFlag = "--stand-in"

// Shims names the programs to stand in for.
type Shims []string

// Attach puts a stand-in for each installed program first on the command's PATH.
func (programs Shims) Attach(launch runner.Launch) (runner.Session, error) {
	if runtime.GOOS == "windows" {
		return runner.Session{}, nil // a batch file cannot pass every argument on unchanged
	}
	self, err := os.Executable()
	if err != nil {
		return runner.Session{}, err
	}
	var path []string
	for _, program := range programs {
		// A script that asks whether the program is installed must get the true answer.
		if _, err := process.LookPath(program, launch.Command.Dir, launch.Environ); err != nil {
			continue
		}
		call := runner.Command{Args: []string{self, standInFlag, launch.Scratch, launch.Root, strconv.Itoa(int(launch.Cover)), program}}
		script := fmt.Sprintf("#!/bin/sh\nexec %s \"$@\"\n", call.Shell(""))
		bin := binOf(launch.Scratch, program)
		if err := errors.Join(os.Mkdir(bin, 0o700), os.WriteFile(filepath.Join(bin, program), []byte(script), 0o700)); err != nil {
			return runner.Session{}, err
		}
		path = append(path, bin)
	}
	finish, err := probe.Follow(launch.Scratch, launch.Emit)
	if err != nil {
		return runner.Session{}, err
	}
	return runner.Session{
		Path: path,
		Finish: func(runner.Ending) {
			if err := finish(); err != nil {
				launch.Emit(event.Event{Type: event.Error, Text: err.Error()})
			}
		},
	}, nil
}

// binOf gives each stand-in its own folder, so that one can leave PATH while the others stay.
func binOf(scratch, program string) string { return filepath.Join(scratch, "bin-"+program) }
