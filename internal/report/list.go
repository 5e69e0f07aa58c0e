package report

import "iter"

// Few is how many failures are always in Report.Failures. More may be known only through Report.Listed.
const Few = 1000

// List is failures that are fetched one at a time, so that a flood of them need not be in memory.
type List struct {
	Len int
	At  func(i int) Failure
}

// ListOf returns the list of failures that are in memory.
func ListOf(failures []Failure) List {
	return List{len(failures), func(i int) Failure { return failures[i] }}
}

// All yields each failure with its index.
func (l List) All() iter.Seq2[int, Failure] {
	return func(yield func(int, Failure) bool) {
		for i := range l.Len {
			if !yield(i, l.At(i)) {
				return
			}
		}
	}
}

// Pick returns the failures at some indexes.
func (l List) Pick(indexes []int) List {
	return List{len(indexes), func(i int) Failure { return l.At(indexes[i]) }}
}

// Map changes each failure as it is fetched.
func (l List) Map(change func(Failure) Failure) List {
	return List{l.Len, func(i int) Failure { return change(l.At(i)) }}
}

// Slice brings all the failures into memory.
func (l List) Slice() (failures []Failure) {
	if l.Len > 0 {
		failures = make([]Failure, l.Len)
	}
	for i := range failures {
		failures[i] = l.At(i)
	}
	return failures
}

// Listed returns the report's failures. A report that was read, loaded or viewed may have them nowhere else.
func (r *Report) Listed() List {
	if r.flood.Len > 0 {
		return r.flood
	}
	return ListOf(r.Failures)
}

// SetListed replaces the report's failures.
func (r *Report) SetListed(failures List) {
	r.Failures, r.flood = nil, List{}
	if failures.Len > Few {
		r.flood = failures
	} else {
		r.Failures = failures.Slice()
	}
}
