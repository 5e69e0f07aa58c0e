package outline

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

var samples = map[string]string{
	"login_test.js": `Feature('Login @smoke')

Before(({ I }) => {
  I.amOnPage('/')
})

// The happy path.
Scenario('signs in', { retries: 2 }, async ({ I, loginPage }) => {
  I.fillField('é😀', 'a'); I.click('Go')
  loginPage.logIn()
  within('form', () => { I.see('x') })
}).tag('@fast')

Data([{ a: 1 }]).Scenario('pays', () => {})

Feature('Other')

xScenario('signs in', () => {})
`,
	"pages/login.js": `const { I, menu } = inject()

export default {
  email: '#email', // the field

  logIn() {
    I.click(this.email)
  }
}
`,
	"cart.spec.ts": "test.describe('cart', () => {\n\ttest.beforeEach(async ({ page }) => {\n\t\tawait page.goto('/');\n\t});\n\n" +
		"\ttest.only('adds', { tag: ['@a'] }, async ({ page }: Fixtures) => {\n\t\ttest.skip(slow, 'why');\n\t\tawait page\n\t\t\t.getByText('Add')\n\t\t\t.click();\n\t});\n});\n" +
		"for (const n of [1]) test(`n ${n}`, () => {});\n/a/.test('a');\n",
	"cart.page.ts": "export class CartPage {\n  readonly add: Locator;\n\n  @step()\n  async open() {\n    await this.page.goto('/');\n  }\n}\n",
	"LoginCest.php": "<?php\nclass LoginCest\n{\n    private $user;\n\n    public function _before() {}\n\n    /** @group a */\n" +
		"    public function logsIn($I)\n    {\n        $I->click('Go');\n    }\n\n    private function helper() {}\n}\n",
	"CartTest.php": "<?php\nclass CartTest {\n  protected function setUp(): void {}\n  #[Test]\n  public function adds() {}\n  /** @test */\n  function removes() {}\n  function rows() {}\n}\n",
	"test_cart.py": "@pytest.fixture\ndef cart():\n    return []\n\n\nclass TestCart:\n    def test_adds(self):\n        assert 1\n\n    def test_removes(self):\n        assert 2\n",
	"cart_test.go": "package cart\n\n// TestAdd adds.\nfunc TestAdd(t *testing.T) {\n}\n\nfunc Testify() {}\n",
}

func outlineOf(t testing.TB, path, text string) *Outline {
	t.Helper()
	file, err := source.Parse(path, []byte(text))
	if errors.Is(err, syntax.ErrUnavailable) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	return Of(file)
}

func TestItems(t *testing.T) {
	for path, want := range map[string]string{
		"login_test.js": `1:1 suite Login @smoke [@smoke]|3:1  hook Before [I]|4:3   step I.amOnPage('/')|8:1  test signs in [@fast I loginPage]|` +
			`9:3   step I.fillField('é😀', 'a')|9:28   step I.click('Go')|10:3   step loginPage.logIn()|11:26   step I.see('x')|` +
			`14:1  test pays [each]|14:6   data pays|16:1 suite Other|18:1  test signs in [skip]`,
		"pages/login.js": `1:9 injection I|1:12 injection menu|3:16 page-object default|4:3  member email|6:3  member logIn|7:5   step I.click(this.email)`,
		"cart.spec.ts": "1:1 suite cart|2:2  hook beforeEach [page]|3:9   step page.goto('/')|6:2  test adds [only @a page]|8:9   step page.getByText('Add').click()|" +
			"13:22 test `n ${n}`",
		"cart.page.ts":  `1:8 page-object CartPage|2:3  member add|4:3  member open|6:11   step this.page.goto('/')`,
		"LoginCest.php": `2:1 suite LoginCest|4:5  member user|6:5  hook _before|9:5  test logsIn|11:9   step $I->click('Go')|14:5  member helper`,
		"CartTest.php":  `2:1 suite CartTest|3:3  hook setUp|4:3  test adds|7:3  test removes|8:3  member rows`,
		"test_cart.py":  `1:1 hook cart|6:1 suite TestCart|7:5  test test_adds|10:5  test test_removes`,
		"cart_test.go":  `4:1 test TestAdd|7:1 function Testify`,
	} {
		t.Run(path, func(t *testing.T) {
			var got []string
			for _, i := range outlineOf(t, path, samples[path]).Items {
				line := fmt.Sprintf("%d:%d %s%s %s %v", i.Line, i.Column, strings.Repeat(" ", len(i.In)), i.Kind, i.Name, slices.Concat(i.Marks, i.Tags, i.Injects))
				got = append(got, strings.TrimSuffix(line, " []"))
			}
			if strings.Join(got, "|") != want {
				t.Errorf("got  %s\nwant %s", strings.Join(got, "|"), want)
			}
		})
	}
}

