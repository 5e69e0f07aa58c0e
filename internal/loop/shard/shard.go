// Package shard splits a run's packages or files between jobs, and checks that
// the jobs' reports make a whole again.
package shard

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/event"
	"fixloop/internal/report"
)

const mostShards = 10_000

// Parse reads "I/N", where I counts from 1.
func Parse(text string) (report.Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 1 || index > count || count > mostShards {
		return report.Shard{}, fmt.Errorf("%q is not a shard: write I/N, with I from 1 to N, such as 2/4", text)
	}
	return report.Shard{Index: index, Count: count}, nil
}

// Split returns one shard's units, and a digest of the whole split. It gives the
// slowest unit left to the shard with the least work, so every job that has the
// same units and times computes the same split. Paths are relative to the root.
// The digest holds the name by which tests are chosen, since jobs that differ in it leave some out.
func Split(units []event.Test, name string, times []report.Time, of report.Shard) (own []event.Test, split string) {
	type weighed struct {
		event.Test
		seconds float64
	}
	bySuite, byFile := map[string]float64{}, map[string]float64{}
	least := 1.0
	for _, time := range times {
		bySuite[time.Suite] += time.Seconds
		byFile[time.File] += time.Seconds
		if time.Seconds > 0 {
			least = min(least, time.Seconds)
		}
	}
	all := make([]weighed, len(units))
	for i, unit := range units {
		seconds := bySuite[unit.Suite]
		if unit.File != "" && (unit.Suite == "" || byFile[unit.File] > 0) {
			seconds = byFile[unit.File]
		}
		// A report lists the slow units, so one that it lacks is quick or new.
		all[i] = weighed{unit, max(seconds, least/2)}
	}
	slices.SortFunc(all, func(a, b weighed) int {
		return cmp.Or(cmp.Compare(b.seconds, a.seconds), cmp.Compare(a.File, b.File),
			cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.Selector, b.Selector))
	})
	loads := make([]float64, of.Count)
	hash := sha256.New()
	_, _ = hash.Write([]byte(name))
	for _, unit := range slices.Compact(all) {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += unit.seconds
		_, _ = fmt.Fprintf(hash, "%q %q %d\n", unit.Suite, unit.File, lightest)
		if lightest+1 == of.Index {
			own = append(own, unit.Test)
		}
	}
	return own, fmt.Sprintf("%x", hash.Sum(nil)[:4])
}

// Check returns an error unless the shards are all those of each split, once each.
func Check(shards []report.Shard) error {
	seen := map[report.Shard]bool{}
	for _, shard := range shards {
		if seen[shard] {
			return fmt.Errorf("shard %d/%d is given twice", shard.Index, shard.Count)
		} else if shard.Index < 1 || shard.Index > shard.Count || shard.Count > mostShards {
			return fmt.Errorf("there is no shard %d/%d", shard.Index, shard.Count)
		}
		seen[shard] = true
	}
	for _, shard := range shards {
		wanted := shard
		for wanted.Index = 1; wanted.Index <= wanted.Count; wanted.Index++ {
			if seen[wanted] {
				continue
			}
			other := slices.IndexFunc(shards, func(s report.Shard) bool {
				return s.Index == wanted.Index && s.Count == wanted.Count
			})
			switch {
			case other < 0:
				return fmt.Errorf("shard %d/%d is missing", wanted.Index, wanted.Count)
			case shards[other].Revision != shard.Revision:
				return fmt.Errorf("shards %d/%d and %d/%d tested different code:"+
					" give every job the same commit, with the same changes to it",
					shard.Index, shard.Count, wanted.Index, wanted.Count)
			}
			return errors.New("the shards split the tests in different ways, so some may not have run:" +
				" give every job the same paths, --name and --shard-times")
		}
	}
	return nil
}
