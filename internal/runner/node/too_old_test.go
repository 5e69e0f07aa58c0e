package node_test

import (
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
)

func TestANodeThatIsTooOldIsNamed(t *testing.T) {
	casetest.Need(t, "node", "sh")
	t.Parallel()
	p := casetest.New(t, `-- package.json --
{}
-- old.cjs --
Object.defineProperty(process.versions, 'node', { value: '14.21.3' });
-- node_modules/mocha/bin/mocha.js --
`)
	p.Environ = append(p.Environ, "NODE_OPTIONS=--require ./old.cjs")
	got := p.Test("sh", "-c", "node node_modules/mocha/bin/mocha.js")
	if got.Result != report.Error || !strings.Contains(got.Error, "Node 18 or later, and the tests ran on 14.21.3") {
		t.Errorf("got %+v", got)
	}
}

func TestAMochaThatIsTooOldIsNamed(t *testing.T) {
	casetest.Need(t, "node")
	t.Parallel()
	p := casetest.New(t, `
-- node_modules/mocha/bin/mocha --
new (require('../lib/mocha'))().loadFiles();
-- node_modules/mocha/lib/mocha.js --
module.exports = class { loadFiles() {} };
`)
	if got := p.Test("node", "node_modules/mocha/bin/mocha"); got.Result != report.Error || !strings.Contains(got.Error, "Mocha 8.2") {
		t.Errorf("%+v", got)
	}
}
