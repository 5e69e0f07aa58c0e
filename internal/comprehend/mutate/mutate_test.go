package mutate

import (
	"slices"
	"strings"
	"testing"

	"fixloop/internal/comprehend/ir"
	"fixloop/internal/comprehend/sample"
)

func TestChooseAndWeave(t *testing.T) {
	for _, c := range []struct {
		file, code string
		want       []string
	}{
		{"a.go", `package a
func subject(xs []int, n int) (int, error) {
	if n < 0 { return 0, fmt.Errorf("%d", n+1) }
	if err := check(); err != nil { return 0, err }
	for i := 0; i < 3; i++ { log.Print(i * 2) }
	return xs[1] % n, nil
}`, []string{"(0 - 1)", "false && (n < 0)", "xs[1] * n"}},
		{"a.ts", `export const subject = (a: number, b = 5) => a >= 10 ? 'big' : (a) + b`, []string{"!(a >= 10)", "(10 - 1)", `'big' + "~"`, "(a) - b"}},
		{"a.js", `function subject(a) { return a * 2 * 3 + 4 + 5 - 6 > 7 && true }`, nil},
	} {
		t.Run(c.file, func(t *testing.T) {
			subject := sample.Target(t, c.file, c.code)
			mutants := Choose(subject)
			var got []string
			for _, m := range mutants {
				got = append(got, m.To)
			}
			if slices.Sort(got); c.want != nil && !slices.Equal(got, slices.Sorted(slices.Values(c.want))) || c.want == nil && len(got) != most {
				t.Errorf("got %q", got)
			}
			woven := Weave(subject, mutants)
			if file, err := ir.Parse(c.file, []byte(woven.Text)); err != nil || len(file.Errors()) > 0 {
				t.Errorf("%v in %s", err, woven.Text)
			}
			before, _, _ := strings.Cut(woven.Text, woven.Variants[1].key)
			if kept := woven.Without([]int{strings.Count(before, "\n") + 1}); !slices.Equal(kept, slices.Delete(mutants, 1, 2)) {
				t.Errorf("kept %v", kept)
			}
		})
	}
}
