package python

import (
	"fixloop/internal/event"
)

// record is one line that the plugin writes. Type says which fields are meant.
type record struct {
	Type string `json:"type"`
	Run  string `json:"run"`

	// Of a start. Runner is set by unittest's probe.
	Runner string `json:"runner"`
	Python string `json:"python"`
	// Interpreter is Python's whole command line. Before 3.10 there is only Flagged, which says that it may have had flags.
	Interpreter []string `json:"interpreter"`
	Flagged     bool     `json:"flagged"`
	Script      string   `json:"script"`
	Args        []string `json:"args"`
	Operands    []string `json:"operands"`
	Dir         string   `json:"dir"`
	Rootdir     string   `json:"rootdir"`
	Environ     []string `json:"environ"`
	Seed        string   `json:"seed"`
	// Listing says that the tests are only to be collected.
	Listing bool `json:"listing"`

	Items []item `json:"items"`

	// Of a report on a collector, or on one phase of a test.
	ID      string      `json:"id"`
	File    string      `json:"file"`
	Name    string      `json:"name"`
	When    string      `json:"when"`
	Outcome string      `json:"outcome"`
	Seconds float64     `json:"seconds"`
	Subtest string      `json:"subtest"`
	Xfail   bool        `json:"xfail"`
	Text    string      `json:"text"`
	Output  string      `json:"output"`
	Errors  []exception `json:"errors"`
	// Soft holds the text of each of pytest-check's failures.
	Soft []string `json:"soft"`
	// Scope is that of the fixture which raised Errors.
	Scope string `json:"scope"`
	// Earlier is how an earlier attempt at this test failed.
	Earlier []exception `json:"earlier"`

	// Worker says that the record is from one of unittest's parallel workers.
	Worker bool `json:"worker"`
	// StoppedTests are those that a hook of unittest's has kept from running.
	StoppedTests []string `json:"stopped_tests"`
	// Stopped says that unittest was told to run no more tests.
	Stopped bool `json:"stopped"`

	Hit    []int `json:"hit"`
	Missed []int `json:"missed"`
	// Lines are those that a test ran outside its subtests. Rows has those of each subtest, or nil if they were not kept.
	Lines linesByFile   `json:"lines"`
	Rows  []linesByFile `json:"rows"`

	// Threshold is the percentage that pytest-cov requires. An end has it only if Covered has missed it.
	Threshold float64 `json:"threshold"`
	Covered   float64 `json:"covered"`
	// Unsure says that a failed test would hide the verdict of a check after the tests.
	Unsure bool `json:"unsure"`

	Exit int `json:"exit"`
}

type linesByFile map[string][]int

// RunID implements probe.Record.
func (r record) RunID() string { return r.Run }

// item is a collected test.
type item struct {
	ID         string   `json:"id"`
	File       string   `json:"file"`
	Name       string   `json:"name"`
	DeclaredIn string   `json:"declared_in"`
	Line       int      `json:"line"`
	Marks      []string `json:"marks"`
	// Parameters are written as in a call.
	Parameters string `json:"parameters"`

	// Of unittest's. Label names it on a command line. Discovered says that only discovery can import its module.
	Module     string `json:"module"`
	Label      string `json:"label"`
	Discovered bool   `json:"discovered"`
}

type exception struct {
	Class     string `json:"class"`
	Message   string `json:"message"`
	Assertion bool   `json:"assertion"`
	// Importing says that it was raised while a test file or a conftest was loaded.
	Importing bool `json:"importing"`
	// File and Line are a syntax error's.
	File       string        `json:"file"`
	Line       int           `json:"line"`
	Frames     []event.Frame `json:"frames"`
	Values     []event.Held  `json:"values"`
	Nearby     []event.Held  `json:"nearby"`
	Causes     []exception   `json:"causes"`
	Members    []exception   `json:"members"`
	Comparison *comparison   `json:"comparison"`
	Doctest    *doctest      `json:"doctest"`
}

type comparison struct {
	Sides [2]side `json:"sides"`
	// Operator tells `assert a == b` from assertEqual.
	Operator bool `json:"operator"`
	// Note is the message given to assertEqual.
	Note string `json:"note"`
	// Explained says that the project has a hook of its own to explain comparisons.
	Explained bool `json:"explained"`
}

type side struct {
	// Value and Opposite are how this side and the other one read if this is the expected one.
	Value    string `json:"value"`
	Opposite string `json:"opposite"`
	Class    string `json:"class"`
	Code     string `json:"code"`
	Literal  bool   `json:"literal"`
	// Matcher says that it holds something, such as mock.ANY, that only an expected value would.
	Matcher bool `json:"matcher"`
	// Snapshot is the file that it was read from.
	Snapshot string `json:"snapshot"`
}

type doctest struct {
	Source string `json:"source"`
	Want   string `json:"want"`
	Got    string `json:"got"`
}
