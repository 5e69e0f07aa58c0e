package locator

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// In the pages here, @ marks the step's element, and % starts the name of another mark.
var marks = strings.NewReplacer(" @", " "+targetMark, " %", " "+markPrefix)

// mustRecord returns the record as it is after being stored.
func mustRecord(t testing.TB, html string) *Record {
	t.Helper()
	record, err := mustRead(t, marks.Replace(html)).Record()
	if err != nil {
		t.Fatal(err)
	}
	stored, _ := json.Marshal(record)
	var loaded Record
	if err := json.Unmarshal(stored, &loaded); err != nil {
		t.Fatal(err)
	}
	return &loaded
}

func mendWithRecord(t *testing.T, step, before, after string) (Mend, error) {
	t.Helper()
	lookup := mustParse(t, step)
	lookup.Was = mustRecord(t, site(before))
	return mustRead(t, marks.Replace(site(after))).Mend(lookup)
}

func site(main string) string {
	return `<nav><a href="/">Home</a> <a href="/help">Help</a></nav><main>` + main + `</main><footer><a href="/terms">Terms</a></footer>`
}

// table has a row for each name, in which # stands for its index. The row of a name that ends in @ has the step's element.
func table(head, cells string, names ...string) string {
	html := `<table><tr><th>Name</th>` + head + `</tr>`
	for i, name := range names {
		row := strings.ReplaceAll(cells, "#", fmt.Sprint(i))
		name, marked := strings.CutSuffix(name, "@")
		if !marked {
			row = strings.ReplaceAll(row, " @", "")
		}
		html += `<tr><td>` + name + `</td>` + row + `</tr>`
	}
	return html + `</table>`
}

const (
	editCell  = `<td><button id="edit-#" @>Edit</button></td>`
	gridHead  = `<th>Add</th><th>Change</th>`
	gridCells = `<td><input type="checkbox" id="perm-#0"></td><td><input type="checkbox" id="perm-#1" @></td>`
)

