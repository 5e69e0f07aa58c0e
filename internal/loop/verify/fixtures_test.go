package verify

import "testing"

func TestFixtureWord(t *testing.T) {
	for name, want := range map[string]string{
		"app/fixtures/order.go": "app/fixtures", "src/order.fixture.js": "src/order.fixture", "shop/mocks.py": "shop/mocks",
		"shop/mocks/store.go": "", "src/prefixtures.js": "",
	} {
		if _, prefix := FixtureWord(name); prefix != want {
			t.Errorf("%s: got %q, want %q", name, prefix, want)
		}
	}
}

func TestRefersTo(t *testing.T) {
	for _, row := range []struct {
		name, text string
		want       bool
	}{
		{"a.js", "const a = require('../fixtures/order')", true},
		{"a.go", "import (\n\t\"shop/fixtures\"\n)", true},
		{"a.py", "from league.fixtures import table", true},
		{"a.py", "from . import (\r\n    fixtures,\r\n)", true},
		{"a.py", "APPS = ['fixtures.apps.Config']", true},
		{"a.rs", "pub mod fixtures;", true},
		{"package.json", `{"exports": {"./fixtures": "./fixtures/index.js"}}`, true},
		{"pyproject.toml", "[project.entry-points.pytest11]\nshop = 'shop.fixtures'\n", true},
		{"package.json", `{"jest": {"roots": ["./fixtures"]}}`, false},
		{"pyproject.toml", "[tool.ruff]\nexclude = ['fixtures']\n", false},
		{"a.js", "// taken from fixtures\nimport './orders'", false},
		{"a.py", "import os  # as the fixtures do\n\"\"\"Copied\nfrom the fixtures.\"\"\"", false},
		{"a.js", "skip('**/fixtures/**', 'no fixtures'); read('db/fixtures/users.json')", false},
		{"mocks/a.js", "require('../fixtures/order')", false},
		{"a.stories.js", "require('./fixtures')", false},
		{"eslint.config.js", "exports.ignores = ['fixtures']", false},
	} {
		if RefersTo(row.name, row.text, "fixtures") != row.want {
			t.Errorf("%+v", row)
		}
	}
}
