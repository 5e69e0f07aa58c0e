package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/process"
)

// passedOn is all of the user's environment that a test sees. A list of what to
// withhold would miss every secret with an unusual name.
var passedOn = []string{"LANG", "LC_ALL", "TZ", "CC", "CXX", "SDKROOT", "DEVELOPER_DIR", "SystemRoot", "ComSpec", "PATHEXT"}

// goSettings would otherwise be looked for in the home folder, which a test does not get.
var goSettings = []string{"GOROOT", "GOCACHE", "GOMODCACHE", "GOFLAGS", "CGO_ENABLED"}

// environFor asks the toolchain where it really is, since a version manager's stand-in needs the real home.
func (b *Box) environFor(ctx context.Context, tools Toolchain) ([]string, error) {
	// With CI set, a snapshot cannot be recorded from the real code and then pass for an expectation.
	environ := []string{"CI=true", "NO_COLOR=1"}
	for _, name := range passedOn {
		if value := process.Getenv(b.environ, name); value != "" {
			environ = append(environ, name+"="+value)
		}
	}
	for _, name := range []string{"HOME", "USERPROFILE", "TMPDIR", "TMP", "TEMP"} {
		environ = append(environ, name+"="+b.home())
	}
	question := []string{"node", "-p", "process.execPath"}
	if tools.Runner == GoTest {
		question = append([]string{"go", "env"}, goSettings...)
	}
	lines, err := b.inquire(ctx, question, tools.dir)
	if err != nil {
		return nil, err
	}
	programs := filepath.Dir(lines[0])
	if tools.Runner == GoTest {
		programs = filepath.Join(lines[0], "bin")
		environ = append(environ, "GOTOOLCHAIN=local", "GOPROXY=off")
		for i, name := range goSettings[:min(len(goSettings), len(lines))] {
			environ = append(environ, name+"="+strings.TrimSpace(lines[i]))
		}
	}
	return append(environ, "PATH="+programs+string(os.PathListSeparator)+process.Getenv(b.environ, "PATH")), nil
}

func (b *Box) inquire(ctx context.Context, args []string, dir string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, buildTime)
	defer cancel()
	stdout, stderr := &clip.Buffer{Limit: 1 << 16}, &clip.Buffer{Limit: 400}
	exit, err := process.Run(ctx, process.Spec{Args: args, Dir: dir, Env: b.environ, Stdout: stdout, Stderr: stderr})
	if err == nil && exit.Code != 0 {
		err = fmt.Errorf("%s failed (%s): %s", args[0], exit.Status, strings.TrimSpace(stderr.String()))
	}
	return strings.Split(stdout.String(), "\n"), err
}
