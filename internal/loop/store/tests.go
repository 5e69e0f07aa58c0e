package store

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"unique"

	"fixloop/internal/base/shelf"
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

// testsInMemory leaves room for a flood of failures to be sorted.
const testsInMemory = 20_000

// testList folds test lines into one record for each test.
type testList struct {
	tests *shelf.Shelf[report.Test]
	index map[uint64]int // by the hash of a test's identity, which is a third of the size
	seed  maphash.Seed
}

func (l *testList) add(test report.Test, replaces bool) {
	if l.index == nil {
		*l = testList{shelf.New[report.Test](testsInMemory), map[uint64]int{}, maphash.MakeSeed()}
	}
	hash := maphash.Comparable(l.seed, event.Identity{Suite: test.Suite, Name: test.Test, Occurrence: test.Occurrence})
	if i, known := l.index[hash]; known && replaces {
		l.tests.Set(i, test)
		return
	}
	l.index[hash] = l.tests.Len()
	l.tests.Add(test)
}

// sorted hands over the tests, and leaves the list empty.
func (l *testList) sorted() []report.Test {
	if l.tests == nil {
		return nil
	}
	leaves := make([]report.Test, 0, l.tests.Len())
	for i := range l.tests.Len() {
		if test := l.tests.At(i); test.Status != string(event.Group) {
			for _, repeated := range []*string{&test.Suite, &test.File, &test.Status} {
				*repeated = unique.Make(*repeated).Value()
			}
			leaves = append(leaves, test)
		}
	}
	slices.SortStableFunc(leaves, report.Test.Compare)
	*l = testList{}
	return leaves
}
