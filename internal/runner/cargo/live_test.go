package cargo_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/base/project"
	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
	"fixloop/internal/runner"
)

func TestCases(t *testing.T) {
	casetest.Need(t, "cargo")
	casetest.RunCases(t, "testdata/cases", nil)
}

const shop = `
-- Cargo.toml --
[package]
name = "shop"
version = "0.1.0"
edition = "2021"
-- src/lib.rs --
pub mod cart;

/// ` + "```" + `
/// assert_eq!(shop::one(), 1);
/// ` + "```" + `
pub fn one() -> u32 { 1 }
-- src/cart.rs --
#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(crate::one() + 1, 3);
    }

    #[test]
    fn removes() {}

    #[test]
    #[ignore]
    fn later() {}
}
-- tests/orders.rs --
#[test]
fn places() {}
`

func read(t *testing.T, p *casetest.Project, name string) string {
	t.Helper()
	return casetest.ReadFile(t, filepath.Join(p.Root, name))
}

// The subtests share one project, and so one build.
func TestOneProject(t *testing.T) {
	casetest.Need(t, "cargo", "sh")
	t.Parallel()
	p := casetest.New(t, shop)
	// Cargos that share a home wait for each other's lock, and say so in the output that is compared below.
	p.Environ = append(p.Environ, "CARGO_HOME="+t.TempDir())
	if got := p.Test(); got.Summary.Passed != 3 || got.Summary.Failed != 1 || got.Summary.Skipped != 1 {
		t.Fatalf("detected run: %+v", got)
	}

	t.Run("a script sees what it would have seen, and nothing is rebuilt", func(t *testing.T) {
		for _, flags := range []string{"cargo test", "cargo test -q", "CARGO_TERM_QUIET=true cargo test"} {
			command := flags + " --lib -- --test-threads=1 >$0.out 2>$0.err; echo $? >>$0.out"
			p.Test("sh", "-c", "export FIXLOOP_INSIDE=test; "+command, "bare")
			got := p.Test("sh", "-c", command, "heard")
			if got.Result != report.Failed || len(got.Failures) != 1 || got.Failures[0].Where() != "src/cart.rs:5" {
				t.Errorf("%+v", got)
			}
			for _, stream := range []string{".out", ".err"} {
				bare, heard := steady(read(t, p, "bare"+stream)), steady(read(t, p, "heard"+stream))
				if bare != heard || strings.Contains(bare, "Compiling") {
					t.Errorf("with %q, %s is\n%s\nand not\n%s", flags, stream, heard, bare)
				}
			}
		}
	})

	t.Run("narrowing", func(t *testing.T) {
		for _, c := range []struct {
			path, name string
			tests      int
		}{
			{"src/cart.rs", "", 3}, {"src/cart.rs:5", "", 1}, {"src/cart.rs", "rem", 1}, {"tests", "", 1},
			{"src/lib.rs:4", "", 1}, {"", "places", 1}, {".", "", 5},
		} {
			got := p.Run(run.Request{Target: run.Target{Paths: strings.Fields(c.path), Name: c.name}}).Report
			if got.Summary.Tests != c.tests {
				t.Errorf("%+v ran %d tests with %q: %s", c, got.Summary.Tests, got.Run.Command, got.Error)
			}
		}
		if got := p.Run(run.Request{Target: run.Target{Paths: []string{"Cargo.toml"}}}).Report; !strings.Contains(got.Error, "holds no test") {
			t.Errorf("a file with no tests: %+v", got)
		}
	})

	t.Run("a file's doctests run with its unit tests", func(t *testing.T) {
		unchanged := read(t, p, "src/cart.rs")
		defer p.Write("src/cart.rs", unchanged)
		p.Write("src/cart.rs", unchanged+"/// ```\n/// ```\npub fn empty() {}\n")
		if got := p.Run(run.Request{Target: run.Target{Paths: []string{"src/cart.rs"}}}).Report; got.Summary.Tests != 4 {
			t.Errorf("%q ran %d tests", got.Run.Command, got.Summary.Tests)
		}
	})

	t.Run("no green without a test", func(t *testing.T) {
		for says, args := range map[string][]string{"no test was executed": {"nothing"}, "bogus": {"--", "--bogus"}, "--wrong": {"--wrong"}} {
			if got := p.Test(append([]string{"cargo", "test", "--lib"}, args...)...); got.Result != report.Error || !strings.Contains(got.Error, says) {
				t.Errorf("%q: %+v", args, got)
			}
		}
	})

	t.Run("units", func(t *testing.T) {
		_, units, err := parse(p.Root, "cargo", "test").List(t.Context(), runner.Site{Root: p.Root, Workdir: p.Root, Environ: p.Environ})
		var suites []string
		for _, unit := range units {
			suites = append(suites, unit.Suite)
		}
		if want := []string{"shop", "shop::doc", "shop::test/orders"}; err != nil || !slices.Equal(suites, want) {
			t.Errorf("got %q, %v; want %q", suites, err, want)
		}
	})
}

