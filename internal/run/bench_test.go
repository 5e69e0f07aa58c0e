package run_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"fixloop/internal/casetest"
)

func stream(tests int, verdict string) string {
	var out strings.Builder
	emit := func(action, fields string) {
		fmt.Fprintf(&out, `{"Time":"2026-01-02T03:04:05.678901234Z","Action":"%s","Package":"shop"%s}`+"\n", action, fields)
	}
	for i := range tests {
		test := fmt.Sprintf(`,"Test":"TestCase%d"`, i)
		emit("run", test)
		emit("output", test+fmt.Sprintf(`,"Output":"    shop_test.go:12: got %d, want 120\n"`, i))
		emit(verdict, test+`,"Elapsed":0`)
	}
	emit(verdict, "")
	return out.String()
}

func BenchmarkRead(b *testing.B) {
	for _, size := range []struct {
		tests   int
		verdict string
	}{{100_000, "pass"}, {1000, "fail"}, {10_000, "fail"}} {
		b.Run(fmt.Sprint(size.verdict, size.tests), func(b *testing.B) {
			p := casetest.New(b, "")
			p.Write("stream.json", stream(size.tests, size.verdict))
			for b.Loop() {
				if got := p.Read("stream.json").Summary.Tests; got != size.tests {
					b.Fatalf("got %d tests", got)
				}
			}
		})
	}
}

// BenchmarkOverhead reports what the binary adds to go test -json on a small cached package.
func BenchmarkOverhead(b *testing.B) {
	p := casetest.Unpack(b, "../runner/gotest/testdata/cases/all-pass.txtar")
	binary := b.TempDir() + "/fixloop"
	if output, err := exec.Command("go", "build", "-o", binary, "fixloop/cmd/fixloop").CombinedOutput(); err != nil {
		b.Fatalf("%s", output)
	}
	timed := func(args ...string) time.Duration {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir = p.Root
		started := time.Now()
		if output, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%s", output)
		}
		return time.Since(started)
	}
	time.Sleep(2 * time.Second) // go caches nothing that depends on a file this young
	bare := func() time.Duration { return timed("go", "test", "-json", "./...") }
	wrapped := func() time.Duration { return timed(binary, "test") }
	bare()
	wrapped()
	var added time.Duration
	for b.Loop() {
		added += wrapped() - bare()
	}
	b.ReportMetric(added.Seconds()*1000/float64(b.N), "added-ms/op")
}
