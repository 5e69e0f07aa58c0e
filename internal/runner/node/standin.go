package node

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"fixloop/internal/process"
	"fixloop/internal/runner"
)

// standIn is a "node" that brings the preload back after a script such as
// `NODE_OPTIONS=--experimental-vm-modules jest` has replaced it. It leaves PATH
// first, so that a version manager's shim cannot find it again. What a test
// starts under Yarn still comes through it, and is left as it is.
const standIn = `#!/bin/sh
own=%s
option=%s
[ -n "$FIXLOOP_INSIDE" ] || case $NODE_OPTIONS in *"$option"*) ;; *) export NODE_OPTIONS="${NODE_OPTIONS:+$NODE_OPTIONS }$option" ;; esac
while case $PATH in *"$own:"*) true ;; *) false ;; esac; do PATH=${PATH%%%%"$own:"*}${PATH#*"$own:"}; done
exec %s "$@"
`

func standInFolder(scratch string) string { return filepath.Join(scratch, "bin") }

// installStandIn reports whether there is a node to stand in for.
func installStandIn(launch runner.Launch) (bool, error) {
	node, missing := process.LookPath("node", launch.Command.Dir, launch.Environ)
	if missing != nil || runtime.GOOS == "windows" {
		return false, nil
	}
	folder := standInFolder(launch.Scratch)
	if err := os.Mkdir(folder, 0o700); err != nil {
		return false, err
	}
	script := fmt.Sprintf(standIn, shellWords(folder), shellWords(preloadOption(launch.Scratch)), shellWords(node))
	return true, os.WriteFile(filepath.Join(folder, "node"), []byte(script), 0o700)
}

func shellWords(words ...string) string { return runner.Command{Args: words}.Shell("") }