func TestRecordedElementIsFoundAgain(t *testing.T) {
	renamed := strings.NewReplacer("edit-", "change-", "perm-", "grant-")
	for name, c := range map[string]struct{ step, before, after, want string }{
		"an id with nothing in common": {
			`page.locator('#go').click()`, `<button id="go" @>Place order</button>`, `<button id="finish">Place order</button>`,
			`locator('#finish')`,
		},
		"an id that is gone": {
			`page.locator('#go').click()`, `<button id="go" @>Place order</button>`, `<button id=":r5:">Place order</button>`,
			`getByRole('button', { name: 'Place order' })`,
		},
		"a caption with nothing in common": {
			`I.click("Place order")`, `<button id="order" @>Place order</button>`, `<button id="order">Finish</button>`, `'Finish'`,
		},
		"a caption that grew by its heading": {
			`page.getByText('Invite', { exact: true }).click()`, `<h1>People</h1><button @>Invite</button>`, `<button>Invite people</button>`,
			`getByText('Invite people', { exact: true })`,
		},
		"a link that became a button": {
			`page.getByRole('link', { name: 'Log out' }).click()`, `<a href="/out" @>Log out</a>`, `<form><button>Log out</button></form>`,
			`getByRole('button', { name: 'Log out' })`,
		},
		"a locator that became ambiguous": {
			`page.getByRole('link', { name: 'Users' }).click()`, `<p><a href="/users" @>Users</a></p>`,
			`<aside><a href="/users/recent">Users</a></aside><p id="crumbs"><a href="/users">Users</a></p>`,
			`locator('#crumbs').getByRole('link', { name: 'Users' })`,
		},
		"a positional XPath": {
			`page.locator('//main/div[1]/input[2]').fill()`, `<div>City <input name="city"> Zip <input name="zip" @></div>`,
			`<form><label>Zip <input name="zip"></label><label>City <input name="city"></label></form>`, `getByLabel('Zip')`,
		},
		"a field with only a text beside it": {
			`I.fillField("#f1", "x")`, `<p>City <input id="f1" @></p><p>Street <input id="f2"></p>`,
			`<label>Street <input></label><label>City <input></label>`, `'City'`,
		},
		"a container that is gone": {
			`page.locator('#old').getByText('Send').click()`, `<div id="old"><button @>Send</button></div>`,
			`<div id="mail"><button>Send</button></div>`, `locator('#mail')`,
		},
		"a chain that is all stale": {
			`page.locator('#old').locator('a').nth(1).click()`, `<div id="old"><a href="/a">Reply</a><a href="/b" @>Forward</a></div>`,
			`<button>Forward</button><button>Reply</button>`, `getByRole('button', { name: 'Forward' })`,
		},
		"a row that moved": {
			`page.locator('#edit-1').click()`, table(`<th></th>`, editCell, "Ada", "Bob@", "Cy"),
			renamed.Replace(table(`<th></th>`, editCell, "Bob", "Cy", "Ada")),
			`getByRole('row').filter({ hasText: 'Bob' }).getByRole('button', { name: 'Edit' })`,
		},
		"a hidden copy": {
			`I.click("#go")`, `<button id="go" @>Pay</button>`, `<button id="small" hidden>Pay</button><button id="wide">Pay</button>`, `'#wide'`,
		},
		"text that is hidden, or only for screen readers": {
			`page.locator('#go').click()`, `<a id="go" href="/x" @>Report</a>`,
			`<a href="/x">Report<span %unseen> (new window)</span><span %hidden>Loading</span></a>`, `getByRole('link', { name: 'Report' })`,
		},
		"a name in blocks": {
			`page.locator('#go').click()`, `<a id="go" href="/x" @>Tea</a>`, `<a href="/x"><span %block>Tea</span><span %block>Green</span></a>`,
			`getByRole('link', { name: 'Tea Green' })`,
		},
		"an element that is no control": {
			`page.locator('.tile-tea').click()`, `<div class="tile-tea" @>Tea</div><div class="tile-jam">Jam</div>`,
			`<div class="card">Jam</div><div class="card">Tea</div>`, `getByText('Tea')`,
		},
		"a control that says which of its like it is": {
			`I.click("#groups_remove_link")`, `<a id="groups_remove_link" href="#" @>Remove</a>`,
			`<button id="groups_remove">Remove selected groups</button>`, `'#groups_remove'`,
		},
		"icons that changed places": {
			`I.click(".a")`,
			`<button class="a" @><i class="fa fa-pen"></i></button><button><i class="fa fa-trash"></i></button>`,
			`<button class="b"><i class="fa fa-trash"></i></button><button class="c"><i class="fa fa-pen"></i></button>`,
			`'.c'`,
		},
		"sections that changed places": {
			`I.fillField("#a", "x")`,
			`<h2>Billing</h2><label>City <input id="a" @></label><h2>Shipping</h2><label>City <input></label>`,
			`<h2>Shipping</h2><label>City <input id="b"></label><h2>Billing</h2><label>City <input id="c"></label>`, `'#c'`,
		},
		"a table that was layout": {
			`I.click("#a")`, `<table><tr><td>Welcome</td><td><button id="a" @>Post</button></td></tr></table>`,
			`<button id="b">Post</button>`, `'#b'`,
		},
		"a dialog that says more": {
			`I.click("#a")`, `<dialog open><h2>Delete note?</h2><button id="a" @>Delete</button></dialog>`,
			`<dialog open><h2>Delete this note?</h2>It cannot be undone. <button id="b">Delete</button></dialog>`, `'#b'`,
		},
		"the same destructive control in other words": {
			`I.click("Remove")`, `<button id="remove" @>Remove</button>`, `<button id="remove">Delete</button>`, `'Delete'`,
		},
		"a card that says more": {
			`I.click("#a")`, `<div><h3>Basic</h3><button id="a" @>Choose</button></div>`,
			`<div><i>Popular</i><h3>Basic</h3><button id="b">Choose</button></div>`, `'#b'`,
		},
		"a card that is no longer alone": {
			`I.click("#a")`, `<div><h3>Basic</h3><button id="a" @>Choose</button></div>`,
			`<div><h3>Team</h3><button id="b">Choose</button></div><div><h3>Basic</h3><button id="c">Choose</button></div>`, `'#c'`,
		},
		"cards that changed places": {
			`I.click("#a")`, `<div><div>Tea <button>Buy</button></div><div>Jam <button id="a" @>Buy</button></div></div>`,
			`<div><div>Ham <button>Buy</button></div><div>Jam <button id="b">Buy</button></div></div>`, `'#b'`,
		},
		"a form with other labels": {
			`I.click("#a")`, `<form><h2>Welcome</h2><label>User</label><input><label>Pin</label><input><button id="a" @>Enter</button></form>`,
			`<form><h2>Welcome</h2><label>Name</label><input><label>Code</label><input><button id="b">Enter</button></form>`, `'#b'`,
		},
	} {
		if mend, err := mendWithRecord(t, c.step, c.before, c.after); err != nil || mend.NewCode != c.want {
			t.Errorf("%s: %s, %v; want %s", name, mend.NewCode, err, c.want)
		}
	}
}

