package ruby_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
)

func TestCases(t *testing.T) {
	casetest.Need(t, "ruby", "rspec", "rake", "bundle")
	t.Parallel()
	casetest.RunCases(t, "testdata/cases", nil)
}

func TestRails(t *testing.T) {
	casetest.Need(t, "ruby")
	t.Parallel()
	if exec.Command("ruby", "-e", `gem "railties"`).Run() != nil {
		casetest.Missing(t, "the gem railties is not installed")
	}
	casetest.RunCases(t, "testdata/rails", func(t *testing.T, p *casetest.Project) {
		if err := os.Chmod(filepath.Join(p.Root, "bin/rails"), 0o755); err != nil {
			t.Fatal(err)
		}
	})
}

const bothRunners = `
-- Rakefile --
require "rake/testtask"
Rake::TestTask.new { |task| task.pattern = "test/**/*_test.rb" }
-- spec/cart_spec.rb --
RSpec.describe "Cart" do
  it "adds (a+b)" do
    raise
  end
  it("adds aab") { raise }
end
-- test/shared.rb --
module Shared
  def test_shared = flunk
end
-- test/cart_test.rb --
require "minitest/autorun"
require_relative "shared"

class CartTest < Minitest::Test
  include Shared

  def test_adds_up
    flunk
  end
end
-- test/till/till_test.rb --
require "minitest/autorun"

describe "Till" do
  it("adds (ä+b)") { flunk }
  it("opens") { flunk }
end
`

func failedTests(got *report.Report) (names []string) {
	for _, failure := range got.Failures {
		names = append(names, failure.Test)
	}
	slices.Sort(names)
	return names
}

func TestNarrowing(t *testing.T) {
	casetest.Need(t, "rspec", "rake")
	t.Parallel()
	p := casetest.New(t, bothRunners)
	for _, each := range []struct {
		target run.Target
		want   []string
	}{
		{run.Target{Paths: []string{"spec/cart_spec.rb:3"}}, []string{"Cart adds (a+b)"}},
		{run.Target{Name: "(a+b)"}, []string{"Cart adds (a+b)"}},
		{run.Target{Paths: []string{"test/cart_test.rb:8"}}, []string{"CartTest#test_adds_up"}},
		{run.Target{Paths: []string{"test/cart_test.rb"}}, []string{"CartTest#test_adds_up", "CartTest#test_shared"}},
		{run.Target{Paths: []string{"test/till"}, Name: "(ä+b)"}, []string{"Till adds (ä+b)"}},
		{run.Target{Runner: "minitest", Name: "adds up"}, []string{"CartTest#test_adds_up"}},
	} {
		got := p.Run(run.Request{Target: each.target}).Report
		if !slices.Equal(failedTests(got), each.want) {
			t.Errorf("%+v ran %q: %s", each.target, failedTests(got), got.Error)
		}
	}
}

func TestIdentityOutlastsEditsAndOrder(t *testing.T) {
	casetest.Need(t, "rspec", "rake")
	t.Parallel()
	const twins = `
describe "Twins" do
  # more
  it("work") { }
  it("work") { raise }
end
`
	for file, start := range map[string]string{"spec/a_spec.rb": "", "test/a_test.rb": `require "minitest/autorun"`} {
		p := casetest.New(t, "-- .git/HEAD --\n-- "+file+" --\n"+start+twins)
		p.Environ = append(p.Environ, "SPEC_OPTS=--order rand")
		before := p.Test()
		p.Edit(file, "# more", "it('is new') { }\n")
		after := p.Run(run.Request{Failed: true}).Report
		if len(before.Failures) != 1 || len(after.Failures) != 1 || before.Failures[0].ID != after.Failures[0].ID {
			t.Errorf("%s: %+v became %+v", file, before, after)
		}
	}
}

func TestATemporaryFolderWithASpace(t *testing.T) {
	casetest.Need(t, "rake")
	p := casetest.Unpack(t, "testdata/cases/minitest-rake.txtar")
	folder := filepath.Join(t.TempDir(), "my files")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", folder)
	p.Check(p.Test(p.Expect.Command...))
}

func TestRetryOfExamplesWithAndWithoutAName(t *testing.T) {
	casetest.Need(t, "rspec")
	t.Parallel()
	p := casetest.New(t, `
-- spec/a_spec.rb --
RSpec.describe "A" do
  after(:context) { File.write("warm", "") }
  it("is warm") { expect(File).to exist("warm") }
  it { expect(File).to exist("warm") }
end
`)
	if got := p.Run(run.Request{Retry: 1}).Report; got.Result != report.Passed || got.Summary.Flaky != 2 {
		t.Errorf("%+v", got)
	}
}

func TestAMissingGemIsNamedAboveItsBacktrace(t *testing.T) {
	casetest.Need(t, "rspec")
	p := casetest.New(t, "-- boot.rb --\ndef deep(n) = n.zero? ? require('no_such_gem') : deep(n - 1)\ndeep(60)\n")
	got := p.Test("ruby", "-r./boot", "-S", "rspec")
	if !strings.Contains(got.Output, "no_such_gem") || strings.Contains(got.Output, "\tfrom ") {
		t.Errorf("got %s: %s\n%s", got.Result, got.Error, got.Output)
	}
}
