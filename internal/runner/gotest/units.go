package gotest

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// selectingFlags are the flags of go test that change which files a package has.
var selectingFlags = []string{"tags", "mod", "modfile", "overlay", "race", "msan", "asan"}

// Units lists every package, with tests or without, since each is built and vetted.
func (Runner) Units(ctx context.Context, command runner.Command, at runner.Site) (event.Invocation, []event.Test, error) {
	line, _ := parseCommandLine(command.Args)
	dir := line.dir(command.Dir)
	flags := slices.DeleteFunc(slices.Clone(line.flags), func(arg runner.Arg) bool { return !slices.Contains(selectingFlags, arg.Flag) })
	var listing, complaint bytes.Buffer
	exit, err := process.Run(ctx, process.Spec{
		Args: slices.Concat([]string{command.Args[0], "list", "-e", "-f", "{{.ImportPath}}\t{{.Dir}}"}, flags.Words(), line.packages),
		Dir:  dir, Env: slices.Concat(at.Environ, command.Env, []string{"PWD=" + dir}), Stdout: &listing, Stderr: &complaint,
	})
	if err == nil && exit.Code != 0 {
		err = fmt.Errorf("go list: %s: %s", exit.Status, strings.TrimSpace(complaint.String()))
	}
	var units []event.Test
	for row := range strings.Lines(listing.String()) {
		importPath, folder, _ := strings.Cut(strings.TrimRight(row, "\r\n"), "\t")
		unit := event.Test{Suite: importPath, Selector: importPath}
		if project.Within(at.Root, folder) && importPath != namedFiles {
			unit.Selector = packageArg(dir, folder)
		}
		units = append(units, unit)
	}
	return invocationOf(command), units, err
}
