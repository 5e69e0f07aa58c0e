package cargo

import (
	"context"
	"slices"
	"strings"

	"fixloop/internal/runner"
)

// resolvingFlags are those of cargo test, besides the choice of packages, that bear on features.
var resolvingFlags = []string{
	"-F", "--features", "--all-features", "--no-default-features", "--target",
	"--manifest-path", "--config", "--locked", "--offline", "--frozen",
}

// choosing limits a command to some packages, and keeps their features. Cargo unifies those over
// all that a command selects, so -p alone turns off what only a sibling turns on. Where flags
// cannot turn that on again, as in an indirect dependency, the command keeps all its packages.
func (t tool) choosing(ctx context.Context, line commandLine, m metadata, packages []string) commandLine {
	var chosen []string
	for _, pkg := range packages {
		chosen = append(chosen, "-p", pkg)
	}
	part := line
	part.cargo = append(flags(chosen...), line.cargo.Without(packageFlags...)...)
	if !m.selectsMore(line, packages) {
		return part
	}
	wanted, err := t.features(ctx, line)
	if err != nil {
		return part // its run says what is wrong
	}
	got, err := t.features(ctx, part)
	if lost := wanted.lostIn(got); len(lost) > 0 {
		part.cargo = append(part.cargo, flags("--features", strings.Join(lost, ","))...)
		got, err = t.features(ctx, part)
	}
	if err != nil || len(wanted.lostIn(got)) > 0 {
		return line
	}
	return part
}

// selectsMore reports whether a command tests the given packages, and others too.
func (m metadata) selectsMore(line commandLine, packages []string) (more bool) {
	for _, p := range m.Packages {
		given := slices.Contains(packages, p.Name)
		selected := m.selects(line, p)
		if given && !selected {
			return false
		}
		more = more || selected && !given
	}
	return more
}

// featureSets holds the features that are on in each package of a build, by its name and version.
type featureSets map[string][]string

func (t tool) features(ctx context.Context, line commandLine) (featureSets, error) {
	resolving := slices.DeleteFunc(slices.Clone(line.cargo), func(arg runner.Arg) bool {
		return !slices.Contains(resolvingFlags, arg.Flag) && !slices.Contains(packageFlags, arg.Flag)
	})
	tree, err := t.ask(ctx, line, "tree", append(resolving.Words(), "--prefix=none", "--color=never", "--format={p}\t{f}\t")...)
	sets := featureSets{}
	for row := range strings.Lines(string(tree)) {
		if fields := strings.Split(row, "\t"); len(fields) == 3 {
			sets[fields[0]] = append(sets[fields[0]], strings.Fields(strings.ReplaceAll(fields[1], ",", " "))...)
		}
	}
	return sets, err
}

// lostIn lists, as "package/feature", what is off in the packages of a smaller build.
func (all featureSets) lostIn(part featureSets) []string {
	var lost []string
	for pkg, features := range part {
		name, _, _ := strings.Cut(pkg, " ")
		for _, feature := range all[pkg] {
			if !slices.Contains(features, feature) {
				lost = append(lost, name+"/"+feature)
			}
		}
	}
	slices.Sort(lost)
	return slices.Compact(lost)
}
