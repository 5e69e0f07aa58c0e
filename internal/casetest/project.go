// Package casetest helps tests to run fixloop on small projects kept in txtar
// files, and to check the reports. Only tests import it.
package casetest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"fixloop/internal/base/environ"
	"fixloop/internal/report"
	"fixloop/internal/run"
)

// needAll is set by CI, where a test that cannot run must not go unnoticed.
const needAll = "FIXLOOP_NEED_RUNNERS"

// Missing skips a live test for want of something, or in CI fails it.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv(needAll) != "" {
		t.Fatalf("%s, and %s is set", reason, needAll)
	}
	t.Skip(reason)
}

// Slow leaves a test out of `go test -short`, which is the quick loop.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it is not part of the quick loop")
	}
}

// Need is Missing for each program that is not on PATH. A test that needs one is Slow.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	Slow(t)
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			Missing(t, program+" is not on PATH")
		}
	}
}

// ownVariables are the changes that a project has to the test's environment. A bare name is unset.
var ownVariables = []string{
	// Runners behave differently when they think that they are in CI.
	"CI",
	// Each start of Node would parse the certificates, and no case goes online with it.
	"NODE_EXTRA_CA_CERTS",
	// Go's tools end before their garbage matters.
	"GOGC=400",
}

// Project is a case, unpacked into a temporary folder.
type Project struct {
	Root    string
	Workdir string
	Environ []string
	// Expect is the case's expect.json, if it has one.
	Expect Expectation

	t testing.TB
}

// Unpack writes out the txtar file at path.
func Unpack(t testing.TB, path string) *Project {
	t.Helper()
	return New(t, ReadFile(t, path))
}

// New writes out a txtar archive.
func New(t testing.TB, archive string) *Project {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &Project{Root: root, t: t}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		if file.Name != "expect.json" {
			p.Write(file.Name, string(file.Data))
		} else if err := json.Unmarshal(file.Data, &p.Expect); err != nil {
			t.Fatalf("expect.json: %v", err)
		}
	}
	p.Workdir = filepath.Join(root, p.Expect.Dir)
	p.Environ = environ.Resolve(append(os.Environ(), ownVariables...))
	for name, value := range p.Expect.Env {
		p.Environ = append(p.Environ, name+"="+value)
	}
	return p
}

// Write creates or replaces a file of the project.
func (p *Project) Write(name, content string) {
	p.t.Helper()
	path := filepath.Join(p.Root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		p.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		p.t.Fatal(err)
	}
}

// Edit replaces a text that a file of the project must hold.
func (p *Project) Edit(name, old, replacement string) {
	p.t.Helper()
	content, err := os.ReadFile(filepath.Join(p.Root, name))
	if err != nil || !strings.Contains(string(content), old) {
		p.t.Fatalf("%s does not hold %q (%v)", name, old, err)
	}
	p.Write(name, strings.Replace(string(content), old, replacement, 1))
}

// Run is `fixloop test` in the project.
func (p *Project) Run(request run.Request) run.Result {
	request.Workdir, request.Environ = p.Workdir, p.Environ
	return run.Run(p.t.Context(), request)
}

// Test is `fixloop test -- command`, or with no command plain `fixloop test`.
func (p *Project) Test(command ...string) *report.Report {
	return p.Run(run.Request{Target: run.Target{Command: command}}).Report
}

// Read is `fixloop read files`.
func (p *Project) Read(files ...string) *report.Report {
	return run.Read(p.t.Context(), run.Reading{Workdir: p.Workdir, Environ: p.Environ, Files: files}).Report
}
