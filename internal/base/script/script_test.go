package script

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestWhichMentionsRead(t *testing.T) {
	for text, want := range map[string]bool{
		"export LIB ?= src":                  true,
		"\uFEFFLIB?=src\r\nexport LIB\r\n":   true,
		"LIB=${LIB:-src} pytest":             true,
		`: "${LIB:=src}"`:                    true,
		`[ -z "$LIB" ] && export LIB=src`:    true,
		"ifndef LIB\nLIB = src\nendif":       true,
		"LIB := $(or $(LIB),src)":            true,
		"export LIB := src:$(LIB)":           false,
		`export LIB="${LIB:-}:src"`:          false,
		"LIB=src${LIB:+:$LIB}\r\nexport LIB": false,
		"\t@echo using $(LIB)":               false,
		"# LIB ?= src":                       false,
		"MY_LIB ?= src":                      false,
	} {
		if got := Of([]string{"make"}, folder(t, map[string]string{"Makefile": text})).Reads("LIB"); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestWhichFilesAreFollowed(t *testing.T) {
	const reads = "LIB=${LIB:-src}"
	for command, files := range map[string]map[string]string{
		"make test":    {"Makefile": "include mk/*.mk", "mk/python.mk": reads},
		"make -C api":  {"api/Makefile": reads},
		"make all":     {"Makefile": "all:\n\tcd api && $(MAKE) test", "api/Makefile": reads},
		"bin/test":     {"bin/test": "#!/bin/sh\n. \"$(dirname \"$0\")/env.sh\"", "bin/env.sh": reads},
		"npm test":     {"package.json": `{"scripts": {"test": "./bin/test"}}`, "bin/test": "#!/bin/sh\n" + reads},
		"python ci.py": {"ci.py": `os.environ.setdefault("LIB", "src")`},
		"sh load.sh":   {"load.sh": "dotenv -e ci/test.env pytest", "ci/test.env": "LIB=src"},
	} {
		dir := folder(t, files)
		if !Of(strings.Fields(command), dir).Reads("LIB") {
			t.Errorf("%s: the variable is not found", command)
		}
		if Of([]string{"sh", "-c", "pytest"}, dir).Reads("LIB") {
			t.Errorf("%s: its files count for another command", command)
		}
	}
	tests := folder(t, map[string]string{"Makefile": "test:\n\tpytest test_a.py", "test_a.py": reads})
	if Of([]string{"make"}, tests).Reads("LIB") {
		t.Error("a test's source counts as a script")
	}
}

func TestAssignments(t *testing.T) {
	dir := folder(t, map[string]string{"Makefile": "A ?= one\nexport B = 'two'\nC := $(A)\ntest:\n\tD= E=\"five\" pytest\n"})
	if got := strings.Join(Of([]string{"make", "F=six"}, dir).Assignments(), " "); got != "F=six A=one B=two E=five" {
		t.Errorf("got %s", got)
	}
}

func TestWhichValuesAreComputed(t *testing.T) {
	for text, want := range map[string]bool{
		"V=$(cat VERSION) pytest":             true,
		`export V="$(mktemp)/db"`:             true,
		"port=`free-port`\nV=localhost:$port": true,
		"V := $(shell cat VERSION)":           true,
		"V != cat VERSION":                    true,
		"V=db-$$":                             true,
		"V=1 pytest $(cat flags)":             false,
		"V=$PWD/src:${V:-}":                   false,
		`V="$(pwd)/src"`:                      false,
		"src = lib\nV := $(CURDIR)/$(src)":    false,
		"OTHER_V=$(date)":                     false,
	} {
		if got := Of([]string{"make"}, folder(t, map[string]string{"Makefile": text})).Computes("V"); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
