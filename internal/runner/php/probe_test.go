package php_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
)

func TestAChildOfATestCannotWriteToTheEvents(t *testing.T) {
	need(t, "phpunit")
	p := shopWith(t, `function testOwn() { echo '0'; $this->fail((string) shell_exec('ls -l /dev/fd/')); }`)
	got := p.Test("phpunit")
	if len(got.Failures) != 1 || got.Failures[0].Output != "0" || strings.Contains(got.Failures[0].Message, "events") {
		t.Errorf("got %+v", got.Failures)
	}
}

func TestAScriptThatDropsFixloopsVariableKeepsItsPath(t *testing.T) {
	need(t, "phpunit")
	p := shopWith(t, `function testOwn() { file_put_contents('path', getenv('PATH')); }`)
	phpunit, _ := exec.LookPath("phpunit")
	php, _ := exec.LookPath("php")
	p.Test("sh", "-c", `unset FIXLOOP_RUN; "$0" "$1"`, php, phpunit)
	if path := casetest.ReadFile(t, filepath.Join(p.Root, "path")); !strings.Contains(path, filepath.Dir(php)) {
		t.Errorf("PATH is %q", path)
	}
}

func TestATestNeedNotBeATestCase(t *testing.T) {
	need(t, "phpunit")
	p := shopWith(t, "")
	p.Write("Rows.php", `<?php use PHPUnit\Framework\{Reorderable, Test, TestResult, TestSuite};
		class Row implements Test, Reorderable {
			function count(): int { return 1; }
			function sortId(): string { return 'row'; }
			function provides(): array { return []; }
			function requires(): array { return []; }
			function run(?TestResult $to = null): TestResult {
				$to->startTest($this); $to->endTest($this, 0); return $to;
			}
		}
		class Rows { static function suite() { $all = new TestSuite(); $all->addTest(new Row()); return $all; } }`)
	wantResult(t, "the run", p.Test("phpunit", "Rows.php"), report.Passed)
}

func TestCoverageIsNotMisledByOtherLists(t *testing.T) {
	need(t, "phpunit")
	p := shopWith(t, "function testOwn() { $this->assertTrue(true); }")
	p.Edit("phpunit.xml", "<testsuites>", "<groups><include><group>default</group></include></groups><testsuites>")
	p.Edit("composer.json", `"psr-4"`, `"exclude-from-classmap": ["old/"], "psr-4"`)
	p.Write("old/Old.php", "<?php function old() {\nreturn 1; }")
	got := p.Run(run.Request{Target: run.Target{Command: []string{"phpunit"}}, Cover: true}).Report
	if strings.Contains(got.Error, "install pcov") {
		casetest.Missing(t, "PHP has no coverage driver")
	}
	if got.Coverage == nil || len(got.Coverage.Files) != 2 {
		t.Errorf("got %+v, %s", got.Coverage, got.Error)
	}
}
