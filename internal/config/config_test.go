package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for content, want := range map[string]string{
		`command = "go test -run 'A B$' ./x"`:  `["go" "test" "-run" "A B$" "./x"] 0s 8`,
		"\uFEFFcommand = ['a b']\r\n":          `["a b"] 0s 8`,
		"timeout = '90s'\nmax_frames = 3":      `[] 1m30s 3`,
		"\xff\xfe#\x00\n\x00":                  `[] 0s 8`,
		`command = "make && make test"`:        `needs a shell`,
		`command = "CI=1 npm test"`:            `needs a shell`,
		`command = "go test $PKG"`:             `needs a shell`,
		`command = []`:                         `command: write it as`,
		`command = ["sleep", 1]`:               `1 needs quotes`,
		`output = ["a.xml", 1]`:                `output: 1 needs quotes`,
		`timeout = "soon"`:                     `timeout: "soon" is not a time`,
		"\n[view]\nbudget = 1":                 `line 2: unknown key "view"`,
		"quiet = true\nbudget = 'large'":       `line 2: budget must be a whole number`,
		"strict = 'yes'":                       `strict must be true or false`,
		"timeout = 90":                         `timeout must be a text in quotes`,
		"strict = true\nstrict_mode = 'false'": `unknown key "strict_mode"`,
	} {
		config, err := parse([]byte(content))
		got := fmt.Sprintf("%q %v %d", config.Command, config.Timeout, config.MaxFrames)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", content, got, want)
		}
	}
}

func TestAnotherCopyHasItsOwnFileAndTheSameFlags(t *testing.T) {
	there := t.TempDir()
	file := "command = 'make old'\nrunner = 'jest'\njunit = 'old.xml'"
	if err := os.WriteFile(filepath.Join(there, fileName), []byte(file), 0o644); err != nil {
		t.Fatal(err)
	}
	here := Config{Dir: "here", Command: []string{"make", "new"}, Runner: "go", JUnit: []string{"new.xml"}}
	for want, call := range map[string]Call{
		"[make old] jest [old.xml]": {},
		"[] go [new.xml]":           {Detect: true, OwnJUnit: true},
		"[mine] jest [old.xml]":     {Command: []string{"mine"}},
	} {
		target, err := here.Request(call).TargetIn(there)
		got := fmt.Sprintf("%v %s %v", target.Command, target.Runner, target.JUnit)
		if err != nil || got != want || target.Workdir != there || target.CommandDir == here.Dir {
			t.Errorf("got %+v and %v, want %s", target, err, want)
		}
	}
}
