package store

import (
	"bufio"
	"encoding/json"
	"io"
	"math"

	"fixloop/internal/report"
)

// Amend changes each test that has been recorded.
func (r *Recording) Amend(change func(*report.Test)) {
	for i := 0; r.kept.tests != nil && i < r.kept.tests.Len(); i++ {
		test := r.kept.tests.At(i)
		change(&test)
		r.kept.tests.Set(i, test)
	}
	if r.err == nil {
		r.err = r.amendFile(change)
	}
}

func (r *Recording) amendFile(change func(*report.Test)) (err error) {
	earlier := *r
	defer earlier.Abandon()
	if err = earlier.tests.Flush(); err != nil {
		return err
	}
	if r.file, err = r.store.CreateTemporary(); err != nil {
		return err
	}
	r.tests = bufio.NewWriter(r.file)
	for lines := json.NewDecoder(io.NewSectionReader(earlier.file, 0, math.MaxInt64)); lines.More(); {
		var line testLine
		if err = lines.Decode(&line); err != nil {
			return err
		}
		change(&line.Test)
		_, _ = r.tests.Write(appendTestLine(nil, &line.Test, line.Replaces)) // the writer keeps its error for Flush
	}
	return nil
}
