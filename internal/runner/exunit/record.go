package exunit

// record is one line that the probe writes. Type says which fields are meant.
type record struct {
	Type string `json:"type"`
	// Run names the virtual machine.
	Run  string `json:"run"`
	Text string `json:"text"`

	// Of the start of a virtual machine, a test task or a suite.
	Dir      string            `json:"dir"`
	Args     []string          `json:"args"`
	Environ  []string          `json:"environ"`
	Seed     string            `json:"seed"`
	Umbrella bool              `json:"umbrella"`
	App      string            `json:"app"`
	Deps     map[string]string `json:"deps"`

	Test         test              `json:"test"`
	Tests        []test            `json:"tests"`
	State        string            `json:"state"`
	Microseconds int               `json:"microseconds"`
	Tags         map[string]string `json:"tags"`
	Failures     []failure         `json:"failures"`

	// Lines pairs each line of a module with the number of its calls.
	Lines  [][2]int `json:"lines"`
	Files  []string `json:"files"`
	Failed bool     `json:"failed"`
	// Status is the one that Elixir exits with, or that failed tests give a suite.
	Status int `json:"status"`
	// Checked says that code of the project's runs after a suite.
	Checked bool `json:"checked"`
}

// RunID implements probe.Record.
func (r record) RunID() string { return r.Run }

type test struct {
	Module     string `json:"module"`
	Name       string `json:"name"`
	Parameters string `json:"parameters"`
	File       string `json:"file"`
	Line       int    `json:"line"`
}

type failure struct {
	// How is error, exit, throw, or linked for the death of another process.
	How       string     `json:"how"`
	Class     string     `json:"class"`
	Message   string     `json:"message"`
	Assertion *assertion `json:"assertion"`
	Frames    []frame    `json:"frames"`
}

type assertion struct {
	Code      string `json:"code"`
	Operator  string `json:"operator"`
	Left      string `json:"left"`
	Right     string `json:"right"`
	LeftCode  string `json:"left_code"`
	RightCode string `json:"right_code"`
	// Literal says of each side whether its code is plain data.
	Literal [2]bool  `json:"literal"`
	Pattern bool     `json:"pattern"`
	Doctest bool     `json:"doctest"`
	Args    []string `json:"args"`
	Mailbox []string `json:"mailbox"`
}

// frame has a File that is relative to the folder of its App.
type frame struct {
	App  string `json:"app"`
	Call string `json:"call"`
	File string `json:"file"`
	Line int    `json:"line"`
}
