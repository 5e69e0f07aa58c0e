package cargo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/event"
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

// Units implements runner.Lister. A unit is a test binary, or the doctests of a library.
func (Runner) Units(ctx context.Context, command runner.Command, at runner.Site) (event.Invocation, []event.Test, error) {
	line, isTest := parseCommandLine(command.Args)
	if !isTest {
		return event.Invocation{}, nil, errors.New("only `cargo test` can be split into shards")
	}
	// Only a build knows which targets the features and flags select. Every shard needs that build anyway.
	var units []event.Test
	if !line.cargo.Has("--doc") {
		built, err := buildTargets(ctx, line, command, at)
		if err != nil {
			return event.Invocation{}, nil, err
		}
		for _, t := range built {
			units = append(units, event.Test{Suite: t.suite()})
		}
	}
	// cargo leaves the doctests out once a target is chosen, or a filter comes before the "--".
	if line.cargo.Has("--doc") || !line.cargo.Has(targetFlags...) && len(line.cargo.Operands()) == 0 {
		m, err := readMetadata(ctx, line, command, at)
		if err != nil {
			return event.Invocation{}, nil, err
		}
		for _, p := range m.Packages {
			if m.selects(line, p) && slices.ContainsFunc(p.Targets, func(t targetInfo) bool { return t.Doctest }) {
				units = append(units, event.Test{Suite: target{pkg: p.Name, kind: doctests}.suite()})
			}
		}
	}
	slices.SortFunc(units, func(a, b event.Test) int { return strings.Compare(a.Suite, b.Suite) })
	return invocationOf(command), units, nil
}

func buildTargets(ctx context.Context, line commandLine, command runner.Command, at runner.Site) ([]target, error) {
	line.cargo = append(flags("--no-run"), line.cargo...)
	launch := runner.Launch{Site: at, Command: command, Emit: func(event.Event) {}}
	d := newDecoder(launch, line, command.Dir, &view{stdout: io.Discard, stderr: io.Discard})
	exit, err := process.Run(ctx, process.Spec{
		Args: line.forListening(true), Dir: command.Dir, Env: slices.Concat(at.Environ, command.Env), Stdout: d.lines, Stderr: d.lines,
	})
	if err == nil && exit.Code != 0 {
		err = errors.New(d.build.refusal(exit.Status))
	}
	return slices.DeleteFunc(d.waiting, func(t target) bool { return t.kind == doctests }), err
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
