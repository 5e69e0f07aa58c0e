package node_test

import (
	"testing"

	"fixloop/internal/report"
	"fixloop/internal/run"
)

func TestNxBatchIsHeard(t *testing.T) {
	t.Parallel()
	p := workspace(t, "nx run-many -t test -p a,j --batch", "assert(fs.existsSync('mended'))", "")
	p.Write("jest.config.js", "module.exports = { projects: ['<rootDir>/libs/j'] };")
	p.Write("libs/j/project.json", `{"name": "j", "targets": {"test":
		{"executor": "@nx/jest:jest", "options": {"jestConfig": "libs/j/jest.config.js"}}}}`)
	p.Write("libs/j/jest.config.js", "module.exports = { displayName: 'j' };")
	p.Write("libs/j/a.test.js", "test('holds', () => {});")
	if got := p.Test(); len(got.Failures) != 1 || got.Summary.Passed != 1 {
		t.Errorf("another task's failure: %+v", got)
	}

	// Nx passes a batch in which a file does not load.
	p.Write("packages/a/mended", "")
	p.Write("libs/j/a.test.js", "require('./gone'); test('holds', () => {});")
	if got := p.Test(); got.Result != report.Failed || len(got.Failures) != 1 {
		t.Errorf("%+v", got)
	}
	p.Write("libs/j/gone.js", "")
	if got := p.Run(run.Request{Failed: true}).Report; got.Result != report.Passed {
		t.Errorf("the rerun: %+v", got)
	}
}
