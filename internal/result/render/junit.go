package render

import (
	"cmp"
	"encoding/xml"
	"io"
	"maps"
	"slices"
	"strconv"

	"fixloop/internal/report"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitDocument struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Time   string        `xml:"time,attr"`
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases junitCases `xml:"testcase"`
}

// junitCases are made as they are written, since a flood of them would fill the memory.
type junitCases struct {
	indexes []int
	at      func(i int) (_ junitCase, listed bool)
}

func (cases junitCases) MarshalXML(encoder *xml.Encoder, start xml.StartElement) error {
	for _, i := range cases.indexes {
		c, _ := cases.at(i)
		if err := encoder.EncodeElement(c, start); err != nil {
			return err
		}
	}
	return nil
}

type junitCase struct {
	Class   string       `xml:"classname,attr"`
	Name    string       `xml:"name,attr"`
	File    string       `xml:"file,attr,omitempty"`
	Line    int          `xml:"line,attr,omitempty"`
	Time    string       `xml:"time,attr"`
	Failure *junitDetail `xml:"failure"`
	Error   *junitDetail `xml:"error"`
	Skipped *junitDetail `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitDetail struct {
	Message string `xml:"message,attr,omitempty"`
	Type    string `xml:"type,attr,omitempty"`
	Body    string `xml:",chardata"`
}

func writeJUnit(w io.Writer, r *report.Report, o Options) error {
	failures := r.Listed()
	caseAt := func(i int) (c junitCase, listed bool) {
		switch failure := i - len(o.Tests); {
		case failure < 0:
			c, listed = unfailedCase(o.Tests[i])
		case failure < failures.Len:
			c, listed = failedCase(failures.At(failure), o.Tests), true
		default:
			c, listed = caseOfRun(r)
		}
		c.Class = visible(cmp.Or(c.Class, "fixloop"))
		c.Name = visible(c.Name)
		if !o.View.AbsolutePaths {
			c.File = fromCheckout(c.File, r.Run.Root, o.Checkout)
		}
		return c, listed
	}
	document := junitDocument{Time: decimalSeconds(r.Run.Seconds)}
	suites := map[string]*junitSuite{}
	for i := range len(o.Tests) + failures.Len + 1 {
		c, listed := caseAt(i)
		if !listed {
			continue
		}
		if suites[c.Class] == nil {
			suites[c.Class] = &junitSuite{Name: c.Class, Cases: junitCases{at: caseAt}}
		}
		suite := suites[c.Class]
		suite.Cases.indexes = append(suite.Cases.indexes, i)
		suite.add(c)
		document.add(c)
	}
	for _, name := range slices.Sorted(maps.Keys(suites)) {
		document.Suites = append(document.Suites, suites[name])
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(struct{ io.Writer }{w}) // it would flush a *bufio.Writer after each case
	encoder.Indent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

func unfailedCase(test report.Test) (c junitCase, listed bool) {
	switch test.Status {
	case "passed":
	case "skipped", "not-run":
		c.Skipped = &junitDetail{Message: visible(test.Reason)}
	default:
		return c, false
	}
	c.Class, c.Name, c.File, c.Line = test.Suite, test.Test, test.File, test.Line
	c.Time = decimalSeconds(test.Seconds)
	return c, true
}

// caseOfRun is the red case that a red run needs, since JUnit has no verdict of its own.
func caseOfRun(r *report.Report) (c junitCase, listed bool) {
	message, detail, found := beyondFailures(r)
	body := weakenedText(weakenedOf(r), newRoom(0), false) + detail
	cause := &junitDetail{Message: visible(message), Body: visible(body)}
	return junitCase{Name: "the run", Time: "0", Error: cause}, found
}

func failedCase(f report.Failure, tests []report.Test) junitCase {
	seconds := 0.0
	name := report.Test{Suite: f.Suite, Test: f.Test, Occurrence: f.Occurrence}
	if i, found := slices.BinarySearchFunc(tests, name, report.Test.Compare); found {
		seconds = tests[i].Seconds
	}
	c := junitCase{Class: f.Suite, Name: f.Title(), File: f.File, Line: f.Line, Time: decimalSeconds(seconds), Output: visible(f.Output)}
	f.Output = ""
	detail := &junitDetail{Message: visible(f.FirstLine()), Type: visible(cmp.Or(f.Type, string(f.Kind))), Body: visible(details(&f))}
	if f.Kind == report.Assertion {
		c.Failure = detail
	} else {
		c.Error = detail
	}
	return c
}

func (counts *junitCounts) add(c junitCase) {
	counts.Tests++
	switch {
	case c.Failure != nil:
		counts.Failures++
	case c.Error != nil:
		counts.Errors++
	case c.Skipped != nil:
		counts.Skipped++
	}
}

func decimalSeconds(seconds float64) string {
	return strconv.FormatFloat(seconds, 'f', 3, 64)
}
