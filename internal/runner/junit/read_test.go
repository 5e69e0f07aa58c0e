package junit_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"fixloop/internal/casetest"
	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/result/render"
	"fixloop/internal/result/view"
	"fixloop/internal/runner"
	"fixloop/internal/runner/junit"
)

func TestReports(t *testing.T) { casetest.RunCases(t, "testdata/reports", nil) }

func read(root string, file io.Reader) (events []event.Event, err error) {
	err = junit.New().Read(file, runner.Site{Root: root, Workdir: root}, func(e event.Event) { events = append(events, e) })
	return events, err
}

// parts returns the files of the cases whose names end with suffix.
func parts(t testing.TB, pattern, suffix string) (found [][]byte) {
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			if strings.HasSuffix(file.Name, suffix) {
				found = append(found, file.Data)
			}
		}
	}
	return found
}

func TestChunksAndLineEndingsChangeNothing(t *testing.T) {
	root := t.TempDir()
	describe := func(file io.Reader) string {
		events, err := read(root, file)
		text, _ := json.Marshal(events)
		return fmt.Sprint(string(text), err)
	}
	for _, xml := range parts(t, "testdata/reports/*.txtar", ".xml") {
		crlf := bytes.ReplaceAll(xml, []byte("\n"), []byte("\r\n"))
		if whole, torn := describe(bytes.NewReader(xml)), describe(iotest.OneByteReader(bytes.NewReader(crlf))); whole != torn {
			t.Errorf("got\n%s\nand\n%s", whole, torn)
		}
	}
}

func TestEveryCutIsAnError(t *testing.T) {
	const xml = `<?xml version="1.0"?><!-- c --><testsuites><testsuite name="a"><testcase name='b'><system-out><![CDATA[c]]></system-out>` +
		`</testcase ><testcase name="d" /></testsuite></testsuites>`
	root := t.TempDir()
	for size := range len(xml) {
		if _, err := read(root, strings.NewReader(xml[:size])); err == nil {
			t.Errorf("%q was read", xml[:size])
		}
	}
}

func TestRefusals(t *testing.T) {
	for xml, want := range map[string]string{
		strings.Repeat("<testsuite>", 100_000):                                           "nest more than 200",
		"<testsuite><testcase>" + strings.Repeat("<a>", 100_000):                         "nest more than 200",
		`<!DOCTYPE testsuite [<!ENTITY a "<failure/>">]><testsuite/>`:                    "entity",
		`<?xml version="1.0" encoding="martian"?><testsuite/>`:                           `"martian"`,
		"<testsuite><testcase name='a'/></testsuite>\nrest of a longer file</testsuite>": "line 2: </testsuite> closes nothing",
		"<testsuite><testcase><system-out>a<failure/></testcase></testsuite>":            "<system-out> is closed by </testcase>",
		"<testsuite><testcase name=a/></testsuite>":                                      "no quoted value",
	} {
		p := casetest.New(t, "")
		p.Write("report.xml", xml)
		if got := p.Read("report.xml"); got.Result != report.Error || !strings.Contains(got.Error, want) {
			t.Errorf("%.60s: got %s, %q", xml, got.Result, got.Error)
		}
	}
}

func TestEncodings(t *testing.T) {
	const xml = `<?xml version="1.0" encoding="%s"?><testsuite><testcase name="表示"><failure/></testcase></testsuite>`
	for label, encoder := range map[string]interface{ String(string) (string, error) }{
		"Shift_JIS": japanese.ShiftJIS.NewEncoder(),
		"UTF-16":    unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder(),
		"utf-8":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder(),
	} {
		p := casetest.New(t, "")
		encoded, _ := encoder.String(fmt.Sprintf(xml, label))
		p.Write("report.xml", encoded)
		if got := p.Read("report.xml"); len(got.Failures) != 1 || got.Failures[0].Test != "表示" {
			t.Errorf("%s: %+v", label, got)
		}
	}
}

func TestSides(t *testing.T) {
	for message, want := range map[string]string{
		"expected [3] but found [2]":                                         "3|2",
		"\nexpected: 3\n but was: 2":                                         "3|2",
		"\nExpected: is <3>\n     but: was <2>":                              "<3>|<2>",
		"Assert.AreEqual failed. Expected:<3>. Actual:<2>. ":                 "3|2",
		"  Expected: 3\n  But was:  2\n":                                     "3|2",
		"expected: java.lang.Long@1f<3> but was: java.lang.Integer@2e<3>":    "3|3",
		"Failed asserting that 2 is identical to 3.":                         "3|2",
		"expected 2 to equal 3":                                              "3|2",
		"Expected: not 3\nReceived: 3":                                       "",
		"Expected: > 3\nReceived: 2":                                         "",
		"expected: <> but was: <a>":                                          "|a",
		"Expected equality of these values:\n  a\n    Which is: 1\n  b\n":    "",
		"Expected equality of these values:\n  3\n  b\n    Which is: 2\nend": "3|2",
	} {
		events, err := read(t.TempDir(), strings.NewReader("<testsuite><testcase name='a'><failure><![CDATA["+message+"]]></failure></testcase></testsuite>"))
		got := ""
		if sides := events[1].Problems[0].Comparison; sides != nil {
			got = sides.Expected + "|" + sides.Actual
		}
		if err != nil || got != want {
			t.Errorf("%q: got %q, %v", message, got, err)
		}
	}
}

