package node_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fixloop/internal/base/process"
	"fixloop/internal/casetest"
)

// sample is the least that one runner needs to run a file of calls to test().
type sample struct {
	name, set, command string
	// head declares test, and files are the project's other files.
	head, files string
	// results is a flag that makes the runner write a file of that name about every test.
	results string
}

var samples = []sample{
	{name: "jest", set: "js", command: "jest", results: "--json --outputFile=outcome"},
	{name: "vitest", set: "js", command: "vitest run --globals", results: "--reporter=junit --outputFile=outcome"},
	{name: "mocha", set: "js", command: "mocha", head: "const test = it;", results: "-R xunit -O output=outcome"},
	{name: "nodetest", set: "js", command: "node --test", head: "const { test } = require('node:test');", results: "--test-reporter=tap --test-reporter-destination=outcome"},
	{
		name: "playwright", set: "browser", command: "playwright test", head: "const { test } = require('@playwright/test');",
		files: "-- playwright.config.js --\nmodule.exports = { workers: 1, reporter: [['dot'], ['junit', { outputFile: 'outcome' }]] };\n",
	},
	{
		name: "codeceptjs", set: "browser", command: "codeceptjs run", head: "Feature('Sum'); const test = Scenario;", results: "-R xunit -O output=outcome",
		files: "-- codecept.conf.js --\nexports.config = { tests: './test/*.js', output: './output', helpers: { FileSystem: {} } };\n",
	},
}

func (s sample) project(t testing.TB, tests string) *casetest.Project {
	p := casetest.New(t, "-- package.json --\n{}\n"+s.files)
	p.Write("test/a.test.js", s.head+"\nconst assert = require('node:assert'), fs = require('node:fs');\n"+tests)
	p.LinkNodeModules(s.set)
	p.Expect.Command = strings.Fields(s.command)
	return p
}

func eachSample(t *testing.T, test func(*testing.T, sample)) {
	t.Parallel()
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

// addTools puts the package managers and env loaders on the project's PATH.
func addTools(t *testing.T, p *casetest.Project) {
	tools := filepath.Join(casetest.NodeModules(t, "tools"), ".bin")
	p.Environ = append(p.Environ, "PATH="+tools+string(os.PathListSeparator)+process.Getenv(p.Environ, "PATH"))
}

// runBare runs a command without fixloop, and returns what it printed.
func runBare(t *testing.T, p *casetest.Project, command ...string) string {
	bare := exec.CommandContext(t.Context(), "env", command...)
	bare.Dir, bare.Env = p.Root, append(p.Environ, "PWD="+p.Root)
	output, _ := bare.CombinedOutput()
	return string(output)
}
