package shelf

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

type item struct {
	Text  string
	Inner []item
}

func TestItemsComeBackInAnyOrderWithOrWithoutAFile(t *testing.T) {
	folder := t.TempDir()
	for temporary, writable := range map[string]bool{folder: true, filepath.Join(folder, "missing"): false} {
		t.Setenv("TMPDIR", temporary)
		t.Setenv("TMP", temporary)
		random := rand.New(rand.NewPCG(1, 2))
		s := New[item](10)
		var want []item
		for i := range 3000 {
			next := item{Text: strings.Repeat("\xffé", random.IntN(200))}
			if i > 10 && i%3 == 0 {
				next.Inner = []item{{Text: "inner"}}
			}
			s.Add(next)
			want = append(want, next)
			if i%7 == 0 {
				earlier := random.IntN(len(want))
				s.Set(earlier, next)
				want[earlier] = next
			}
		}
		for _, i := range random.Perm(len(want)) {
			if got := s.At(i); !reflect.DeepEqual(got, want[i]) {
				t.Fatalf("item %d is %q, want %q", i, got, want[i])
			}
		}
		if left, _ := os.ReadDir(folder); len(left) > 0 || (s.pending.Len() < pendingSize) != writable {
			t.Errorf("%d bytes are in memory, and %s holds %v", s.pending.Len(), temporary, left)
		}
	}
}