func TestNarrowedRunsKeepTheFeaturesThatASiblingTurnsOn(t *testing.T) {
	casetest.Need(t, "cargo")
	t.Parallel()
	p := casetest.New(t, `
-- Cargo.toml --
[workspace]
members = ["price", "shelf", "till", "view"]
resolver = "2"
-- price/Cargo.toml --
package = { name = "price", version = "0.1.0" }
features = { rounding = [] }
-- price/src/lib.rs --
pub const ROUNDS: bool = cfg!(feature = "rounding");
#[test]
fn is_exact() { assert!(!cfg!(feature = "rounding")); }
-- till/Cargo.toml --
package = { name = "till", version = "0.1.0" }
dependencies = { price = { path = "../price", features = ["rounding"] } }
-- till/src/lib.rs --
#[test]
fn opens() {}
-- shelf/Cargo.toml --
package = { name = "shelf", version = "0.1.0" }
dependencies = { price = { path = "../price" } }
-- shelf/src/lib.rs --
pub extern crate price;
-- view/Cargo.toml --
package = { name = "view", version = "0.1.0" }
dependencies = { shelf = { path = "../shelf" } }
-- view/src/lib.rs --
#[test]
fn shows() { assert!(::shelf::price::ROUNDS); }
#[cfg(test)]
extern crate shelf;
`)
	got := p.Run(run.Request{Retry: 1}).Report
	if got.Result != report.Failed || got.Failures[0].Rerun != "cargo test --workspace --lib -- --exact is_exact" {
		t.Errorf("%+v", got)
	}
	for path, want := range map[string]report.Result{"price": report.Failed, "till": report.Passed, "view/src/lib.rs:2": report.Passed} {
		got := p.Run(run.Request{Target: run.Target{Paths: []string{path}}}).Report
		if got.Result != want || got.Summary.Tests != 1 {
			t.Errorf("%s: %q gave %s with %+v", path, got.Run.Command, got.Result, got.Summary)
		}
	}
	failed := 0
	for index := 1; index <= 2; index++ {
		part := p.Run(run.Request{Shard: &report.Shard{Index: index, Count: 2}}).Report
		if failed += part.Summary.Failed; part.Result == report.Error {
			t.Errorf("a shard got only targets without tests: %+v", part)
		}
	}
	if failed != 1 {
		t.Errorf("the shards have %d failures", failed)
	}
}

func TestProjectsOwnSettingsReachItsTests(t *testing.T) {
	casetest.Need(t, "cargo")
	t.Parallel()
	p := casetest.New(t, `
-- Cargo.toml --
package = { name = "shop", version = "0.1.0" }
lib = { doctest = false }
-- .cargo/config.toml --
env = { RUST_BACKTRACE = "full" }
term = { quiet = true }
-- src/lib.rs --
#[test]
fn sees() {
    let seen = ["RUST_BACKTRACE", "RUST_LIB_BACKTRACE", "CARGO_TERM_QUIET"].map(|name| std::env::var(name).unwrap_or_default());
    assert_eq!(seen, ["full", "", ""]);
}
`)
	p.Environ = slices.DeleteFunc(p.Environ, func(v string) bool { return strings.Contains(v, "_BACKTRACE=") })
	if got := p.Test(); got.Result != report.Passed {
		t.Errorf("%+v", got)
	}
}

func BenchmarkProbeCost(b *testing.B) {
	casetest.Need(b, "cargo")
	casetest.ProbeCost(b, 3000, 100, func(b *testing.B, passing, failing int) *casetest.Project {
		var source strings.Builder
		source.WriteString("-- Cargo.toml --\npackage = { name = \"shop\", version = \"0.1.0\" }\n-- src/lib.rs --\n")
		for i := range passing {
			fmt.Fprintf(&source, "#[test]\nfn passes_%d() {}\n", i)
		}
		for i := range failing {
			fmt.Fprintf(&source, "#[test]\nfn fails_%d() { assert_eq!(%d, 0); }\n", i, i+1)
		}
		p := casetest.New(b, source.String())
		p.Expect.Command = []string{"cargo", "test", "--lib"}
		return p
	})
}

func TestCoverage(t *testing.T) {
	casetest.Need(t, "cargo")
	p := casetest.New(t, shop)
	p.Edit("src/lib.rs", "{ 1 }", "{ 1 }\npub fn unused() -> u32 { 2 }")
	got := p.Run(run.Request{Cover: true}).Report
	if strings.Contains(got.Error, "needs the LLVM tools") {
		casetest.Missing(t, "the LLVM tools of this Rust are not installed")
	}
	if got.Coverage == nil || got.Coverage.Covered != 1 || got.Coverage.Total != 2 || got.Summary.Passed != 3 || project.Holds(p.Root, "target") {
		t.Errorf("%+v with %+v", got, got.Coverage)
	}
}
