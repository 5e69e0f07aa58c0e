package items_test

import (
	"os"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/source/items"
)

const shop = `-- go.mod --
module shop
-- cart/cart.go --
package cart

func Total() int { return 1 }
-- cart/cart_test.go --
package cart

func TestTotal(t *testing.T) {}
-- vendor/dep/dep_test.go --
package dep

func TestDep(t *testing.T) {}
-- broken_test.go --
package shop

func TestBroken( {
`

func TestListLeavesOutDependenciesAndNamesBrokenFiles(t *testing.T) {
	root := casetest.New(t, shop).Root
	p := items.Project{Root: root, Workdir: root}
	listing, err := p.List(t.Context(), nil, nil)
	text := listing.Text()
	if err != nil || !strings.Contains(text, "    3  test TestTotal\n") || strings.Contains(text, "TestDep") || strings.Contains(text, "function") {
		t.Errorf("got %v:\n%s", err, text)
	}
	if len(listing.Notes) != 1 || !strings.HasPrefix(listing.Notes[0], "broken_test.go:3") {
		t.Errorf("notes: %q", listing.Notes)
	}
	if listing, _ := p.List(t.Context(), []string{"cart"}, []string{"function"}); len(listing.Files) != 1 || listing.Files[0].Items[0].Name != "Total" {
		t.Errorf("functions: %+v", listing)
	}
}

func TestAnEditTakesTheHashThatReadReturned(t *testing.T) {
	files := casetest.New(t, shop)
	p := items.Project{Root: files.Root, Workdir: files.Root + "/cart"}
	target := items.Target{Place: "cart_test.go:3"}
	excerpt, err := p.Read(target)
	if err != nil || excerpt.File != "cart/cart_test.go" {
		t.Fatalf("%+v, %v", excerpt, err)
	}
	request := items.Request{Target: target, Code: "func TestSum(t *testing.T) {}"}
	holdsSum := func() bool {
		text, _ := os.ReadFile(files.Root + "/cart/cart_test.go")
		return strings.Contains(string(text), "TestSum")
	}
	if preview, err := p.Replace(t.Context(), request); err != nil || !strings.Contains(preview.Diff, "+++ b/cart/cart_test.go") || holdsSum() {
		t.Fatalf("preview: %+v, %v", preview, err)
	}
	request.Apply = true
	if _, err := p.Replace(t.Context(), request); err == nil || holdsSum() {
		t.Fatal("it was written without a hash")
	}
	request.Hash = excerpt.Hash
	written, err := p.Replace(t.Context(), request)
	if again, _ := p.Read(target); err != nil || !holdsSum() || again.Hash != written.Hash {
		t.Fatalf("%+v, %v", written, err)
	}
	if _, err := p.Remove(t.Context(), request); items.ErrorCode(err) != "stale" || !holdsSum() {
		t.Errorf("an old hash gave %v", err)
	}
}

func TestNothingOutsideTheRootIsRead(t *testing.T) {
	root := casetest.New(t, shop).Root
	p := items.Project{Root: root + "/cart", Workdir: root + "/cart"}
	_, read := p.Read(items.Target{Place: "../broken_test.go"})
	_, listed := p.List(t.Context(), []string{".."}, nil)
	_, added := items.Project{Root: root, Workdir: root}.Add(t.Context(), items.Request{Target: items.Target{Place: "vendor/dep/dep_test.go"}, Code: "func A() {}", Apply: true})
	for _, err := range []error{read, listed, added} {
		if items.ErrorCode(err) != "foreign" {
			t.Errorf("got %v", err)
		}
	}
}
