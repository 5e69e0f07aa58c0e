package php_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/event"
	"fixloop/internal/run"
	"fixloop/internal/run/plan"
	"fixloop/internal/runner/php"
)

func TestClaims(t *testing.T) {
	for command, want := range map[string]string{
		"vendor/bin/phpunit tests":                        "direct",
		"php8.3 -d memory_limit=-1 tools/phpunit-11.phar": "direct",
		"codecept -c api run Unit":                        "direct",
		"phpunit --filter --version":                      "direct",
		"composer run-script test":                        "script",
		"php composer.phar test":                          "script",
		"phpunit --list-tests":                            "",
		"codecept run --help":                             "",
		"codecept build":                                  "",
		"vendor/bin/pest":                                 "",
		"php artisan test":                                "",
		"php -d":                                          "",
	} {
		if got := casetest.Claim(php.New(), command); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestDetect(t *testing.T) {
	const installed, config = "-- vendor/bin/phpunit --\n", "-- phpunit.xml.dist --\n"
	script := func(text string) string { return "-- composer.json --\n{\"scripts\": {\"test\": " + text + "}}\n" }
	for want, archive := range map[string]string{
		"phpunit":                                config,
		"vendor/bin/phpunit":                     config + installed + script(`["phpstan", "phpunit"]`),
		"php phpunit.phar":                       config + "-- phpunit.phar --\n",
		"codecept run":                           config + "-- codeception.yml --\n",
		"vendor/bin/phpunit --testsuite 'a b'":   config + installed + script(`"phpunit --testsuite \"a b\""`),
		"php vendor/bin/phpunit -c build":        script(`["Composer\\Config::disableProcessTimeout", "@php vendor/bin/phpunit -c build"]`),
		"composer test":                          script(`"phpunit tests/$SUITE"`),
		"vendor/bin/phpunit -c tests":            installed + "-- composer.json --\n{}\n-- tests/phpunit.xml --\n",
		"tools/phpunit tests":                    "-- composer.json --\n{\"config\": {\"bin-dir\": \"tools\"}}\n-- tools/phpunit --\n-- tests/ATest.php --\n",
		"no project with tests was found in or ": "-- composer.json --\n{}\n-- tests/a.js --\n",
	} {
		p := casetest.New(t, archive)
		for _, program := range []string{"vendor/bin/phpunit", "tools/phpunit"} {
			_ = os.Chmod(filepath.Join(p.Root, program), 0o755)
		}
		made, err := plan.New(run.Target{Workdir: p.Root})
		if err != nil && !strings.HasPrefix(err.Error(), want) || err == nil && made.Commands[0].Shell(p.Root) != want {
			t.Errorf("got %v, %v; want %s", made.Commands, err, want)
		}
	}
}

func TestAFaultyManifestIsLeftToComposerToExplain(t *testing.T) {
	p := casetest.New(t, "-- phpunit.xml --\n-- composer.json --\n{\"scripts\": {\"test\": \"phpunit a\",}}\n")
	if made, err := plan.New(run.Target{Workdir: p.Root}); err != nil || made.Commands[0].Shell(p.Root) != "composer test" {
		t.Errorf("got %v, %v", made.Commands, err)
	}
}

func TestRerunKeepsTheOtherFlags(t *testing.T) {
	p := casetest.New(t, "-- t/ATest.php --\n")
	one := event.Test{Suite: `N\ATest`, Name: `it with data set "a/b"`, File: "t/ATest.php"}
	class := event.Test{Suite: `N\ATest`, File: "t/ATest.php"}
	for _, c := range []struct {
		command string
		test    event.Test
		want    string
	}{
		{"phpunit -c app --filter old t", one, `phpunit t/ATest.php -c app --filter '/^N\\ATest::it with data set "a\/b"$/'`},
		{"phpunit --filter=old -- t", class, `phpunit t/ATest.php --filter=old`},
		{"codecept -c app run --xml out.xml --shard 1/2 Unit t:old --html", one,
			`codecept run t/ATest.php -c app --xml out.xml --html --grep '/^N\\ATest:it with data set "a\/b"$/'`},
		{"codecept run Unit t:^old", class, `codecept run t/ATest.php --grep :old`},
		{"codecept run shop::Unit", event.Test{}, `codecept run shop::Unit`},
	} {
		got := p.Call(php.New(), c.command).Rerun(p.Root, []event.Test{c.test})
		if len(got) != 1 || got[0].Shell(p.Root) != c.want {
			t.Errorf("%s: got %v, want %s", c.command, got, c.want)
		}
	}
}

func TestRerunSplitsAFilterThatPCREWouldRefuse(t *testing.T) {
	var tests []event.Test
	for i := range 3000 {
		tests = append(tests, event.Test{Suite: "ATest", Name: fmt.Sprintf("test%d", i), File: "ATest.php"})
	}
	found := 0
	for _, command := range casetest.New(t, "").Call(php.New(), "phpunit").Rerun(t.TempDir(), tests) {
		filter := command.Args[len(command.Args)-1]
		if found += strings.Count(filter, "ATest::"); len(filter) > 8000 {
			t.Errorf("a filter has %d bytes", len(filter))
		}
	}
	if found != len(tests) {
		t.Errorf("the filters name %d tests", found)
	}
}

func TestNarrowByLine(t *testing.T) {
	p := casetest.New(t, "-- codeception.yml --\n-- src/Cart.php --\n-- tests/cart.feature --\nFeature: Cart\r\n  @slow\r\n  Scenario: adds (twice)\r\n    When I add\r\n")
	for path, want := range map[string]string{
		"tests/cart.feature:2": `codecept run tests/cart.feature --grep '/^cart:adds \(twice\)( \| |$)/'`,
		"tests/cart.feature:9": `codecept run tests/cart.feature --grep '/^cart:adds \(twice\)( \| |$)/'`,
		"tests/cart.feature:1": `codecept run tests/cart.feature --grep '/^cart:/'`,
		".":                    `codecept run`,
		"src/Cart.php":         `src/Cart.php: no test of Codeception is there`,
	} {
		made, err := plan.New(run.Target{Workdir: p.Root, Paths: []string{path}})
		if err != nil && err.Error() != want || err == nil && made.Commands[0].Shell(p.Root) != want {
			t.Errorf("%s: got %v, %v", path, made.Commands, err)
		}
	}
}
