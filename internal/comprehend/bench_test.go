//go:build unix

package comprehend

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"fixloop/internal/casetest"
)

const (
	goFunction = `
// Price%d prices a parcel.
func Price%[1]d(weightKg, zone int, items []Item) (int, error) {
	if weightKg > %[1]d || zone < 0 {
		return 0, fmt.Errorf("parcel of %%d kg is too heavy", weightKg)
	}
	total := weightKg * 1000
	for _, item := range items {
		total += item.Cents * item.Count
	}
	return min(total/20+zone*150, 1500), nil
}
`
	scriptFunction = `
/** Prices a parcel. */
export function price%d(weightKg: number, zone = 2, items: Item[] = []): number {
  if (weightKg > %[1]d || zone < 0) {
    throw new RangeError('parcel of ' + weightKg + ' kg is too heavy');
  }
  let total = weightKg * 1000;
  for (const item of items) {
    total += item.cents * item.count;
  }
  return Math.min(total / 20 + zone * 150, 1500);
}
`
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkLargeProject scans 200,000 lines and scores the default ten targets. It leaves out
// the checks whose time is a test runner's, and its CPU time includes the scripted agent's.
func BenchmarkLargeProject(b *testing.B) {
	for extension, function := range map[string]string{"go": goFunction, "ts": scriptFunction} {
		b.Run(extension, func(b *testing.B) {
			p := casetest.New(b, "")
			for file, lines := 0, 0; lines < 200_000; file++ {
				text := map[string]string{"go": "package shop\n"}[extension]
				for i := range 20 {
					text += fmt.Sprintf(function, 20*file+i)
				}
				p.Write(fmt.Sprintf("part%d/file%d.%s", file/20, file, extension), text)
				lines += strings.Count(text, "\n")
			}
			before := cpuTime()
			for b.Loop() {
				if r := reader().measure(b, p.Root, nil, "TYPES=static-analysis,stability,groundedness"); r.Summary.TotalTests != 30 {
					b.Fatal(r.Console(0, true))
				}
			}
			b.ReportMetric((cpuTime()-before).Seconds()/float64(b.N), "cpu-s/op")
		})
	}
}
