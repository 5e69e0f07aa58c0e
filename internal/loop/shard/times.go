package shard

import (
	"cmp"
	"math"
	"slices"

	"fixloop/internal/report"
)

// Clock adds up the time of tests by suite and file. Its zero value is ready.
type Clock struct{ seconds map[[2]string]float64 }

// Add counts one test, or one suite of another report.
func (c *Clock) Add(time report.Time) {
	if time.Seconds <= 0 {
		return
	}
	if c.seconds == nil {
		c.seconds = map[[2]string]float64{}
	}
	c.seconds[[2]string{time.Suite, time.File}] += time.Seconds
}

// Slowest returns up to most of the suites that took at least the given seconds.
func (c *Clock) Slowest(most int, least float64) []report.Time {
	var times []report.Time
	for key, seconds := range c.seconds {
		if seconds >= least {
			times = append(times, report.Time{Suite: key[0], File: key[1], Seconds: math.Round(seconds*1000) / 1000})
		}
	}
	slices.SortFunc(times, func(a, b report.Time) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.File, b.File))
	})
	return times[:min(len(times), most)]
}

// TimesOf returns what a report knows of its suites' times.
func TimesOf(r *report.Report) []report.Time {
	if len(r.Tests) == 0 {
		return r.Times
	}
	var clock Clock
	for _, test := range r.Tests {
		clock.Add(report.Time{Suite: test.Suite, File: test.File, Seconds: test.Seconds})
	}
	return clock.Slowest(math.MaxInt, 0)
}