func TestOwnFormatReadsBack(t *testing.T) {
	paths, _ := filepath.Glob("testdata/reports/*.txtar")
	for _, path := range paths {
		p := casetest.Unpack(t, path)
		first := p.Read(p.Expect.Read...)
		var xml strings.Builder
		format, _ := render.Named("junit")
		if err := format.View(&xml, first, view.Defaults(), render.Options{}); err != nil {
			t.Fatal(err)
		}
		p.Write("own.xml", xml.String())
		second := p.Read("own.xml")
		gist := func(r *report.Report) string {
			text := string(r.Result)
			for _, f := range r.Failures {
				text += fmt.Sprintf("\n%t %s %s %q %q %q %d %d", f.Kind == report.Assertion, f.Test, f.Where(), f.FirstLine(), f.Expected, f.Actual, len(f.Causes), len(f.Errors))
			}
			return text
		}
		if gist(first) != gist(second) {
			t.Errorf("%s:\n%s\nbecame\n%s", path, gist(first), gist(second))
		}
	}
}

// repeated is a stream of any size that takes no memory, and notes the most that is in use while it is read.
type repeated struct {
	piece      func(n int) string
	n, left    int
	pending    []byte
	mostInUse  uint64
	sinceCheck int
}

func (r *repeated) Read(p []byte) (int, error) {
	if len(r.pending) == 0 {
		if r.left <= 0 {
			return 0, io.EOF
		}
		r.n, r.pending = r.n+1, []byte(r.piece(r.n))
	}
	n := copy(p, r.pending)
	if r.pending, r.left, r.sinceCheck = r.pending[n:], r.left-n, r.sinceCheck+n; r.sinceCheck > 8<<20 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		r.mostInUse, r.sinceCheck = max(r.mostInUse, stats.HeapAlloc), 0
	}
	return n, nil
}

func TestLargeFilesAreStreamed(t *testing.T) {
	casetest.Slow(t)
	log := func(int) string { return strings.Repeat("a line of a log\n", 4096) }
	for _, c := range []struct {
		open, end string
		piece     func(int) string
		size      int
	}{
		{"<testcase name='a'><failure><![CDATA[", "]]></failure></testcase>", log, 100 << 20},
		{"<testcase name='a'><failure message='", "'/></testcase>", log, 100 << 20},
		{"", "", func(n int) string {
			return fmt.Sprintf("<testcase classname='shop.CartTest' name='case%d' time='0.1'/>\n", n)
		}, 20 << 20},
	} {
		middle := &repeated{piece: c.piece, left: c.size}
		file := io.MultiReader(strings.NewReader("<testsuite>"+c.open), middle, strings.NewReader(c.end+"</testsuite>"))
		if err := junit.New().Read(file, runner.Site{Root: t.TempDir()}, func(event.Event) {}); err != nil || middle.mostInUse > 16<<20 {
			t.Errorf("%q: %d bytes in use, %v", c.open, middle.mostInUse, err)
		}
	}
}

// FuzzText reads the same text as a report, as a failure's trace, and as the log of each build tool.
func FuzzText(f *testing.F) {
	for _, seed := range append(parts(f, "testdata/reports/*.txtar", ".xml"), parts(f, "testdata/builds/*.txtar", "log.txt")...) {
		f.Add(string(seed))
	}
	root := casetest.Unpack(f, "testdata/shop.txtar").Root
	f.Fuzz(func(t *testing.T, text string) {
		events, _ := read(root, strings.NewReader(text))
		for _, e := range events {
			if e.Status == event.Failed && len(e.Problems) == 0 {
				t.Errorf("a failure has no problem: %+v", e)
			}
		}
		events, err := read(root, strings.NewReader("<testsuite><testcase name='a'><failure>"+html.EscapeString(text)+"</failure></testcase></testsuite>"))
		if err != nil || len(events[1].Problems) == 0 {
			t.Errorf("the failure was lost: %+v, %v", events, err)
		}
		session, _ := junit.New().Listen(runner.Launch{Site: runner.Site{Root: root}, Scratch: t.TempDir(), Emit: func(event.Event) {}})
		session.Finish(runner.Ending{Log: text})
	})
}

func BenchmarkRead(b *testing.B) {
	var xml bytes.Buffer
	xml.WriteString("<testsuite>")
	for n := range 20_000 {
		fmt.Fprintf(&xml, "<testcase classname='shop.CartTest' name='case%d' time='0.1'/>\n", n)
	}
	xml.WriteString("</testsuite>")
	site := runner.Site{Root: b.TempDir()}
	b.SetBytes(int64(xml.Len()))
	for b.Loop() {
		if err := junit.New().Read(bytes.NewReader(xml.Bytes()), site, func(event.Event) {}); err != nil {
			b.Fatal(err)
		}
	}
}
