package report

// Changes compares a run with the ones before it. It stands apart from the
// failures, which are the same whatever ran before.
type Changes struct {
	New          []string       `json:"new,omitempty" jsonschema:"The ids of failures that the last run of their test did not have."`
	Same         []string       `json:"same,omitempty"`
	Changed      []string       `json:"changed,omitempty" jsonschema:"Still failing, in another way."`
	Stuck        map[string]int `json:"stuck,omitempty" jsonschema:"For failures unchanged for three runs or more: how many, by id."`
	Fixed        int            `json:"fixed,omitempty"`
	FixedOutside int            `json:"fixed_outside,omitempty" jsonschema:"Those of the fixed that were no tests, such as a build."`
	Due          int            `json:"due,omitempty" jsonschema:"Earlier failures that this run did not run."`
}

// Weakened is a test that stopped failing because of a change to the test.
type Weakened struct {
	ID    string `json:"id" jsonschema:"The id that it had as a failure. fixloop accept takes it."`
	Suite string `json:"suite,omitempty"`
	Test  string `json:"test,omitempty"`
	Place
	How  string `json:"how" jsonschema:"deleted, renamed, skipped, hidden, edited or snapshot."`
	Why  string `json:"why" jsonschema:"The same in a sentence."`
	Diff string `json:"diff,omitempty"`
}

// The ways to weaken a test.
const (
	Deleted  = "deleted"
	Renamed  = "renamed"
	Skipped  = "skipped"
	Hidden   = "hidden"
	Edited   = "edited"
	Snapshot = "snapshot"
)

// Coverage is how much of the code under test was run.
type Coverage struct {
	Share
	Threshold *float64       `json:"threshold,omitempty"`
	Files     []FileCoverage `json:"files,omitempty" jsonschema:"Files changed since git's HEAD first, then by how much is uncovered."`
}

// Share counts lines or, for a runner that counts so, statements.
type Share struct {
	Percent float64 `json:"percent"`
	Covered int     `json:"covered"`
	Total   int     `json:"total"`
}

// FileCoverage is the coverage of one file.
type FileCoverage struct {
	File   string `json:"file"`
	Module string `json:"module,omitempty"`
	Share
	Uncovered        []Range `json:"uncovered,omitempty"`
	ChangedUncovered []Range `json:"changed_uncovered,omitempty" jsonschema:"The uncovered lines that changed since git's HEAD."`
	// Missed lists the uncovered lines one by one, for the formats that do.
	Missed  []int            `json:"missed,omitempty"`
	Modules []ModuleCoverage `json:"modules,omitempty" jsonschema:"Each module, if the file has several."`
}

// ModuleCoverage is the coverage of one module of a file.
type ModuleCoverage struct {
	Module string `json:"module"`
	Share
	Missed []int `json:"missed,omitempty" jsonschema:"The uncovered lines."`
}

// Range is a first and a last line.
type Range [2]int

// Suspect is a function of the code under test that may hold the bug.
type Suspect struct {
	Place
	Function string  `json:"function,omitempty"`
	Score    float64 `json:"score"`
	Why      string  `json:"why"`
}

// Shard says which part of a split run this is.
type Shard struct {
	Index    int    `json:"index"`
	Count    int    `json:"count"`
	Split    string `json:"split" jsonschema:"A digest of how the tests were divided. Shards that merge have the same."`
	Revision string `json:"revision,omitempty" jsonschema:"The commit and, after a plus sign, a digest of any changes to tracked files. Shards that merge have the same."`
}

// Time is how long the tests of one suite and file took.
type Time struct {
	Suite   string  `json:"suite,omitempty"`
	File    string  `json:"file,omitempty"`
	Seconds float64 `json:"seconds"`
}
