package php_test

import (
	"path/filepath"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
)

// shopWith is the shop with no failure, and a class that has the given methods.
func shopWith(t testing.TB, methods string) *casetest.Project {
	p := casetest.Unpack(t, "testdata/shop.txtar")
	p.Edit("tests/Unit/PriceTest.php", "net(0)", "net(19)")
	p.Edit("tests/Unit/Deep/CartTest.php", "(1, 2)", "(1, 1)")
	p.Write("tests/Unit/OwnTest.php", `<?php class OwnTest extends PHPUnit\Framework\TestCase { `+methods+` }`)
	return p
}

const flaky = `function testFlaky() { $again = is_file('tried'); touch('tried'); $this->assertTrue($again); }`

// commands holds the words that start each runner.
var commands = map[string][]string{"phpunit": {"phpunit"}, "codeception": {"codecept", "run"}}

func retried(p *casetest.Project, command ...string) *report.Report {
	return p.Run(run.Request{Target: run.Target{Command: command}, Retry: 1}).Report
}

func wantResult(t *testing.T, what string, got *report.Report, want report.Result) {
	t.Helper()
	if got.Result != want {
		t.Errorf("%s is %s, not %s: %s %+v", what, got.Result, want, got.Error, got.Failures)
	}
}

func TestAFlakyTestAloneIsRunAgainAlone(t *testing.T) {
	eachRunner(t, func(t *testing.T, name string) {
		p := shopWith(t, flaky+`function testOnce() { $this->assertTrue(mkdir('once')); }`)
		wantResult(t, "--retry", retried(p, commands[name]...), report.Passed)
	})
}

func TestAFlakyTestHidesNoCheckAtShutdown(t *testing.T) {
	eachRunner(t, func(t *testing.T, name string) {
		p := shopWith(t, flaky+`function testLeak() {
			register_shutdown_function(fn () => register_shutdown_function(fn () => exit(1)));
			$this->assertTrue(true);
		}`)
		wantResult(t, "--retry", retried(p, commands[name]...), report.Failed)
		wantResult(t, "--failed", p.Run(run.Request{Failed: true}).Report, report.Failed)
	})
}

func TestAFlakyTestHidesNoTestThatDependsOnIt(t *testing.T) {
	eachRunner(t, func(t *testing.T, name string) {
		p := shopWith(t, flaky+"\n/** @depends testFlaky */\n#[PHPUnit\\Framework\\Attributes\\Depends('testFlaky')]\nfunction testNext() { $this->fail(); }")
		wantResult(t, "--retry", retried(p, commands[name]...), report.Failed)
	})
}

func TestAFlakyTestHidesNoWarningThatFailsTheRun(t *testing.T) {
	need(t, "phpunit")
	p := shopWith(t, flaky)
	p.Write("tests/Unit/EmptyTest.php", `<?php class EmptyTest extends PHPUnit\Framework\TestCase {}`)
	wantResult(t, "--retry", retried(p, "phpunit", "--fail-on-warning"), report.Failed)
	wantResult(t, "--failed", p.Run(run.Request{Failed: true}).Report, report.Failed)
}

func TestAFlakyTestHidesNoVerdictOfAnExtension(t *testing.T) {
	eachRunner(t, func(t *testing.T, name string) {
		p := shopWith(t, flaky+`function testLeak() { define('LEAKED', true); $this->assertTrue(true); }`)
		p.Write("tests/bootstrap.php", casetest.ReadFile(t, filepath.Join(p.Root, "tests/bootstrap.php"))+`
			class Judge { function __destruct() { if (defined('LEAKED')) exit(1); } }
			if (class_exists(Codeception\Codecept::class, false)) {
				class Strict extends Codeception\Extension { static array $events = []; static $judge; function _initialize(): void { self::$judge = new Judge(); } }
			} elseif (interface_exists(PHPUnit\Runner\BeforeFirstTestHook::class)) {
				class Strict implements PHPUnit\Runner\BeforeFirstTestHook { static $judge; function executeBeforeFirstTest(): void { self::$judge = new Judge(); } }
			} else {
				class Strict implements PHPUnit\Runner\Extension\Extension { static $judge; function bootstrap($settings, $facade, $parameters): void { self::$judge = new Judge(); } }
			}`)
		element := "bootstrap"
		if strings.HasPrefix(output(t, p, "phpunit --version"), "PHPUnit 9") {
			element = "extension"
		}
		p.Edit("phpunit.xml", "<testsuites>", `<extensions><`+element+` class="Strict"/></extensions><testsuites>`)
		p.Edit("codeception.yml", "paths:", "extensions:\n  enabled: [Strict]\npaths:")
		got := retried(p, commands[name]...)
		if wantResult(t, "--retry", got, report.Failed); got.Summary.Flaky != 1 {
			t.Errorf("got %+v", got.Summary)
		}
	})
}
