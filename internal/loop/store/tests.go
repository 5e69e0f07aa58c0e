package store

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"

	"fixloop/internal/event"
	"fixloop/internal/report"
)

// testLine is one line of the tests file.
type testLine struct {
	report.Test
	// Replaces says that this line takes the place of an earlier one for the same test.
	Replaces bool `json:"replaces,omitempty"`
}

// appendTestLine writes the usual line by hand, because reflection would take
// longer than reading the test's events did.
func appendTestLine(line []byte, t *report.Test, replaces bool) []byte {
	usual := !replaces && t.Occurrence == 0 && t.File == "" && t.Label == "" && t.Reason == "" && t.Tags == nil
	if !usual || !isPlain(t.Suite) || !isPlain(t.Test) {
		encoded, _ := json.Marshal(testLine{*t, replaces}) // strings and finite numbers always marshal
		return append(append(line, encoded...), '\n')
	}
	for _, part := range [...]string{`{"suite":"`, t.Suite, `","test":"`, t.Test, `","status":"`, t.Status, `"`} {
		line = append(line, part...)
	}
	if t.Seconds > 0 {
		line = strconv.AppendFloat(append(line, `,"seconds":`...), t.Seconds, 'g', -1, 64)
	}
	return append(line, "}\n"...)
}

func isPlain(text string) bool {
	for i := range len(text) {
		if b := text[i]; b < ' ' || b > '~' || b == '"' || b == '\\' {
			return false
		}
	}
	return true
}

func (s Store) loadTests() ([]report.Test, error) {
	file, err := os.Open(s.Path(testsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var tests testList
	decoder := json.NewDecoder(bufio.NewReader(file))
	for {
		var line testLine
		if err := decoder.Decode(&line); errors.Is(err, io.EOF) {
			return tests.sorted(), nil
		} else if err != nil {
			return nil, fmt.Errorf("%s is damaged (%w): run the tests again", file.Name(), err)
		}
		tests.add(line.Test, line.Replaces)
	}
}

// testList folds test lines into one record for each test.
type testList struct {
	tests []report.Test
	index map[event.Identity]int
}

func (l *testList) add(test report.Test, replaces bool) {
	identity := event.Identity{Suite: test.Suite, Name: test.Test, Occurrence: test.Occurrence}
	if i, known := l.index[identity]; known && replaces {
		l.tests[i] = test
		return
	}
	if l.index == nil {
		l.index = map[event.Identity]int{}
	}
	l.index[identity] = len(l.tests)
	l.tests = append(l.tests, test)
}

func (l *testList) sorted() []report.Test {
	leaves := slices.DeleteFunc(slices.Clone(l.tests), func(t report.Test) bool { return t.Status == string(event.Group) })
	slices.SortStableFunc(leaves, func(a, b report.Test) int {
		return cmp.Or(cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.Test, b.Test), a.Occurrence-b.Occurrence)
	})
	return leaves
}
