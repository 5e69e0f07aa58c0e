package junit

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
)

const (
	mostDetails = 50
	outputLimit = 64 << 10
)

// testcase is one <testcase>, as written.
type testcase struct {
	element
	// failures are its <failure> and <error>; retries are Surefire's earlier and later tries.
	failures, retries []detail
	skipped           *detail
	output            string
}

// detail is an element that says how a test went wrong.
type detail struct{ element, class, message, body string }

func (d detail) saysAnything() bool {
	return strings.TrimSpace(d.message+d.body) != "" || classOf(d) != ""
}

var root = lazy.Compile(`(?s)^\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>\s*)*<(?:\w+:)?(testsuites?)[\s/>]`)

// rootOf returns the root element of JUnit XML, or nothing for any other text.
func rootOf(head []byte) string {
	if match := root().FindSubmatch(head); match != nil {
		return string(match[1])
	}
	return ""
}

var errOtherXML = errors.New("it is not JUnit XML")

// document walks one file, and hands its suites and cases to results.
type document struct {
	*scanner
	*results
}

func (r *results) read(file io.Reader) error {
	in, err := newScanner(file)
	if err != nil {
		return err
	}
	d := document{in, r}
	roots := 0
	// Reports that were joined with cat have several roots.
	err = d.children(func(e element) error {
		roots++
		if e.name != "testsuite" && e.name != "testsuites" {
			return fmt.Errorf("%w: its root is <%s>", errOtherXML, e.name)
		}
		if d.onlyJVM && e.name != "testsuite" {
			return errOtherXML
		}
		return d.suite(e, &suite{})
	})
	if err == nil && roots == 0 {
		return errors.New("it is empty, or cut off before its first element")
	}
	return err
}

func (d document) suite(start element, parent *suite) error {
	s := newSuite(start, parent)
	err := d.children(func(e element) error { return d.suiteChild(e, s) })
	d.endSuite(s, err == nil)
	return err
}

func (d document) suiteChild(e element, s *suite) error {
	switch e.name {
	case "testsuite", "testsuites":
		return d.suite(e, s)
	case "testcase":
		c := testcase{element: e}
		err := d.children(func(e element) error { return d.caseChild(e, &c, s) })
		if err == nil || len(c.failures) > 0 {
			d.addCase(&c, s)
		}
		return err
	case "failure", "error":
		failure, err := d.detail(e)
		d.addCase(&testcase{failures: []detail{failure}}, s)
		return err
	case "system-out", "system-err":
		return d.appendOutput(&s.output)
	case "property":
		if strings.HasSuffix(e.attr("name"), ".rerunFailingTestsCount") {
			s.reruns = number(e.attr("value"))
		}
	}
	// Properties can hold secrets, and are passed over with all else that is unknown.
	return d.children(func(e element) error { return d.suiteChild(e, s) })
}

func (d document) caseChild(e element, c *testcase, s *suite) error {
	var list *[]detail
	switch e.name {
	case "failure", "error":
		list = &c.failures
	case "flakyFailure", "flakyError", "rerunFailure", "rerunError":
		list = &c.retries
	case "skipped":
		skipped, err := d.detail(e)
		c.skipped = &skipped
		return err
	case "system-out", "system-err":
		return d.appendOutput(&c.output)
	case "testcase", "testsuite":
		return d.suiteChild(e, s)
	default:
		return d.skip()
	}
	failure, err := d.detail(e)
	if len(*list) < mostDetails {
		*list = append(*list, failure)
	}
	return err
}

var stackTrace = lazy.Compile(`(?s)<stackTrace>(.*)</stackTrace>`)

func (d document) detail(e element) (detail, error) {
	body, err := d.text()
	if e.name != "failure" && e.name != "error" {
		if match := stackTrace().FindStringSubmatch(body); match != nil {
			body = match[1]
		} else if before, _, found := strings.Cut(body, "<system-"); found {
			body = before
		}
	}
	return detail{element: e.name, class: e.attr("type"), message: plain(e.attr("message")), body: plain(body)}, err
}

func (d document) appendOutput(to *string) error {
	text, err := d.text()
	if strings.TrimSpace(text) != "" {
		*to = clip.Ends(*to+strings.Trim(text, "\n")+"\n", outputLimit)
	}
	return err
}

// spelledColour matches the ways in which writers spell out the ESC that XML forbids.
var spelledColour = lazy.Compile(`(?:&amp#27;|&#27;|#x1B|\x{FFFD})\[[\d;]*m`)

// plain takes out colour, and CRs unless they may be the very difference between two values.
func plain(text string) string {
	if strings.Count(text, "\r\n") == strings.Count(text, "\n") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if strings.Contains(text, "#") || strings.Contains(text, "\uFFFD") {
		text = spelledColour().ReplaceAllString(text, "")
	}
	return clip.Colour(text)
}

func (c *testcase) class() string { return cmp.Or(c.attr("classname"), c.attr("class")) }

// seconds reads "0.16", "0,160", "1,024.12" and "1.200,75". Anything else is no time.
func seconds(text string) float64 {
	if point := strings.LastIndexAny(text, ".,"); point >= 0 {
		text = strings.Map(withoutSeparator, text[:point]) + "." + text[point+1:]
	}
	if value, err := strconv.ParseFloat(text, 64); err == nil && value > 0 && value < 1e9 {
		return value
	}
	return 0
}

func withoutSeparator(r rune) rune {
	if r == '.' || r == ',' {
		return -1
	}
	return r
}

func number(text string) int {
	n, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	return int(max(n, 0))
}