func TestAnotherElementIsNotTakenForTheRecordedOne(t *testing.T) {
	const step = `page.locator('#gone').click()`
	unnamed := func(rows int) []string { return append(make([]string, rows-1), "@") }
	for name, c := range map[string]struct{ before, after, reason string }{
		"a namesake that was there before": {
			`<form id="a"><button @>Save</button></form><div id="b"><button>Save</button></div>`,
			`<form id="a"></form><div id="b"><button>Save</button></div>`, "there before",
		},
		"a new namesake in another form": {
			`<form id="order"><input name="card"><button @>Submit</button></form>`,
			`<form id="order"><input name="card"></form><form id="survey"><button>Submit</button></form>`, "another part",
		},
		"another control in its place": {`<button class="main" @>Save</button>`, `<button class="main">Publish</button>`, "too unlike"},
		"another object":               {`<button @>Add user</button>`, `<button>Add group</button>`, "too unlike"},
		"a link that leads elsewhere":  {`<a href="/loans" @>Loans</a>`, `<a href="/cars">Car loans</a>`, "too unlike"},
		"two successors": {
			`<h1>Order and address</h1><button @>Save</button>`, `<button>Save order</button><button>Save address</button>`, "equally well",
		},
		"a contrary":       {`<button id="follow" @>Follow</button>`, `<button id="follow">Unfollow</button>`, "contrary"},
		"a narrower field": {`<label>Email <input @></label>`, `<label>Confirm email <input></label>`, "too unlike"},
		"a broken text":    {`<button id="save" @>Save</button>`, `<button id="save">{{ action }}</button>`, "fault of the page"},
		"a disabled one":   {`<button @>Save</button>`, `<button disabled>Save</button>`, "could not reach"},
		"a hidden one":     {`<button @>Save</button>`, `<button %hidden>Save</button>`, "could not reach"},
		"one that destroys": {
			`<button id="edit" @>Edit</button>`, `<button id="edit">Delete</button>`, "destroy",
		},
		"an icon that destroys": {
			`<button id="pen" class="icon-pen" @></button>`, `<button id="pen" class="icon-trash"></button>`, "destroy",
		},
		"one that destroys more": {`<h1>Account</h1><button @>Delete</button>`, `<button>Delete account</button>`, "destroy"},
		"a new row in its place": {
			table(`<th></th>`, editCell, "Ada", "Order 17@"), table(`<th></th>`, editCell, "Ada", "Order 18"), "another item",
		},
		"another only row": {table(`<th></th>`, editCell, "Ada@"), table(`<th></th>`, editCell, "Bob"), "another item"},
		"another card": {
			`<div><b>Tea</b><button>Buy</button></div><div><b>Jam</b><button @>Buy</button></div>`,
			`<div><b>Tea</b><button>Buy</button></div><div><b>Ham</b><button>Buy</button></div>`, "another item",
		},
		"a card with another key": {
			`<div id="order-17">Tea <button @>Pay</button></div>`, `<div id="order-18">Jam <button>Pay</button></div>`, "another item",
		},
		"rows that only an index tells apart": {
			table(`<th></th>`, editCell, unnamed(3)...), table(`<th></th>`, editCell, unnamed(3)...), "only its position",
		},
		"a grid that lost the row": {
			table(gridHead, gridCells, "Image", "Page@", "Site"), table(gridHead, gridCells, "Image", "Site"), "closest",
		},
		"a grid that lost the column": {
			table(gridHead, gridCells, "Image", "Page@"), table(`<th>Add</th><th>Lock</th>`, gridCells, "Image", "Page"), "closest",
		},
		"a second action": {
			`<h1>Publish</h1><button @>Save</button>`, `<button>Save and publish</button>`, "too unlike",
		},
		"a second action in Finnish": {
			`<button @>Tallenna</button>`, `<button>Tallenna ja poista</button>`, "too unlike",
		},
		"a second action in Japanese": {
			`<button @>保存</button>`, `<button>保存して削除</button>`, "closest",
		},
		"a lost negation": {
			`<button @>Don't save</button>`, `<button>Save</button>`, "too unlike",
		},
		"a name without its domain": {
			`<a href="#" @>iCloud.com</a>`, `<a href="#">iCloud</a>`, "too unlike",
		},
		"another way to destroy": {
			`<button id="cancel" @>Cancel</button>`, `<button id="cancel">Delete account</button>`, "destroy",
		},
		"a picture that destroys": {
			`<button id="pen" @><i class="fa-pen"></i></button>`,
			`<button id="pen"><i class="fa-trash"></i></button>`, "destroy",
		},
		"an address that destroys": {
			`<a href="/edit/1" @>Ada</a>`, `<a href="/delete/1">Ada</a>`, "destroy",
		},
		"another picture": {
			`<button class="tool" @><i class="print"></i></button>`,
			`<button class="tool"><i class="share"></i></button>`, "too unlike",
		},
		"a reused address": {
			`<a href="/users/1" @>Ada</a>`, `<a href="/users/1">Bob</a>`, "too unlike",
		},
		"another option of the group": {
			`<label><input type="radio" name="plan" value="pro" @>Pro</label>`,
			`<label><input type="radio" name="plan" value="plus">Pro Plus</label>`, "too unlike",
		},
		"a field for something narrower": {
			`<label>Name <input name="name" @></label>`,
			`<label>Company name <input name="company"></label>`, "too unlike",
		},
		"shipping for billing": {
			`<h2>Billing</h2><label>City <input @></label>`,
			`<h2>Shipping</h2><label>City <input></label>`, "shipping",
		},
		"a like field of another form": {
			`<form><h2>Members</h2><input name="email" title="Email" @><button>Enter</button></form>`,
			`<form><h2>News</h2><input name="email" title="Email"><button>Subscribe</button></form>`, "something else",
		},
		"a dialog that asks to destroy": {
			`<dialog open>Save it? <button @>Yes</button></dialog>`,
			`<dialog open>Delete it? <button>Yes</button></dialog>`, "delete",
		},
		"the removal of something else": {
			`<h2>Avatar</h2><button @>Delete</button>`, `<h2>Account</h2><button>Delete</button>`, "account",
		},
		"a link for a form's button": {
			`<form><input name="user"><button @>Log in</button></form>`,
			`<a href="/login">Log in</a><form><input name="user"></form>`, "another part",
		},
		"a row with a longer name": {
			table(`<th></th>`, editCell, "Ann@", "Bob"),
			table(`<th></th>`, editCell, "Ann Lee", "Bob"), "another item",
		},
		"a row that says nearly the same": {
			table(`<th></th>`, editCell, "Order 17, paid by card@"),
			table(`<th></th>`, editCell, "Order 18, paid by card"), "another item",
		},
		"the table's action for a row's": {
			table(`<th></th>`, editCell, "Ann@"),
			`<button>Edit</button>` + table(`<th></th>`, `<td></td>`, "Ann"), "another item",
		},
		"a row that only a label names": {
			`<button aria-label="Edit Ann" @>Edit</button><button aria-label="Edit Bob">Edit</button>`,
			`<button aria-label="Edit Cy">Edit</button><button aria-label="Edit Bob">Edit</button>`, "too unlike",
		},
		"a longer name":  {`<a href="#" @>iPhone</a>`, `<a href="#">iPhone case</a>`, "too unlike"},
		"a shorter name": {`<button @>Send test</button>`, `<button>Send</button>`, "too unlike"},
		"a longer name under one test id": {
			`<a data-testid="product" @>iPhone</a>`, `<a data-testid="product">iPhone case</a>`, "too unlike",
		},
		"another action under one name": {
			`<input type="submit" name="commit" value="Preview" @>`, `<input type="submit" name="commit" value="Pay">`, "too unlike",
		},
		"another action on what the id names": {
			`<button id="order" @>Preview order</button>`, `<button id="order">Pay order</button>`, "too unlike",
		},
		"another picture under one id": {
			`<button id="tool" @><i class="print"></i></button>`, `<button id="tool"><i class="share"></i></button>`, "too unlike",
		},
		"another field with the same hint": {
			`<label>City <input placeholder="Type it" @></label>`, `<label>Salary <input placeholder="Type it"></label>`, "too unlike",
		},
		"another link to nowhere": {`<a href="#!" @>Preview</a>`, `<a href="#!">Pay</a>`, "too unlike"},
		"another only card": {
			`<div><h3>Basic plan</h3><button data-testid="choose" @>Choose</button></div>`,
			`<div><h3>Team plan</h3><button data-testid="choose">Choose</button></div>`, "something else",
		},
		"another only card with the same heading": {
			`<div><h3>Invoice</h3>Acme <a href="#" @>Pay</a></div>`, `<div><h3>Invoice</h3>Globex <a href="#">Pay</a></div>`, "something else",
		},
		"another heading above it": {
			`<h3>Basic</h3><button @>Choose</button>`, `<h3>Team</h3><button>Choose</button>`, "something else",
		},
		"a grid without headers": {
			table("", gridCells, "Image", "Page@"), table("", gridCells, "Image", "Page"), "only its position",
		},
	} {
		if mend, err := mendWithRecord(t, step, c.before, c.after); err == nil || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("%s: %s, %v; want a refusal with %q", name, mend.NewCode, err, c.reason)
		}
	}
}

