package heal

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"fixloop/internal/base/redact"
	"fixloop/internal/heal/locator"
	"fixloop/internal/heal/locator/seen"
	"fixloop/internal/report"
)

const echoingTests = `const { test } = require('@playwright/test')
const { SHOP_TOKEN, NICKNAME, DOOR } = process.env

test('greets ' + SHOP_TOKEN, async ({ page }) => {
  await page.setContent('<input id="nick"><a id="me"></a><a id="key"></a><a id="far">Far</a><button id="go">Go</button>')
  await page.fill('#nick', NICKNAME)
  await page.evaluate((token) => {
    me.textContent = 'Hello ' + nick.value.toUpperCase()
    me.href = '/find?' + new URLSearchParams({ q: nick.value })
    key.textContent = token
    far.href = '/'.repeat(392) + token
  }, SHOP_TOKEN)
  await page.getByText(SHOP_TOKEN).hover()
  await page.fill('#nick', SHOP_TOKEN.slice(0, 5))
  await page.click('#go')
})

test('shows a password', async ({ page }) => {
  await page.setContent('<button id="copy">' + DOOR + '</button>')
  await page.click('#copy')
})

test('types it', async ({ page }) => {
  await page.setContent('<input id="door" type="password">')
  await page.fill('#door', DOOR)
})
`

func TestRecordIsTheSameWhateverThePageEchoes(t *testing.T) {
	t.Parallel()
	recordOf := func(token string, environ ...string) map[string]locator.Record {
		p := inBrowser(t, "playwright-stale-steps")
		p.Write("shop.spec.js", echoingTests)
		p.Environ = append(append(p.Environ, environ...), "GIVEN="+token)
		if green := p.Test("sh", "-c", `SHOP_TOKEN="$GIVEN" npx playwright test`); green.Result != report.Passed {
			t.Fatalf("got %+v", green)
		}
		records := map[string]locator.Record{}
		suite := seen.At(p.Root, redact.New(nil, nil)).Suite("shop.spec.js")
		for _, code := range []string{"locator('#go')", "getByText('[redacted SHOP_TOKEN]')", "locator('#copy')", "locator('#door')"} {
			step, found := suite.Find(seen.Test{}, code, 0)
			if !found {
				t.Errorf("%s was not recorded", code)
			}
			records[code] = step.Record
		}
		files, _ := os.ReadDir(filepath.Join(p.Root, ".fixloop", "elements"))
		for _, file := range files {
			records[file.Name()] = locator.Record{}
		}
		return records
	}
	one := recordOf(`tulip&o'clock"wharf`, "NICKNAME=Ann O'Neil", "DOOR=open-sesame")
	other := recordOf(`maple>d'or<"harbour`, "NICKNAME=Bob & Co", "DOOR=let-me-in")
	if !reflect.DeepEqual(one, other) {
		t.Errorf("%v\n%v", one, other)
	}
}
