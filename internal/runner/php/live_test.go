package php_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/base/project"
	"fixloop/internal/casetest"
	"fixloop/internal/event"
	"fixloop/internal/result/collect"
	"fixloop/internal/run"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/plan"
	"fixloop/internal/runner"
	"fixloop/internal/runner/php"
)

// need skips Codeception's tests even in CI, which has no way to install it and replays its records.
func need(t testing.TB, name string) {
	t.Helper()
	casetest.Slow(t)
	if name == "phpunit" {
		casetest.Need(t, "php", "phpunit", "composer")
	} else if _, err := exec.LookPath("codecept"); err != nil {
		t.Skip("codecept is not on PATH")
	}
}

func eachRunner(t *testing.T, test func(t *testing.T, name string)) {
	for _, name := range php.New().Names {
		t.Run(name, func(t *testing.T) {
			need(t, name)
			t.Parallel()
			test(t, name)
		})
	}
}

func TestCases(t *testing.T) {
	eachRunner(t, func(t *testing.T, name string) { casetest.RunCases(t, filepath.Join("testdata", name), nil) })
}

func planOf(t *testing.T, p *casetest.Project, target run.Target) plan.Plan {
	t.Helper()
	target.Workdir, target.Environ = p.Workdir, p.Environ
	made, err := plan.New(target)
	if err != nil {
		t.Fatal(err)
	}
	return made
}