func TestAnotherCardIsNotTakenWhateverItsSize(t *testing.T) {
	const choose = `<button id="a" @>Choose</button>`
	var tools, rows string
	for _, name := range strings.Fields("Share Print Copy Pin Like Rate Mail Tag") {
		tools += `<button>` + name + `</button>`
		rows += `<li>` + name + ` <a href="#">How to ` + name + `</a></li>`
	}
	long := `<p>` + strings.Repeat("All that you need. ", largestItem/10) + `</p>`
	for name, card := range map[string]string{
		"many controls":     `<div><h3>NAME</h3>` + tools + choose + `</div>`,
		"a top heading":     `<article><h1>NAME</h1>` + choose + `</article>`,
		"a toolbar":         `<div><b>NAME</b><div>Monthly ` + tools + choose + `</div></div>`,
		"its name last":     `<div><div>` + choose + tools + `</div><p>NAME</p></div>`,
		"a head that acts":  `<div><div><h3>Plan</h3>NAME ` + tools + `</div><div>Monthly ` + choose + `</div></div>`,
		"a list":            `<div><button>Save</button><a href="#">NAME</a><ul>` + rows + `</ul>` + choose + `</div>`,
		"rows of its own":   `<div><h3>NAME</h3><p>Small <button>Choose</button></p><p>Large ` + choose + `</p></div>`,
		"options":           `<div><h3>NAME</h3><form><select></select><input type="number"><input type="checkbox">` + choose + `</form></div>`,
		"fields":            `<form><b>NAME</b><input name="user"><input name="pin">` + choose + `</form>`,
		"a long text":       `<div><b>NAME</b>` + long + `<div>` + tools + choose + `</div></div>`,
		"a heading outside": `<h2>NAME</h2><div>` + tools + choose + `</div>`,

		"its name after a long text":        `<div>` + long + `<b>NAME</b>` + choose + `</div>`,
		"its name last, after a long text":  `<div>` + choose + long + `<b>NAME</b></div>`,
		"its name beside a long text":       `<div><div>` + long + `<b>NAME</b></div>` + choose + `</div>`,
		"its name ending a long text":       `<div>` + strings.Replace(long, "</p>", "NAME</p>", 1) + choose + `</div>`,
		"its name in a late link":           `<div><p>Plan <a href="#">Info</a></p>` + long + `<p><a href="#">NAME</a></p>` + choose + `</div>`,
		"a long list item":                  `<ul><li><h3>Plan</h3>` + long + `<b>NAME</b>` + choose + `</li></ul>`,
		"its name in a plain list":          `<div><h3>Plan</h3><ul><li>Monthly</li><li>NAME</li></ul>` + choose + `</div>`,
		"its name in a list":                `<div><h3>Plan</h3><ul>` + rows + `<li>NAME <a href="#">Info</a></li></ul>` + choose + `</div>`,
		"its name as a link in a list":      `<div><ul><li><a href="#">NAME</a></li>` + rows + `</ul>` + choose + `</div>`,
		"its name in the entry before":      `<ul><li>NAME <a href="#">Info</a></li><li>` + choose + `</li></ul>`,
		"its name in a named entry's list":  `<ul><li>NAME <a href="#">Info</a></li><li>Monthly ` + choose + `</li></ul>`,
		"its name in an entry with a field": `<div><ul><li>NAME <input name="n"></li><li>Gift <input name="m"></li></ul>` + choose + `</div>`,
		"a list and a section":              `<div><ul><li>NAME <a href="#">Info</a></li>` + rows + `</ul><div><h4>Order</h4>` + choose + `</div></div>`,
		"a long text and a footer":          `<article>` + long + `<b>NAME</b><footer>` + choose + `</footer></article>`,
		"a footer in a plain box":           `<div><b>NAME</b><footer><a href="#">Info</a>` + choose + `</footer></div>`,
		"its name in a list of a form":      `<form><input name="user"><input name="pin"><ul><li>NAME</li></ul>` + choose + `</form>`,
	} {
		named := func(name string) string { return strings.ReplaceAll(card, "NAME", name) }
		renamed := strings.NewReplacer(`id="a" @`, `id="b"`).Replace
		taken := strings.ReplaceAll(named("Basic"), choose, `<button>Current</button>`)
		for after, want := range map[string]string{
			renamed(named("Basic")):                             `'#b'`,
			renamed(named("Team")):                              "",
			`<div>` + taken + renamed(named("Team")) + `</div>`: "",
		} {
			if mend, err := mendWithRecord(t, `I.click("#a")`, `<div>`+named("Basic")+`</div>`, after); mend.NewCode != want {
				t.Errorf("%s: %q, %v; want %q in %.60s", name, mend.NewCode, err, want, after)
			}
		}
	}
}

