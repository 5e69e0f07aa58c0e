package php_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/base/project"
	"fixloop/internal/casetest"
	"fixloop/internal/report"
	"fixloop/internal/run"
)

// output runs a line of shell without fixloop.
func output(t *testing.T, p *casetest.Project, line string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = p.Root, p.Environ
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, printed)
	}
	return string(printed)
}

func pathOf(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// witness has tests that write down what they and their children see.
const witness = `
	function note($name) {
		$lines = array_map(fn ($line) => "child $line", explode("\n", shell_exec('env')));
		foreach (['getenv' => getenv(), 'server' => $_SERVER, 'env' => $_ENV] as $kind => $all) {
			foreach (array_filter($all, 'is_string') as $key => $value) $lines[] = "$kind $key=$value";
		}
		$lines[] = 'argv ' . implode(' ', $_SERVER['argv']);
		$lines[] = 'setting ' . ini_get('precision');
		file_put_contents('seen', implode("\n", preg_replace('/^/', "$name ", $lines)) . "\n", FILE_APPEND);
		$this->assertTrue(true);
	}
	function testHere() { $this->note('here'); }
	/** @runInSeparateProcess */
	#[PHPUnit\Framework\Attributes\RunInSeparateProcess]
	function testApart() { $this->note('apart'); }`

func seen(t *testing.T, p *casetest.Project, ignored ...string) []string {
	t.Helper()
	path := filepath.Join(p.Root, "seen")
	defer func() { _ = os.Remove(path) }()
	return slices.DeleteFunc(strings.Split(casetest.ReadFile(t, path), "\n"), func(line string) bool {
		return slices.ContainsFunc(append(ignored, "_", "OLDPWD", "SHLVL"), func(name string) bool { return strings.Contains(line, " "+name+"=") })
	})
}

func wantSame(t *testing.T, bare, wrapped []string) {
	t.Helper()
	for _, line := range slices.Concat(bare, wrapped) {
		if inBare := slices.Contains(bare, line); inBare != slices.Contains(wrapped, line) {
			t.Errorf("in one run only (the bare one: %t): %s", inBare, line)
		}
	}
}

func TestTestsSeeWhatTheySeeWithoutFixloop(t *testing.T) {
	eachRunner(t, func(t *testing.T, name string) {
		p := shopWith(t, witness)
		if name == "codeception" { // it cannot run a test in a process of its own
			p.Edit("tests/Unit/OwnTest.php", "function testApart", "function apart")
		}
		output(t, p, strings.Join(commands[name], " "))
		bare := seen(t, p)
		wantResult(t, "the run", p.Test(commands[name]...), report.Passed)
		wantSame(t, bare, seen(t, p))
	})
}

func TestAMakefilesDefaultsTakeEffect(t *testing.T) {
	need(t, "phpunit")
	casetest.Need(t, "make")
	p := shopWith(t, witness)
	p.Write("ini/own.ini", "precision = 7")
	p.Write("Makefile", "export PHP_INI_SCAN_DIR ?= :ini\nexport XDEBUG_MODE ?= develop\ntest:\n\tphpunit\n")
	output(t, p, "make")
	bare := seen(t, p)
	wantResult(t, "the run", p.Test("make"), report.Passed)
	wantSame(t, bare, seen(t, p, "FIXLOOP_INSIDE"))
	p.Run(run.Request{Target: run.Target{Command: []string{"make"}}, Cover: true})
	if covered := seen(t, p); !slices.Contains(covered, "here getenv XDEBUG_MODE=develop,coverage") || !slices.Contains(covered, "here setting 7") {
		t.Errorf("with coverage the tests see %q", covered)
	}
}

func TestAServerOutlivesItsTest(t *testing.T) {
	need(t, "phpunit")
	p := shopWith(t, `function testStart() { $this->assertNotFalse(exec('sleep 60 >/dev/null 2>&1 & echo $! >server')); }`)
	wantResult(t, "the script", p.Test("sh", "-c", "phpunit && kill $(cat server)"), report.Passed)
}

func TestFlagsOfPHPDoNotKeepTheProbeOut(t *testing.T) {
	need(t, "phpunit")
	p := shopWith(t, `function testFirst() { $this->assertSame(1, FIRST); }`)
	p.Write("first.php", "<?php const FIRST = 1;")
	command := []string{"php", "-d", "auto_prepend_file=first.php", pathOf(t, "phpunit")}
	wantResult(t, "the runner", p.Test(command...), report.Passed)
	p.Write("first.php", "<?php const FIRST = 2;")
	got := p.Test("sh", "-c", "phpunit --filter Tax; "+strings.Join(command, " ")+" | cat")
	if len(got.Failures) != 1 || !strings.HasPrefix(got.Failures[0].Rerun, "php -d auto_prepend_file=first.php /") {
		t.Errorf("got %+v %s", got.Failures, got.Error)
	}
}

func TestFlagsOfPHPPastTheStandInAreReported(t *testing.T) {
	need(t, "phpunit")
	if !project.Holds("/proc", "self") {
		t.Skip("only Linux shows a script's processes")
	}
	p := shopWith(t, `function testFails() { $this->fail(); }`)
	got := p.Test("sh", "-c", "phpunit --filter Tax; "+pathOf(t, "php")+" -d auto_prepend_file= "+pathOf(t, "phpunit")+" | cat")
	wantResult(t, "the script", got, report.Error)
}

func TestAnEmptyListOfSettingsStaysEmpty(t *testing.T) {
	need(t, "phpunit")
	script := `PHP_INI_SCAN_DIR= php -r 'exit(extension_loaded("dom") ? 1 : 0);'`
	p := shopWith(t, `function testIt() { $this->assertTrue(true); }`)
	bare := output(t, p, script+"; echo $?")
	wantResult(t, "the script", p.Test("sh", "-c", script+"; [ $? = "+strings.TrimSpace(bare)+" ] && phpunit"), report.Passed)
}

func TestPHPCanBeHandedTheRunnerThatIsOnPATH(t *testing.T) {
	eachRunner(t, func(t *testing.T, name string) {
		p := shopWith(t, `function testFails() { $this->fail(); }`)
		program, rest := commands[name][0], strings.Join(commands[name][1:], " ")
		got := p.Test("sh", "-c", fmt.Sprintf("php $(command -v %[1]s) --version | grep -q '[0-9]\\.[0-9]*\\.' && php $(command -v %[1]s) %s", program, rest))
		if len(got.Failures) != 1 || !strings.HasPrefix(got.Failures[0].Rerun, program+" ") {
			t.Errorf("got %+v %s", got.Failures, got.Error)
		}
	})
}

func TestCommandsThatRunNoTestsRaiseNoAlarm(t *testing.T) {
	eachRunner(t, func(t *testing.T, name string) {
		program := pathOf(t, commands[name][0])
		run := strings.Join(commands[name], " ")
		p := shopWith(t, `function testNested() { exec('`+run+` missing'); $this->assertTrue(true); }`)
		other := map[string]string{"phpunit": "phpunit --list-tests", "codeception": "codecept build"}[name]
		got := p.Test("sh", "-ec", fmt.Sprintf("php -l %[1]s; %[1]s --version; %s; composer --version; %s", program, other, run))
		wantResult(t, "the script", got, report.Passed)
	})
}

func TestAddedRunsLeaveResultFilesAlone(t *testing.T) {
	eachRunner(t, func(t *testing.T, name string) {
		p := shopWith(t, flaky)
		p.Edit("phpunit.xml", "<testsuites>", `<logging><junit outputFile="out/all.xml"/></logging><testsuites>`)
		command, files := []string{"phpunit", "--log-teamcity", "city.txt"}, []string{"out/all.xml", "city.txt"}
		if name == "codeception" {
			command, files = []string{"codecept", "run", "--xml", "--html"}, []string{"tests/_output/report.xml", "tests/_output/report.html"}
		}
		wantResult(t, "--retry", retried(p, command...), report.Passed)
		if _, err := unitsOf(t, planOf(t, p, run.Target{Command: command})); err != nil {
			t.Fatal(err)
		}
		for _, file := range files {
			if !strings.Contains(casetest.ReadFile(t, project.Abs(p.Root, file)), "Rate") {
				t.Errorf("%s has lost the tests that passed", file)
			}
		}
	})
}
