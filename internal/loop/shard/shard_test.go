package shard

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"fixloop/internal/event"
	"fixloop/internal/report"
)

func TestEveryUnitIsInOneShardAndShardsAreBalanced(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var units []event.Test
		var times []report.Time
		seconds := map[string]float64{}
		for i := range random.IntN(40) {
			name := strconv.Itoa(i)
			seconds[name] = 1 + 9*random.Float64()
			units, times = append(units, event.Test{File: name}), append(times, report.Time{File: name, Seconds: seconds[name]})
		}
		var shards []report.Shard
		var loads []float64
		for index, count := 1, 1+random.IntN(8); index <= count; index++ {
			random.Shuffle(len(units), func(i, j int) { units[i], units[j] = units[j], units[i] })
			own, split := Split(units, "", times, report.Shard{Index: index, Count: count})
			shards, loads = append(shards, report.Shard{Index: index, Count: count, Split: split}), append(loads, 0)
			for _, unit := range own {
				if seconds[unit.File] == 0 {
					t.Fatalf("%s is in two shards", unit.File)
				}
				loads[index-1] += seconds[unit.File]
				delete(seconds, unit.File)
			}
		}
		if len(seconds) > 0 || slices.Max(loads)-slices.Min(loads) > 10 || Check(shards) != nil || len(shards) > 1 && Check(shards[1:]) == nil {
			t.Fatalf("left over %v, loads %v, shards %v", seconds, loads, shards)
		}
	}
}