func TestContainerThatIsPickedByTextMustBeThere(t *testing.T) {
	const step = `page.locator('.card').filter({ hasText: 'Tea' }).getByRole('button').click()`
	const before = `<div class="card">Tea <button @>Buy</button></div>`
	if mend, err := mendWithRecord(t, step, before, `<div class="card">Jam <button>Buy</button></div>`); err == nil {
		t.Errorf("it becomes %s", mend.NewCode)
	}
	if mend, err := mendWithRecord(t, step, before, `<div class="product-card">Tea <button>Buy</button></div>`); mend.New != ".product-card" {
		t.Errorf("%+v, %v", mend, err)
	}
}

func TestStepThatNamesAFigureChecksIt(t *testing.T) {
	const before, after = `<button id="pay" class="a" @>Pay $20</button>`, `<button id="pay">Pay $200</button>`
	if mend, err := mendWithRecord(t, `page.getByText('Pay $20', { exact: true }).click()`, before, after); err == nil {
		t.Errorf("it becomes %s", mend.NewCode)
	}
	const want = `getByRole('button', { name: 'Pay' })`
	if mend, err := mendWithRecord(t, `page.locator('.a').click()`, before, after); mend.NewCode != want {
		t.Errorf("%s, %v; want %s", mend.NewCode, err, want)
	}
}

