package leak

import (
	"math"
	"math/rand/v2"

	"github.com/fitcheck/fitcheck/internal/data"
)

// LikelyGroup returns the column of many repeated codes whose rows most plainly share their label, or −1.
// It compares rows that have one code with rows that have neighbouring codes. In a measurement those are alike too.
func (t *Table) LikelyGroup() int {
	best, likeness := -1, 0.2 // 1 − the distance between labels within a code over that between codes
	for _, j := range t.Features {
		column := t.Column(j)
		if column.Kind != Count && column.Kind != Category {
			continue
		}
		rows := data.Filter(present(column.Values), func(row int) bool { return known(t.Labels[row]) })
		rows = sorted(rows, func(row int) float64 { return column.Values[row] }, rand.New(rand.NewPCG(1, 1)))
		var within, between struct{ sum, pairs float64 }
		for k := 1; k < len(rows); k++ {
			pairs, distance := &between, square(t.Labels[rows[k]]-t.Labels[rows[k-1]])
			if column.Values[rows[k]] == column.Values[rows[k-1]] {
				pairs = &within
			}
			if t.Classes {
				distance = min(distance, 1)
			}
			pairs.sum, pairs.pairs = pairs.sum+distance, pairs.pairs+1
		}
		alike := 1 - within.sum/within.pairs/(between.sum/between.pairs)
		if alike > likeness && alike*math.Sqrt(min(within.pairs, between.pairs)) > 4 {
			best, likeness = j, alike
		}
	}
	return best
}
