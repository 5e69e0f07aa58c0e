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

// list gives every package, with tests or without, since each is built and vetted.
func (c call) list(ctx context.Context, at runner.Site) (runner.Command, []event.Test, error) {
	args := []string{c.command.Args[0], "list", "-e", "-f", "{{.ImportPath}}\t{{.Dir}}"}
	var listing, complaint bytes.Buffer
	exit, err := process.Run(ctx, process.Spec{
		Args: slices.Concat(args, c.line.only(selectingFlags).Words(), c.line.packages),
		Env:  slices.Concat(at.Environ, c.command.Env, []string{"PWD=" + c.dir}),
		Dir:  c.dir, Stdout: &listing, Stderr: &complaint,
	})
	if err == nil && exit.Code != 0 {
		err = fmt.Errorf("go list: %s: %s", exit.Status, strings.TrimSpace(complaint.String()))
	}
	var units []event.Test
	for row := range strings.Lines(listing.String()) {
		importPath, folder, _ := strings.Cut(strings.TrimRight(row, "\r\n"), "\t")
		unit := event.Test{Suite: importPath, Selector: importPath}
		if project.Within(at.Root, folder) && importPath != namedFiles {
			unit.Selector = packageArg(c.dir, folder)
		}
		units = append(units, unit)
	}
	return c.command, units, err
}
