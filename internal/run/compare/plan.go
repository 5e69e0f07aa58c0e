package compare

import (
	"cmp"
	"context"
	"path"
	"slices"

	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/loop/verify"
	"fixloop/internal/run/plan"
	"fixloop/internal/run/reporter"
	"fixloop/internal/runner"
	"fixloop/internal/runner/known"
)

// planFor returns the narrowest plan that runs some cases as the variant's own command would.
// With no byName it narrows nothing. It enters in seen the cases whose file the variant lacks.
func (b *Bench) planFor(ctx context.Context, cases []Case, byName func(Case) bool, seen *Results) (plan.Plan, error) {
	p := b.copy.Plan(b.Plan)
	p.Cover = runner.NoCover
	isConfig := func(name string) bool { return path.Base(name) == "fixloop.toml" }
	if b.TargetIn != nil && b.Plan.Configured && slices.ContainsFunc(b.copy.Differing(), isConfig) {
		target, err := b.TargetIn(p.Workdir)
		if err != nil {
			return p, err
		}
		target.Environ = p.Environ
		return plan.New(target)
	}
	wholes := p.Commands
	p.Commands = nil
	var order []*event.Invocation
	groups := map[*event.Invocation][]Case{}
	for _, c := range cases {
		c.Test = b.copy.Test(c.Test)
		if c.File != "" && !project.Holds("", project.Abs(p.Root, c.File)) && !c.Outside {
			seen.outcomes[c.key()] = verify.Outcome{}
			continue
		}
		if groups[c.From] == nil {
			order = append(order, c.From)
		}
		groups[c.From] = append(groups[c.From], c)
	}
	for _, from := range order {
		var narrowed []runner.Command
		if from != nil && from.Origin != nil {
			inside := b.copy.Invocation(*from)
			wholes = []runner.Command{plan.CommandOf(inside.Origin)}
			if byName != nil && b.mayNarrow(ctx, p, wholes[0], inside.Origin.Script) {
				narrowed = b.narrow(p, inside, groups[from], byName)
			}
		}
		if narrowed == nil && b.endsAtCall {
			narrowed = b.firstCall(ctx, p)
		}
		if narrowed == nil {
			narrowed = wholes
			b.prepared = plan.AppendNew(b.prepared, wholes)
		}
		p.Commands = plan.AppendNew(p.Commands, narrowed)
	}
	return p, nil
}

// mayNarrow reports whether a runner may be called without its script, which may build, or be another in this variant.
func (b *Bench) mayNarrow(ctx context.Context, p plan.Plan, whole runner.Command, script string) bool {
	return plan.Includes(b.prepared, whole) || plan.OnlyTests(whole) && script == reporter.ScriptDigest(whole.Origin) ||
		b.firstCall(ctx, p) != nil
}

// narrow returns nothing if only the whole command can run the cases.
func (b *Bench) narrow(p plan.Plan, from event.Invocation, cases []Case, byName func(Case) bool) []runner.Command {
	var tests []event.Test
	listed := map[event.Test]bool{}
	for _, c := range cases {
		unit := c.Unit()
		if own := b.packages.of(b.Plan.Root, c); own != nil {
			unit = own.whole
		}
		switch {
		case c.unitName() == "":
			return nil
		case byName(c) && !c.Outside:
			c.Selector = cmp.Or(c.Selector, unit.Selector)
			tests = append(tests, c.Test)
		case !listed[unit]:
			listed[unit] = true
			tests = append(tests, unit)
		}
	}
	return p.RerunOnly(from, tests)
}

// packages holds what runners have said of their suites.
type packages map[string]*testPackage

type testPackage struct {
	folder string
	whole  event.Test
}

// of returns nil for a test that belongs to a file.
func (p *packages) of(root string, c Case) *testPackage {
	if c.From == nil {
		return nil
	}
	name := c.From.Runner + " " + c.From.Dir + " " + c.Suite
	if _, asked := (*p)[name]; !asked {
		if *p == nil {
			*p = packages{}
		}
		(*p)[name] = nil
		if r, _ := known.Named(c.From.Runner); r.PackageOf != nil {
			folder, whole := r.PackageOf(runner.Site{Root: root, Workdir: c.From.Dir}, c.Suite)
			(*p)[name] = &testPackage{folder, whole}
		}
	}
	return (*p)[name]
}
