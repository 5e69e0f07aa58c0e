package casetest

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Suite makes a project with so many trivial tests that pass, and so many that fail a comparison.
// Its Expect.Command runs them.
type Suite func(b *testing.B, passing, failing int) *Project

// ProbeCost measures in CPU time what the fixloop program and its probe add to a runner.
// "us/test" is what one more passing test costs. "x-failures" is the time of a run with
// ten times as many failures over that of one with the given number, less the time of a run with one.
func ProbeCost(b *testing.B, tests, failures int, suite Suite) {
	fixloop := filepath.Join(b.TempDir(), "fixloop")
	if output, err := exec.Command("go", "build", "-o", fixloop, "fixloop/cmd/fixloop").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	bare := func(p *Project) *sample { return &sample{project: p, args: p.Expect.Command} }
	wrapped := func(p *Project, says string) *sample {
		return &sample{project: p, args: slices.Concat([]string{fixloop, "test", "--"}, p.Expect.Command), says: says}
	}
	b.Run("passing", func(b *testing.B) {
		one, many := suite(b, 1, 0), suite(b, 1+tests, 0)
		times := medians(b, bare(one), wrapped(one, "1 passed"), bare(many), wrapped(many, fmt.Sprint(1+tests, " passed")))
		b.ReportMetric((times[1]-times[0])*1e3, "ms/run")
		b.ReportMetric((times[3]-times[2]-(times[1]-times[0]))*1e6/float64(tests), "us/test")
	})
	b.Run("failing", func(b *testing.B) {
		var samples []*sample
		for _, count := range []int{1, 1 + failures, 1 + 10*failures} {
			samples = append(samples, wrapped(suite(b, 0, count), fmt.Sprint(count, " failed")))
		}
		times := medians(b, samples...)
		b.ReportMetric((times[2]-times[0])/(times[1]-times[0]), "x-failures")
	})
}

// sample is a command to time, and a text that its output must hold.
type sample struct {
	project *Project
	args    []string
	says    string
	times   []time.Duration
}

// medians runs the samples in turns, and returns their times in seconds.
func medians(b *testing.B, samples ...*sample) []float64 {
	for _, s := range samples {
		s.run(b) // fills the runner's caches
	}
	for b.Loop() {
		for _, s := range samples {
			s.times = append(s.times, s.run(b))
		}
	}
	var seconds []float64
	for _, s := range samples {
		slices.Sort(s.times)
		seconds = append(seconds, s.times[len(s.times)/2].Seconds())
	}
	return seconds
}

func (s *sample) run(b *testing.B) time.Duration {
	// A shell finds the program on the project's own PATH.
	cmd := exec.CommandContext(b.Context(), "sh", append([]string{"-c", `exec "$@"`, "sh"}, s.args...)...)
	cmd.Dir, cmd.Env = s.project.Workdir, s.project.Environ
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || !strings.Contains(string(output), s.says) {
		b.Fatalf("%s does not say %q (%v): %.2000s", s.args, s.says, err, output)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}