// ran executes a plan, and returns its tests as Class::name, less the namespace.
func ran(t *testing.T, made plan.Plan) ([]string, execute.Execution) {
	t.Helper()
	var names []string
	done := execute.Run(t.Context(), made, collect.Observer{Test: func(e *event.Event) {
		names = append(names, e.Test.Suite[strings.LastIndex(e.Test.Suite, `\`)+1:]+"::"+e.Test.Name)
	}})
	if len(done.Errors) > 0 {
		t.Fatalf("%v: %v\n%s", made.Commands, done.Errors, done.Log)
	}
	return slices.Sorted(slices.Values(names)), done
}

func wantTests(t *testing.T, made plan.Plan, want string) {
	t.Helper()
	if got, _ := ran(t, made); strings.Join(got, " ") != want {
		t.Errorf("%v ran %v, not %s", made.Commands, got, want)
	}
}

func TestNarrow(t *testing.T) {
	eachRunner(t, func(t *testing.T, name string) {
		p := casetest.Unpack(t, "testdata/shop.txtar")
		for want, target := range map[string]run.Target{
			"TaxTest::testRate":           {Paths: []string{"tests/Unit/TaxTest.php"}},
			"PriceTest::testNet":          {Paths: []string{"tests/Unit/PriceTest.php:9"}},
			"PriceTest::testNetOfNothing": {Paths: []string{"tests/Unit/PriceTest.php:12"}},
			"CartTest::testEmpty CartTest::testNet PriceTest::testNet": {Paths: []string{"tests/Unit/Deep", "tests/Unit/PriceTest.php:7"}},
			"CartTest::testNet": {Paths: []string{"tests/Unit/Deep", "tests/Unit/TaxTest.php"}, Name: "Net"},
			"":                  {Name: "test.et"},
		} {
			target.Runner = name
			wantTests(t, planOf(t, p, target), want)
		}
	})
}

func TestAClassNeedNotBeNamedAsItsFile(t *testing.T) {
	need(t, "codeception")
	p := casetest.Unpack(t, "testdata/shop.txtar")
	p.Edit("tests/Unit/TaxTest.php", "class TaxTest", "class DutyTest")
	wantTests(t, planOf(t, p, run.Target{Runner: "codeception", Paths: []string{"tests/Unit/Deep", "tests/Unit/TaxTest.php"}}),
		"CartTest::testEmpty CartTest::testNet DutyTest::testRate")
}

func TestAPathOutsideTheSuitesIsRefusedAmongOthers(t *testing.T) {
	need(t, "phpunit")
	p := casetest.Unpack(t, "testdata/shop.txtar")
	p.Write("slow/SlowTest.php", `<?php class SlowTest extends PHPUnit\Framework\TestCase { function testIt() { $this->fail(); } }`)
	target := run.Target{Runner: "phpunit", Paths: []string{"slow", "tests/Unit/TaxTest.php"}}
	if got := p.Run(run.Request{Target: target}).Report; !strings.Contains(got.Error, "slow: the command runs no test there") {
		t.Errorf("got %s: %s", got.Result, got.Error)
	}
}

func TestRerunOfSeveralFiles(t *testing.T) {
	eachRunner(t, func(t *testing.T, name string) {
		made := planOf(t, casetest.Unpack(t, "testdata/shop.txtar"), run.Target{Runner: name})
		_, done := ran(t, made)
		var failed []event.Test
		for _, failure := range done.Failures {
			failure.Test.File = project.PathArg(made.Root, failure.Test.File)
			failed = append(failed, failure.Test)
		}
		made.Commands = made.Rerun(done.Invocations[0], failed)
		wantTests(t, made, "CartTest::testEmpty PriceTest::testNetOfNothing")
	})
}

func TestUnitsHoldEveryTestOnce(t *testing.T) {
	eachRunner(t, func(t *testing.T, name string) {
		for _, only := range []string{"", "Net"} {
			made := planOf(t, casetest.Unpack(t, "testdata/shop.txtar"), run.Target{Runner: name, Name: only})
			whole, _ := ran(t, made)
			call, _ := php.New().Parse(made.Commands[0])
			own, units, err := call.List(t.Context(), made.Site)
			if err != nil || len(units) < 2 {
				t.Fatal(units, err)
			}
			call, _ = php.New().Parse(own)
			made.Commands = append(call.Rerun(made.Root, units[:1]), call.Rerun(made.Root, units[1:])...)
			wantTests(t, made, strings.Join(whole, " "))
		}
	})
}

func TestUnitsRefuseTestsThatDoNotLoad(t *testing.T) {
	eachRunner(t, func(t *testing.T, name string) {
		made := planOf(t, casetest.Unpack(t, "testdata/"+name+"/parse-error.txtar"), run.Target{})
		if units, err := unitsOf(t, made); err == nil || !strings.Contains(err.Error(), "syntax error") {
			t.Errorf("got %v, %v", units, err)
		}
	})
}

func unitsOf(t *testing.T, made plan.Plan) ([]event.Test, error) {
	call, _ := php.New().Parse(made.Commands[0])
	_, units, err := call.List(t.Context(), made.Site)
	return units, err
}

func TestAShardReportsAFaultyDataProvider(t *testing.T) {
	need(t, "phpunit")
	p := casetest.Unpack(t, "testdata/phpunit/data-provider-throws.txtar")
	p.Write("tests/OtherTest.php", "<?php class OtherTest extends PHPUnit\\Framework\\TestCase { function testIt() { $this->assertTrue(true); } }")
	made := planOf(t, p, run.Target{})
	units, err := unitsOf(t, made)
	made.Commands = made.Rerun(event.Invocation{Runner: "phpunit", Args: []string{"phpunit"}, Dir: p.Root}, units)
	if _, done := ran(t, made); err != nil || done.Summary.Errors != 1 || done.Summary.Passed != 2 {
		t.Errorf("got %+v, %v", done.Summary, err)
	}
}

func TestCoverage(t *testing.T) {
	eachRunner(t, func(t *testing.T, name string) {
		made := planOf(t, casetest.Unpack(t, "testdata/shop.txtar"), run.Target{Runner: name})
		made.Cover = runner.CoverTotal
		done := execute.Run(t.Context(), made, collect.Observer{})
		if len(done.Errors) > 0 && strings.Contains(done.Errors[0], "install pcov") {
			casetest.Missing(t, "PHP has no coverage driver")
		}
		var got []string
		for _, e := range done.Covered {
			got = append(got, fmt.Sprint(project.PathArg(made.Root, e.Coverage.File), e.Coverage.Hit, e.Coverage.Missed))
		}
		if slices.Sort(got); strings.Join(got, " ") != "src/Price.php[9] [14] src/Unused.php[] [5]" {
			t.Errorf("got %v, %v", got, done.Errors)
		}
	})
}

func TestTheProjectsOwnPrependedFileStillRuns(t *testing.T) {
	need(t, "phpunit")
	p := casetest.Unpack(t, "testdata/shop.txtar")
	p.Write("first.php", "<?php const GROSS = 19;")
	p.Write("ini/first.ini", "auto_prepend_file = "+filepath.Join(p.Root, "first.php"))
	p.Edit("tests/Unit/PriceTest.php", "net(0)", `net(\GROSS)`)
	p.Environ = append(p.Environ, "PHP_INI_SCAN_DIR=:"+filepath.Join(p.Root, "ini"))
	if got := p.Test("phpunit", "tests/Unit/PriceTest.php"); got.Summary.Passed != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestAScriptCannotHideAWarningThatFailsTheRun(t *testing.T) {
	need(t, "phpunit")
	p := casetest.Unpack(t, "testdata/shop.txtar")
	p.Write("tests/Unit/EmptyTest.php", `<?php class EmptyTest extends PHPUnit\Framework\TestCase {}`)
	p.Edit("tests/Unit/PriceTest.php", "net(0)", "net(19)")
	p.Edit("tests/Unit/Deep/CartTest.php", "(1, 2)", "(1, 1)")
	got := p.Test("sh", "-c", "phpunit --fail-on-warning || true")
	if len(got.Failures) != 1 || !strings.Contains(got.Failures[0].Message, "No tests found in class") {
		t.Errorf("got %+v", got)
	}
}

func TestARerunHasTheVariablesOfItsScript(t *testing.T) {
	need(t, "phpunit")
	p := casetest.New(t, `
-- plain.sh --
BLANK= LANGUAGE=de NODE_URL=db phpunit EnvTest.php
-- secret.sh --
DB_PASSWORD=hunter2hunter2 phpunit EnvTest.php
-- EnvTest.php --
<?php class EnvTest extends PHPUnit\Framework\TestCase { function testIt() { $this->fail('got ' . getenv('DB_PASSWORD')); } }
`)
	for script, want := range map[string]string{"plain.sh": "BLANK='' LANGUAGE=de NODE_URL=db phpunit ", "secret.sh": "sh secret.sh"} {
		got := p.Test("sh", script)
		if len(got.Failures) != 1 || !strings.HasPrefix(got.Failures[0].Rerun, want) || strings.Contains(got.Failures[0].Message, "hunter2") {
			t.Errorf("%s: got %+v", script, got)
		}
	}
}

func TestAScriptSeesTheSameOutput(t *testing.T) {
	need(t, "phpunit")
	p := casetest.Unpack(t, "testdata/shop.txtar")
	got := p.Test("sh", "-c", "phpunit --testdox | grep -c 'Net of nothing' || touch changed")
	if got.Summary.Failed != 2 || got.Summary.Passed != 3 || project.Holds(p.Root, "changed") {
		t.Errorf("got %+v", got)
	}
}
