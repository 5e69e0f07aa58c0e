package cargo

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/process"
	"fixloop/internal/runner"
)

// metadata is what `cargo metadata` says of a workspace's own packages.
type metadata struct {
	Packages []packageInfo
	// DefaultMembers is missing before Rust 1.71.
	DefaultMembers []string `json:"workspace_default_members"`
}

type packageInfo struct {
	Name, ID string
	Manifest string `json:"manifest_path"`
	Targets  []targetInfo
}

// readMetadata builds nothing and needs no network.
func readMetadata(ctx context.Context, line commandLine, command runner.Command, at runner.Site) (metadata, error) {
	args := slices.Concat(line.program[:len(line.program)-1], []string{"metadata", "--no-deps", "--format-version=1"})
	if path, given := line.cargo.Value("--manifest-path"); given {
		args = append(args, "--manifest-path", path)
	}
	var out, complaint bytes.Buffer
	var m metadata
	exit, err := process.Run(ctx, process.Spec{Args: args, Dir: command.Dir, Env: slices.Concat(at.Environ, command.Env), Stdout: &out, Stderr: &complaint})
	if err != nil {
		return m, err
	} else if exit.Code != 0 {
		return m, fmt.Errorf("cargo metadata failed (%s): %s", exit.Status, strings.TrimSpace(complaint.String()))
	}
	return m, json.Unmarshal(out.Bytes(), &m)
}

// selects reports whether a command tests a package.
func (m metadata) selects(line commandLine, p packageInfo) bool {
	names := func(flags ...string) bool {
		return slices.ContainsFunc(line.cargo, func(arg runner.Arg) bool {
			pattern, _, _ := strings.Cut(arg.Value, "@")
			matches, _ := path.Match(pattern, p.Name)
			return matches && slices.Contains(flags, arg.Flag)
		})
	}
	switch {
	case line.cargo.Has("--workspace", "--all"):
		return !names("--exclude")
	case line.cargo.Has("-p", "--package"):
		return names("-p", "--package")
	}
	return m.DefaultMembers == nil || slices.Contains(m.DefaultMembers, p.ID)
}

func (p packageInfo) dir() string { return filepath.Dir(p.Manifest) }
