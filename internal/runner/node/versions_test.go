package node_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/casetest"
)

// versions is a set of .ci/npm, and the major version of Node that it runs on, if not the one on PATH.
type versions struct {
	set, node string
}

var (
	oldest  = versions{set: "oldest", node: "18"}
	vitest3 = versions{set: "vitest3"}
	vitest5 = versions{set: "vitest5", node: "22"}
)

func (v versions) String() string { return strings.TrimSuffix(v.set+"-node"+v.node, "-node") }

func (v versions) use(t *testing.T, p *casetest.Project) {
	t.Helper()
	linkUnitSet(p, v.set)
	switch v.node {
	case "":
	case "22":
		useNode22(t, p)
	default:
		// .ci/steps/node.sh installs these beside the sets.
		bin := filepath.Join(casetest.NodeModules(t, v.set), "..", "..", "node"+v.node, "bin")
		if !project.Holds(bin, "node") {
			casetest.Missing(t, "Node "+v.node+" is not in "+bin)
		}
		p.Environ = append(p.Environ, "PATH="+bin+string(os.PathListSeparator)+process.Getenv(p.Environ, "PATH"))
	}
	if strings.HasSuffix(v.set, "browser") {
		p.UseChromium()
	}
}

// The sets js and browser run every case. These run the cases that lean most on a runner's insides.
func TestCasesOnOtherVersions(t *testing.T) {
	t.Parallel()
	for version, cases := range map[versions]string{
		oldest: `jest/nested-each-and-duplicates jest/hooks-loads-and-values mocha/late-errors mocha/only-retry-and-rejection
			nodetest/broken-files nodetest/subtests-and-cause vitest/hooks-throw vitest/global-setup-throws
			vitest/projects-only-and-values vitest/exit-and-timeout vitest/worker-killed vitest/filter-matches-no-file`,
		{set: "oldest-browser"}: "playwright/outcomes playwright/global-setup codeceptjs/outcomes codeceptjs/syntax-error",
		{set: "previous"}:       "jest/bigint-and-circular mocha/late-errors vitest/own-reporters-and-retry",
		vitest3:                 "vitest/hooks-throw vitest/global-setup-throws vitest/projects-only-and-values",
		vitest5: `vitest/hooks-throw vitest/global-setup-throws vitest/projects-only-and-values vitest/broken-suites
			vitest/worker-killed vitest/unhandled-rejection`,
		{set: "js", node: "26"}: "nodetest/subtests-and-cause nodetest/broken-files nodetest/process-exit-zero mocha/late-errors vitest/hooks-throw",
	} {
		for name := range strings.FieldsSeq(cases) {
			t.Run(version.String()+"/"+name, func(t *testing.T) {
				t.Parallel()
				p := casetest.Unpack(t, filepath.Join("testdata", name+".txtar"))
				version.use(t, p)
				p.Check(p.Test(p.Expect.Command...))
			})
		}
	}
}

// The case's afterEach leaves the page, so only a page saved before the hooks has anything on it.
func TestOldPlaywrightSavesThePage(t *testing.T) {
	t.Parallel()
	p := casetest.Unpack(t, "testdata/playwright/pages.txtar")
	versions{set: "oldest-browser"}.use(t, p)
	got := p.Test(p.Expect.Command...)
	if len(got.Failures) != 2 {
		t.Fatalf("%+v", got)
	}
	first := got.Failures[0]
	if len(first.Artifacts) != 2 || !strings.HasPrefix(strings.Join(first.Hints, ""), "closest on the page: button#place-order-button") {
		t.Errorf("artifacts %v, hints %q", first.Artifacts, first.Hints)
	}
	checkStoreLacks(t, p, p.Expect.Never)
}

func TestNarrowingOnOtherVersions(t *testing.T) {
	t.Parallel()
	for version, runners := range map[versions]string{oldest: "jest mocha nodetest", {set: "js", node: "26"}: "nodetest"} {
		for name := range strings.FieldsSeq(runners) {
			t.Run(version.String()+"/"+name, func(t *testing.T) {
				t.Parallel()
				p := casetest.New(t, gradeArchive(name))
				version.use(t, p)
				if got, _ := passedIn(t, planOfFirstUnit(t, p)); len(got) != 2 {
					t.Errorf("a shard ran %q", got)
				}
				if got, _ := passedIn(t, planFor(t, p, "test/a.test.js:4")); !slices.Equal(got, []string{"top marks > -t (90+) > $1"}) {
					t.Errorf("a line ran %q", got)
				}
			})
		}
	}
}