func TestSelect(t *testing.T) {
	o := outlineOf(t, "login_test.js", samples["login_test.js"])
	for query, want := range map[Query]string{
		{Name: "signs in"}:            "login_test.js:8:1 (test Login @smoke > signs in), login_test.js:18:1",
		{Name: "Other > signs in"}:    "xScenario",
		{Name: "signs in", Line: 9}:   "retries",
		{Line: 9}:                     "ambiguous",
		{Line: 9, Column: 30}:         "I.click('Go')",
		{Line: 9, Kind: source.Test}:  "retries",
		{Name: "pays"}:                "Data(",
		{Name: "pays", Kind: Data}:    "[{ a: 1 }]",
		{Name: "signs"}:               "not found",
		{Kind: source.Hook}:           "Before(",
		{Line: 9, Column: 900}:        "not found",
		{Line: 900, Kind: PageObject}: "not found",
	} {
		item, err := o.Select(query)
		got := fmt.Sprint(err)
		if err == nil {
			got = o.Code(item)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%+v: got %q, want %q", query, got, want)
		}
	}
}

// Each edit is made on a clean file, and on one with a byte order mark and CRLF.
func TestEdits(t *testing.T) {
	for _, c := range []struct{ path, verb, name, code, old, want string }{
		{"cart.spec.ts", "replace", "beforeEach", "test.afterEach(() => {\n\tf(`a\nb`);\n});\n",
			"test.beforeEach(async ({ page }) => {\n\t\tawait page.goto('/');", "test.afterEach(() => {\n\t\tf(`a\nb`);"},
		{"pages/login.js", "replace", "default.email", "email: '#mail',", "#email", "#mail"},
		{"test_cart.py", "replace", "test_adds", "def test_adds(self):\n    assert 3", "assert 1", "assert 3"},
		{"test_cart.py", "replace", "test_adds", "    def test_adds(self):\n        assert 3\n", "assert 1", "assert 3"},
		{"test_cart.py", "replace", "test_adds", "def test_adds(self):\n        assert 3", "assert 1", "assert 3"},
		{"login_test.js", "replace", "Before", "Before(() => {", "", "does not parse"},
		{"login_test.js", "replace", "pays", "I.see('x')", "", "is no test"},
		{"login_test.js", "replace", "I.fillField('é😀', 'a')", "I.say('x') // why", "", "would also change"},

		{"login_test.js", "add", "Login @smoke", "Scenario('new', () => {\n  f()\n})", "\n\nFeature('Other')", "\n\nScenario('new', () => {\n  f()\n})\n\nFeature('Other')"},
		{"login_test.js", "add", "Other", "After(() => {})", "Feature('Other')", "Feature('Other')\n\nAfter(() => {})"},
		{"login_test.js", "add", "", "After(() => {})", "", "ambiguous"},
		{"login_test.js", "add", "Other", "Scenario('signs in', () => {})", "", "already"},
		{"login_test.js", "add", "Other", "f()", "", "is no test"},
		{"cart.spec.ts", "add", "", "test('b', () => {\n\tf();\n});", "\t});\n});", "\t});\n\n\ttest('b', () => {\n\t\tf();\n\t});\n});"},
		{"pages/login.js", "add", "", "out: '#out',", "  }\n}", "  },\n\n  out: '#out'\n}"},
		{"cart.page.ts", "add", "", "close() {}", "  }\n}", "  }\n\n  close() {}\n}"},
		{"CartTest.php", "add", "", "function testB() {}", "rows() {}", "rows() {}\n\n  function testB() {}"},
		{"test_cart.py", "add", "", "def setup_method(self):\n    pass", "    def test_adds", "    def setup_method(self):\n        pass\n\n    def test_adds"},
		{"cart_test.go", "add", "", "func TestB(t *testing.T) {}", "Testify() {}\n", "Testify() {}\n\nfunc TestB(t *testing.T) {}\n"},
		{"pages/login.js", "inject", "", "cart", "menu }", "menu, cart }"},
		{"cart.page.ts", "inject", "", "I", "export", "const { I } = inject();\n\nexport"},
		{"pages/login.js", "inject", "", "a }; f(); {", "", "cannot be injected"},

		{"login_test.js", "remove", "pays", "", "Data([{ a: 1 }]).Scenario('pays', () => {})\n\n", ""},
		{"login_test.js", "remove", "Other > signs in", "", "\nxScenario('signs in', () => {})\n", ""},
		{"login_test.js", "remove", "I.click('Go')", "", " I.click('Go')", ""},
		{"login_test.js", "remove", "Login @smoke", "", "", "would also change"},
		{"cart.spec.ts", "remove", "`n ${n}`", "", "", "part of a larger statement"},
		{"pages/login.js", "remove", "email", "", "  email: '#email', // the field\n\n", ""},
		{"pages/login.js", "remove", "menu", "", ", menu", ""},
		{"pages/login.js", "remove", "I", "", "I, ", ""},
		{"cart.page.ts", "remove", "open", "", "\n  @step()\n  async open() {\n    await this.page.goto('/');\n  }\n", ""},
		{"CartTest.php", "remove", "removes", "", "  /** @test */\n  function removes() {}\n", ""},
		{"test_cart.py", "remove", "test_adds", "", "    def test_adds(self):\n        assert 1\n\n", ""},
		{"cart_test.go", "remove", "TestAdd", "", "// TestAdd adds.\nfunc TestAdd(t *testing.T) {\n}\n\n", ""},
	} {
		for form, save := range map[string]func(string) string{
			"clean":   func(text string) string { return text },
			"windows": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			t.Run(c.verb+" "+c.path+" "+c.name+" "+form, func(t *testing.T) {
				got, err := perform(outlineOf(t, c.path, save(samples[c.path])), c.verb, c.name, c.code)
				if c.old == "" {
					if err == nil || !strings.Contains(err.Error(), c.want) {
						t.Errorf("got %v, want %s", err, c.want)
					}
				} else if want := save(strings.Replace(samples[c.path], c.old, c.want, 1)); string(got) != want {
					t.Errorf("got (%v)\n%q\nwant\n%q", err, got, want)
				}
			})
		}
	}
}

