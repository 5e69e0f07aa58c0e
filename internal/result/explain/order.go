package explain

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"fixloop/internal/report"
)

const (
	shortID = 6
	// longID is for the rare failures whose short ids collide.
	longID = 12
)

// Compare orders failures: builds first, since nothing else can be fixed before
// them, and then by place and name.
func Compare(a, b *report.Failure) int {
	if aBuilds, bBuilds := a.Kind == report.Build, b.Kind == report.Build; aBuilds != bBuilds {
		if aBuilds {
			return -1
		}
		return 1
	}
	if order := cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.Test, b.Test), a.Occurrence-b.Occurrence,
		cmp.Compare(a.Message, b.Message))
}

// Arrange sorts items by their failures, and makes the failures' ids unique.
func Arrange[T any](items []T, failureOf func(T) *report.Failure) {
	slices.SortStableFunc(items, func(a, b T) int { return Compare(failureOf(a), failureOf(b)) })
	sharing := map[string]int{}
	for _, item := range items {
		sharing[failureOf(item).ID]++
	}
	repeats := map[string]int{}
	for _, item := range items {
		if failure := failureOf(item); sharing[failure.ID] > 1 {
			id := idOf(failure)[:longID]
			repeats[id]++
			if repeats[id] > 1 {
				id = fmt.Sprintf("%s-%d", id, repeats[id])
			}
			failure.ID = id
		}
	}
}

func idOf(f *report.Failure) string {
	identity := fmt.Sprintf("%q %q %d", f.Suite, f.Test, f.Occurrence)
	if f.Test == "" {
		identity = fmt.Sprintf("%q %q %q", f.Suite, f.Where(), f.FirstLine())
	}
	sum := sha256.Sum256([]byte(identity))
	return hex.EncodeToString(sum[:longID])
}