func TestSelectorThatMustStayAStringHasAMendToo(t *testing.T) {
	mend, err := mendWithRecord(t, `page.locator('#go').click()`, `<button id="go" @>Pay</button>`, `<button name="pay">Pay</button>`)
	if err != nil || mend.Old != "" || mend.Otherwise == nil || mend.Otherwise.New != `[name="pay"]` {
		t.Errorf("%+v, then %+v, %v", mend, mend.Otherwise, err)
	}
}

func TestRefusalListsCandidatesWithLocators(t *testing.T) {
	const after = `<button id="home">Save home</button><button>Save work</button>`
	for step, want := range map[string][]Candidate{
		`page.locator('#save').click()`: {
			{`button#home "Save home"`, `page.getByRole('button', { name: 'Save home' })`},
			{`button "Save work"`, `page.getByRole('button', { name: 'Save work' })`},
		},
		`I.click("#save")`: {{`button#home "Save home"`, `'Save home'`}, {`button "Save work"`, `'Save work'`}},
	} {
		_, withRecord := mendWithRecord(t, step, `<button id="save" @>Save</button>`, after)
		_, without := mustRead(t, after).Mend(mustParse(t, step))
		for _, err := range []error{withRecord, without} {
			var refusal *Refusal
			if !errors.As(err, &refusal) || len(refusal.Candidates) != len(want) ||
				!slices.Contains(refusal.Candidates, want[0]) || !slices.Contains(refusal.Candidates, want[1]) {
				t.Errorf("%s: %+v", step, refusal)
			}
		}
	}
}

func TestRecordIsTheSameWhateverWasTyped(t *testing.T) {
	const form = `<label>Note <textarea @>VALUE</textarea></label><div contenteditable>VALUE</div><input value="VALUE">
		<ul><li><textarea>VALUE</textarea><button>Send</button></li></ul>`
	one, _ := json.Marshal(mustRecord(t, strings.ReplaceAll(form, "VALUE", "hunter2")))
	other, _ := json.Marshal(mustRecord(t, strings.ReplaceAll(form, "VALUE", "something else")))
	if string(one) != string(other) || strings.Contains(strings.ToLower(string(one)), "note") {
		t.Errorf("%s\n%s", one, other)
	}
}

func TestRecordOfALargePageIsBounded(t *testing.T) {
	links := strings.Repeat(`<a href="/x">More</a>`, mostControls)
	record := mustRecord(t, links+links+`<button @>Last</button>`)
	if len(record.Controls) != mostControls || !record.Element.Facets[captions].has("last") {
		t.Errorf("%d controls, and the element is %v", len(record.Controls), record.Element)
	}
}