func perform(o *Outline, verb, name, code string) ([]byte, error) {
	find := o.Select
	switch verb {
	case "inject":
		return o.Inject(code)
	case "add":
		find = o.Holder
	}
	item, err := find(Query{Name: name})
	switch {
	case err != nil:
		return nil, err
	case verb == "add":
		return o.Add(item, code)
	case verb == "remove":
		return o.Remove(item)
	}
	return o.Replace(item, code)
}

func TestAddToAnEmptyHolder(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "it('a', () => {})\n",
		"describe('s', () => {})":        "describe('s', () => {\n  it('a', () => {})\n})",
		"describe('s', () => {\n})":      "describe('s', () => {\n  it('a', () => {})\n})",
		"import x from 'x' // why\n":     "import x from 'x' // why\n\nit('a', () => {})\n",
		"describe('s', () => { // c\n})": "describe('s', () => { // c\n  it('a', () => {})\n})",
	} {
		if got, err := perform(outlineOf(t, "a.test.js", text), "add", "", "it('a', () => {})"); string(got) != want {
			t.Errorf("got %q (%v), want %q", got, err, want)
		}
	}
}

// FuzzOutline checks that no text makes the source packages panic, and that a replacement leaves
// all bytes around its item alone.
func FuzzOutline(f *testing.F) {
	for path, text := range samples {
		f.Add(path, text)
	}
	f.Fuzz(func(t *testing.T, path, text string) {
		file, err := source.Parse(path, []byte(text))
		if err != nil || len(text) > 2000 {
			return
		}
		file.Tokens(file.Whole())
		_, _ = file.Tests().Find("", "adds", 3)
		o := Of(file)
		for _, item := range o.Items {
			got, err := o.Replace(item, strings.Replace(o.Code(item), "a", "aa", 1))
			if err == nil && (!strings.HasPrefix(string(got), text[:item.start]) || !strings.HasSuffix(string(got), text[item.end:])) {
				t.Errorf("replacing %s gave %q", item.Name, got)
			}
			_, _ = o.Remove(item)
			if item.isHolder() {
				_, _ = o.Add(item, "b() {}")
			}
		}
	})
}
