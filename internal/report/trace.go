package report

// Value is a variable or an argument, and what it held.
type Value struct {
	Name string `json:"name"`
	Text string `json:"text" jsonschema:"What it held, in the language's own notation."`
}

// Held is a variable of the frame at a place, as it was at the failure.
type Held struct {
	Value
	Place
}

// Traced is what `fixloop trace` tells of one test.
type Traced struct {
	Version int `json:"version"`
	// Result is how the traced test ended.
	Result Result `json:"result"`
	ID     string `json:"id"`
	Suite  string `json:"suite,omitempty"`
	Test   string `json:"test"`
	// Place, Type and Message are those of its failure in the traced run.
	Place
	Type    string `json:"type,omitempty"`
	Message string `json:"message,omitempty"`
	// Differs says that it ended otherwise than it does without tracing.
	Differs bool     `json:"differs,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	At      *Visited `json:"at,omitempty"`
	// Calls are those of the test's own code, and Folded is as in Call.
	Calls  []*Call        `json:"calls,omitempty"`
	Folded map[string]int `json:"folded,omitempty"`
}

// Call is one call of a function of the project's code, which is declared at its Place.
type Call struct {
	Function string `json:"function"`
	Place
	// Number counts the calls of this function by the same caller, from 1.
	Number int     `json:"number,omitempty"`
	Args   []Value `json:"args,omitempty"`
	Reads  []Read  `json:"reads,omitempty"`
	Result string  `json:"result,omitempty"`
	// Error is the exception that ended it. Swallowed says that its caller went on, and ended without one.
	Error     string `json:"error,omitempty"`
	Swallowed bool   `json:"swallowed,omitempty"`
	// Caught are the exceptions that it caught and that no traced call had raised.
	Caught     []string `json:"caught,omitempty"`
	Unfinished bool     `json:"unfinished,omitempty"`
	// BeforeFailure marks the test's last call before its first failure, if it went on to make another.
	BeforeFailure bool `json:"before_failure,omitempty"`
	// Odd says that it ended unlike the calls around it.
	Odd        bool    `json:"odd,omitempty"`
	Concurrent bool    `json:"concurrent,omitempty"`
	Steps      []Visit `json:"steps,omitempty"`
	Calls      []*Call `json:"calls,omitempty"`
	// Folded counts the calls that it made and that were not kept, by their functions.
	Folded map[string]int `json:"folded,omitempty"`
}

// Read is a table or a constant that a function names, and where it is declared.
type Read struct {
	Name string `json:"name"`
	Place
}

// Visited is the line that was asked for. Count includes the visits that were not kept.
type Visited struct {
	Place
	Source string  `json:"source,omitempty"`
	Count  int     `json:"count"`
	Visits []Visit `json:"visits,omitempty"`
}

// Visit is one execution of a line. As a step of a call, it has only the variables that it changed.
type Visit struct {
	Line   int     `json:"line"`
	Number int     `json:"number"`
	Source string  `json:"source,omitempty"`
	Values []Value `json:"values,omitempty"`
}
