package junit_test

import (
	"fmt"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
)

func TestReportOfMergedNamesakes(t *testing.T) {
	const property = `<properties><property name="surefire.rerunFailingTestsCount" value="1"/></properties>`
	const twice, once = "<rerunFailingTestsCount>2</rerunFailingTestsCount>", "<rerunFailingTestsCount>1</rerunFailingTestsCount>"
	// The case is that of ShelfTest$Empty. Each word is the outermost frame of a failed try.
	for _, c := range []struct {
		name, head, pom, tries string
		want                   report.Result
	}{
		{"counts", property, "", "ShelfTest$HalfFull.counts ShelfTest$HalfFull.counts", report.Failed},
		{"counts", property, "", "ShelfTest.counts ShelfTest.counts", report.Failed},
		{"counts", "", "", "ShelfTest$HalfFull.counts ShelfTest$HalfFull.counts", report.Error},
		{"counts", property, "", "Contract.counts Contract.counts", report.Error},
		{"counts", "", "", "ShelfTest$HalfFull.counts", report.Passed},
		{"counts", property, "", "ShelfTest$HalfFull.counts ShelfTest$Empty.counts", report.Passed},
		{"counts", "", "", "ShelfTest$Empty.counts ShelfTest$Empty.counts", report.Passed},
		{"counts", property, "", "ShelfTest$HalfFull.counts ShelfTest.setUp", report.Error},
		{"counts", "", twice, "ShelfTest$HalfFull.counts ShelfTest$HalfFull.counts", report.Passed},
		{"counts", "", twice, "Contract.counts Contract.counts", report.Passed},
		{"counts", "", once, "ShelfTest$HalfFull.counts ShelfTest$HalfFull.counts", report.Failed},
		{"counts", property, twice, "ShelfTest$HalfFull.counts ShelfTest$HalfFull.counts", report.Error},
		{"counts", "", twice + "<rerunFailingTestsCount>${n}</rerunFailingTestsCount>", "Contract.counts Contract.counts", report.Error},
		{"settles", "", "", "ShelfTest.setUp ShelfTest.setUp", report.Passed},
	} {
		xml := fmt.Sprintf(`<testsuite name="shop.ShelfTest">%s<testcase name=%q classname="shop.ShelfTest$Empty">`,
			c.head, c.name)
		for _, frame := range strings.Fields(c.tries) {
			xml += "<flakyFailure><stackTrace>java.lang.AssertionError: no\n\tat shop." + frame +
				"(ShelfTest.java:17)\n</stackTrace></flakyFailure>"
		}
		p := casetest.Unpack(t, "testdata/nested.txtar")
		p.Edit("pom.xml", "</plugin>", "<configuration>"+c.pom+"</configuration></plugin>")
		p.Write("report.xml", xml+"</testcase></testsuite>")
		got := p.Read("report.xml")
		if got.Result != c.want || c.want == report.Failed && !strings.HasPrefix("shop."+c.tries, got.Failures[0].Suite+".") {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
