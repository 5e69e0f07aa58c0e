package explain

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"unique"

	"fixloop/internal/report"
)

const (
	shortID = 6
	// longID is for the rare failures whose short ids collide.
	longID = 12
)

// rank is the little of a failure that nearly always settles its order.
type rank struct {
	file, suite      unique.Handle[string]
	test             string
	line, occurrence int
	builds           bool
}

func rankOf(f *report.Failure) rank {
	return rank{unique.Make(f.File), unique.Make(f.Suite), f.Test, f.Line, f.Occurrence, f.Kind == report.Build}
}

// compare puts builds first, since nothing else can be fixed before them, and then goes by place and name.
func (a *rank) compare(b *rank) int {
	if a.builds != b.builds {
		if a.builds {
			return -1
		}
		return 1
	}
	if order := cmp.Or(cmp.Compare(a.file.Value(), b.file.Value()), a.line-b.line); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.suite.Value(), b.suite.Value()), cmp.Compare(a.test, b.test), a.occurrence-b.occurrence)
}

// Same reports whether two failures have one place, name and message.
func Same(a, b *report.Failure) bool { return rankOf(a) == rankOf(b) && a.Message == b.Message }

// Arrange sorts failures and makes their ids unique. It also returns the index that each had.
func Arrange(failures report.List) (arranged report.List, order []int) {
	order = make([]int, failures.Len)
	ranks := make([]rank, failures.Len)
	ids := make([]string, failures.Len)
	for i, failure := range failures.All() {
		order[i], ranks[i], ids[i] = i, rankOf(&failure), failure.ID
	}
	slices.SortFunc(order, func(a, b int) int {
		if byRank := ranks[a].compare(&ranks[b]); byRank != 0 {
			return byRank
		}
		return cmp.Or(cmp.Compare(failures.At(a).Message, failures.At(b).Message), cmp.Compare(ids[a], ids[b]), a-b)
	})
	sharing := make(map[string]int32, len(ids))
	for _, id := range ids {
		sharing[id]++
	}
	longer := map[int]string{}
	repeats := map[string]int{}
	for at, i := range order {
		if sharing[ids[i]] > 1 {
			id := idOf(new(failures.At(i)))[:longID]
			repeats[id]++
			if repeats[id] > 1 {
				id = fmt.Sprintf("%s-%d", id, repeats[id])
			}
			longer[at] = id
		}
	}
	return report.List{Len: failures.Len, At: func(at int) report.Failure {
		failure := failures.At(order[at])
		failure.ID = cmp.Or(longer[at], failure.ID)
		return failure
	}}, order
}

func idOf(f *report.Failure) string {
	identity := fmt.Sprintf("%q %q %d", f.Suite, f.Test, f.Occurrence)
	if f.Test == "" {
		identity = fmt.Sprintf("%q %q %q", f.Suite, f.Where(), f.FirstLine())
	}
	sum := sha256.Sum256([]byte(identity))
	return hex.EncodeToString(sum[:longID])
}
