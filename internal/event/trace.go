package event

// Value is a variable, an argument or a constant, and what it held.
type Value struct {
	// Name is as the source spells it, such as order or self.items.
	Name string `json:"name"`
	// Text says what it holds in the language's own notation, on one line and with no address.
	// The fields of an object are written as `name=value` or `name: value`.
	Text string `json:"text"`
}

// These bound what a tracer keeps in memory and writes, however many calls a test makes.
const (
	// ValueSize is the most bytes of a Value's Text.
	ValueSize = 400
	// Of the calls that one call makes of one function, and of the visits of a line,
	// a tracer keeps this many of the first, of the last, and of the odd ones.
	KeptFirst = 2
	KeptLast  = 3
	KeptOdd   = 3
	// MostCalls is the size of a Trace. Past it, the calls that ended longest ago go first.
	MostCalls = 20_000
	// MostSteps is the most Steps of one call. The first and the last are kept.
	MostSteps = 200
)

// Trace is what one process did for one test. A tracer writes it as a JSON file.
type Trace struct {
	// Calls are those that the test's own code made, in the order of their starts.
	Calls []*Call `json:"calls,omitempty"`
	// Folded is as in Call.
	Folded map[string]int `json:"folded,omitempty"`
	// Visits are those of the line that was asked for, and AllVisits counts them with the ones left out.
	Visits    []Visit `json:"visits,omitempty"`
	AllVisits int     `json:"all_visits,omitempty"`
}

// Call is one call of a function of the project's code.
type Call struct {
	// Function has the name of its class or receiver first, as in Cart.total.
	Function string `json:"function"`
	// File and Line are where it is declared.
	File string `json:"file"`
	Line int    `json:"line"`
	// Number counts the calls of this function by the same caller, from 1.
	Number int `json:"number,omitempty"`
	// Args are as they were at its start, the receiver first.
	Args []Value `json:"args,omitempty"`
	// Reads are the tables and constants of the project that its body names, declared outside any function.
	Reads []Read `json:"reads,omitempty"`
	// Result is empty if it returned nothing. Error is the exception, panic or rejection that ended it.
	Result string `json:"result,omitempty"`
	Error  string `json:"error,omitempty"`
	// Caught are the exceptions that it caught and that no traced call had raised.
	Caught []string `json:"caught,omitempty"`
	// Unfinished says that it was still going when the test ended.
	Unfinished bool `json:"unfinished,omitempty"`
	// Odd says that it was kept because it ended unlike the calls around it: in an error, or with another kind of result.
	Odd bool `json:"odd,omitempty"`
	// BeforeFailure marks the test's last call before its first failure, if it went on to make another.
	BeforeFailure bool `json:"before_failure,omitempty"`
	// Concurrent says that it ran in another goroutine, thread or task than its caller.
	Concurrent bool `json:"concurrent,omitempty"`
	// Steps are set for the function that was asked for.
	Steps []Visit `json:"steps,omitempty"`
	Calls []*Call `json:"calls,omitempty"`
	// Folded counts the calls that it made and that were left out, by their functions.
	Folded map[string]int `json:"folded,omitempty"`
}

// Read is a table or a constant, and where it is declared.
type Read struct {
	Name string `json:"name"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// Visit is one execution of a line.
type Visit struct {
	Line int `json:"line"`
	// Number counts the visits of a line, or the steps of a call, from 1.
	Number int `json:"number"`
	// Values are, for a step, the variables that it changed. For a line that was asked for,
	// they are all in scope there, with the ones that the line itself sets as it left them.
	Values []Value `json:"values,omitempty"`
}
